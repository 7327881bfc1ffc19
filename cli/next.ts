// `plop-ralph next`: the scaffolder's `--next`, on a branch that sets out from where the last feature was merged.

import type { Command } from "commander";
import type { RalphAnswers } from "../generators/answers.ts";
import { approvalOf, askFromCommandLine, type Interview } from "../generators/interview/index.ts";
import { interviewRalph } from "../generators/ralph/index.ts";
import { nextUsage } from "../generators/ralph/messages.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { nameFiles } from "../helpers/core/work.ts";
import type { BaseBranch } from "../helpers/git/base-branch.ts";
import { readTree } from "../helpers/git/checkout.ts";
import { git, tryGit } from "../helpers/git/client.ts";
import { changedBetween } from "../helpers/git/refs.ts";
import { inspectMergedBase, inspectRepo, type RepoSnapshot } from "../helpers/scaffold/inspect.ts";
import { refuseIfLocked } from "../helpers/scaffold/locked.ts";
import { findMergedBase } from "../helpers/scaffold/starting-point.ts";
import { processTerminal } from "../helpers/terminal/process-terminal.ts";
import type { InteractiveTerminal } from "../helpers/terminal/terminal.ts";
import { addGeneratorCommand, binHost, COMMANDS, runGenerator } from "./generate.ts";

export function addNext(program: Command): void {
  addGeneratorCommand(program, "next", "Archive the last feature, and type or import the next", nextUsage, (argv) =>
    next(argv),
  );
}

export async function next(argv: string[], terminal = processTerminal()): Promise<void> {
  let start: RepoSnapshot | undefined;
  const interview: Interview = async (interviewer, repo, given) => {
    refuseIfLocked(repo.root);
    const base = await findMergedBase(repo);
    start = base ? await planSwitch(repo, base) : repo;
    return interviewRalph(interviewer, start, given);
  };
  const answers = await askFromCommandLine(binHost(["--next", ...argv], terminal), interview, nextUsage(COMMANDS));
  if (start && !answers.finished) process.exitCode = await writeAnswers(start, answers, terminal);
}

/** The repo as it will be on `base`. What would keep git from switching is refused now, before any question. */
export async function planSwitch(repo: RepoSnapshot, base: BaseBranch): Promise<RepoSnapshot> {
  const [{ work, control }, changed] = await Promise.all([readTree(repo), changedBetween(repo, "HEAD", base.commit)]);
  const inTheWay = [...work, ...control].filter((file) => changed.includes(file));
  if (inTheWay.length > 0) {
    throw new UserError(
      `The next feature sets out from ${base.ref}, which would overwrite your uncommitted changes to ${nameFiles(inTheWay)}.`,
      "Commit or stash them, then run this again.",
    );
  }
  return inspectMergedBase(repo, base);
}

/** Has the generator write approved answers, after a switch to the merged base if `repo` has one. Gives the exit code. */
export async function writeAnswers(
  repo: RepoSnapshot,
  answers: RalphAnswers,
  terminal: InteractiveTerminal,
): Promise<number> {
  const { mergedBase } = repo;
  const { branch = "", approval = approvalOf(repo) } = answers;
  if (!mergedBase) return runGenerator("ralph", [], terminal, { ...answers, approval });

  refuseIfLocked(repo.root);
  const switchTo = ["switch", "--quiet", "--no-overwrite-ignore"];
  const { ok, error } = await tryGit(repo, [...switchTo, "--no-track", "--create", branch, mergedBase.commit]);
  if (!ok) {
    const retry = approval.repeatCommand ? `\nThis command gives the same answers:\n${approval.repeatCommand}` : "";
    throw new UserError(`git could not switch to ${mergedBase.ref}, so nothing was changed: ${error}${retry}`);
  }
  terminal.print(`Switched to a new branch, ${branch}, from ${mergedBase.ref}.`);
  // Git may convert line ends as it checks out, so the files are read again.
  const { hashes } = approvalOf(await inspectRepo(repo.root));
  const exitCode = await runGenerator("ralph", [], terminal, { ...answers, approval: { ...approval, hashes } });
  if (exitCode !== 0) {
    await git(repo, [...switchTo, "-"]);
    await git(repo, ["branch", "--delete", "--force", branch]);
    terminal.print(`Switched back to ${repo.git.currentBranch}.`);
  }
  return exitCode;
}
