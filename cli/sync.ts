// `plop-ralph sync`: merges the base branch into the loop's.

import type { Command } from "commander";
import type { Prd } from "../helpers/backlog/types.ts";
import { UserError } from "../helpers/core/user-error.ts";
import type { BaseBranch } from "../helpers/git/base-branch.ts";
import { baseBranchOf, fetchBranch, findBranch } from "../helpers/git/base-branch.ts";
import { isAncestor, resolveCommit } from "../helpers/git/refs.ts";
import type { CommandContext } from "../helpers/run/backlog-file.ts";
import { readBacklogFile } from "../helpers/run/backlog-file.ts";
import type { ChangeOptions } from "./branch-change.ts";
import { changeBranch, withChangeOptions } from "./branch-change.ts";
import { withBacklog } from "./workplace.ts";

export function addSync(program: Command): void {
  withChangeOptions(program.command("sync"))
    .summary("Merge the base branch in, and check the result")
    .description(
      "Fetches the base branch, merges it into the loop's, and runs the checks on that commit. A conflict or a failed check goes to an agent, whose work is proven and reviewed like any story's. It never rebases.",
    )
    .argument("[BRANCH]", "The default is the branch that the feature set out from.")
    .action((name: string | undefined, options: ChangeOptions) => withBacklog((place) => sync(place, name, options)));
}

async function findBase(place: CommandContext, prd: Prd, name: string | undefined): Promise<BaseBranch> {
  const { repo, terminal } = place;
  const wanted = name ?? (await baseBranchOf(repo, prd))?.name;
  if (!wanted)
    throw new UserError(
      "This repo has no branch with a usual name, such as main.",
      "Name the one to merge: plop-ralph sync BRANCH",
    );
  const problem = await fetchBranch(repo, wanted);
  const base = await findBranch(repo, wanted);
  if (!base) throw new UserError(`git knows no branch "${wanted}".`, "git branch --all lists those that it knows.");
  if (problem) terminal.printError(`Warning: ${wanted} could not be fetched, so this goes by what is here. ${problem}`);
  return base;
}

async function sync(place: CommandContext, name: string | undefined, options: ChangeOptions): Promise<void> {
  const { repo, terminal } = place;
  const { prd } = await readBacklogFile(repo);
  const { branchName } = prd;
  const { ref, commit } = await findBase(place, prd, name);
  const tip = await resolveCommit(repo, `refs/heads/${branchName}`);
  if (await isAncestor(repo, commit, tip || "HEAD"))
    return terminal.print(`${tip ? branchName : "This checkout"} already has all of ${ref}.`);

  terminal.print(`Merging ${ref} into ${branchName}.`);
  const landed = await changeBranch(place, { merges: commit, name: ref }, options);
  if (landed) terminal.print(`Merged ${ref} as ${landed.slice(0, 7)}.`);
}
