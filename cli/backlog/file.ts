// Reading and changing prd.json where the loop will look for it: in the checkout, or on the loop's branch.
import { setTimeout as sleep } from "node:timers/promises";
import { ensureIdentity } from "#core/commits.ts";
import type { Repo, WorkTree } from "#core/context.ts";
import { parseJson } from "#core/files.ts";
import { resolveCommit, tryGit } from "#core/git.ts";
import { StandardStreams } from "#core/terminal.ts";
import { readIfFile } from "../../helpers/files/read.ts";
import { Transaction } from "../../helpers/files/transaction.ts";
import { PRD_FILE } from "../../helpers/prd/read.ts";
import { serializePrd } from "../../helpers/prd/serialize.ts";
import type { Prd } from "../../helpers/prd/types.ts";
import { prdProblems, summarizeProblems } from "../../helpers/prd/validate.ts";
import { loadBacklog, refuseLossyRewrite } from "../../helpers/repo/backlog.ts";
import { currentBranch } from "../../helpers/repo/git.ts";
import { inspectBranch, inspectRepo, type Repo as Scaffold } from "../../helpers/repo/inspect.ts";
import { refuseIfDriverLocked } from "../../helpers/repo/locked.ts";
import { wrongBranchWarnings } from "../../helpers/repo/other-branch.ts";
import { UserError } from "../../helpers/user-error.ts";
import { type Move, ResultBranch } from "../run/branch.ts";
import { type Controls, controlsAt, findControls } from "../run/controls.ts";
import { branchElsewhere } from "../state/scaffold.ts";
import { type Workplace, withOwnScratch } from "./open.ts";

const MOST_TRIES = 20;
const PAUSE_MS = 100;

/**
 * The loop's branch under `refs`, if it has gone on since it set out from the prd.json that the checkout still has.
 * A change made here would keep the loop from switching to it.
 */
function branchAhead(repo: WorkTree, refs: string): string | undefined {
  const branch = parseJson<Prd>(String(readIfFile(repo.root, PRD_FILE)))?.branchName;
  const tip = branch && branch !== currentBranch(repo.root) && resolveCommit(repo, `${refs}/${branch}`);
  const fork = tip && tryGit(repo, ["merge-base", "HEAD", tip]).out;
  if (!fork || fork === tip) return undefined;
  const atFork = tryGit(repo, ["rev-parse", `${fork}:${PRD_FILE}`]).out;
  return atFork === tryGit(repo, ["hash-object", PRD_FILE]).out ? branch : undefined;
}

/** The branch that has the backlog, unless the checkout has it. */
export function backlogBranch(repo: WorkTree): string | undefined {
  return branchElsewhere(repo.root) ?? branchAhead(repo, "refs/heads");
}

export function readBacklogFile(repo: Repo): { prd: Prd; scaffold: Scaffold } {
  const [here, branch] = [inspectRepo(repo.root), backlogBranch(repo)];
  const pushed = !branch && branchAhead(repo, "refs/remotes/origin");
  if (pushed) {
    throw new UserError(`This prd.json is behind that of origin/${pushed}. Go there first: git switch ${pushed}`);
  }
  const scaffold = branch ? inspectBranch(here, branch) : here;
  return { prd: loadBacklog(scaffold, "plop-ralph", "This command"), scaffold };
}

export function readControls({ root }: Repo, { branch }: Scaffold): Controls {
  const context = { root, terminal: new StandardStreams() };
  return branch ? controlsAt(context, branch.tip) : findControls(context);
}

export function refuseInvalidChange(prd: Prd): void {
  const problems = summarizeProblems(prdProblems(prd));
  if (problems) throw new UserError(`That would not leave a valid backlog: ${problems}.\nNothing was changed.`);
}

class Overtaken extends UserError {}

function replaceInCheckout({ root, files }: Scaffold, prd: Prd): Move {
  const transaction = new Transaction(root);
  try {
    transaction.begin();
    transaction.write({ kind: "update", path: PRD_FILE, content: serializePrd(prd) }, () => {
      refuseIfDriverLocked(root);
      if (!readIfFile(root, PRD_FILE)?.equals(files.get(PRD_FILE) as Buffer)) throw new Overtaken();
    });
    transaction.commit();
    return { kind: "moved" };
  } catch (error) {
    transaction.rollBack();
    if (error instanceof Overtaken) return { kind: "stale" };
    throw error;
  }
}

function commitToBranch(repo: Repo, { name, tip }: NonNullable<Scaffold["branch"]>, prd: Prd, subject: string): Move {
  ensureIdentity({ ...repo, terminal: new StandardStreams() });
  return withOwnScratch(repo, (own) => new ResultBranch(own, name).commitBacklog(tip, prd, subject));
}

/** Validates a change, and writes it whole. If a run gets in between, `change` is applied again to what that left. */
export async function changeBacklog(
  { repo, terminal }: Workplace,
  subject: string,
  change: (prd: Prd) => Prd,
): Promise<void> {
  for (let tries = 1; ; tries++) {
    const { prd, scaffold } = readBacklogFile(repo);
    refuseLossyRewrite(scaffold, prd);
    const changed = change(prd);
    refuseInvalidChange(changed);
    if (serializePrd(changed) === serializePrd(prd)) return;

    const { branch } = scaffold;
    const move = branch ? commitToBranch(repo, branch, changed, subject) : replaceInCheckout(scaffold, changed);
    if (move.kind === "moved") {
      if (branch) terminal.print(`Committed to ${branch.name}, which has the backlog: ${subject}.`);
      else
        for (const warning of wrongBranchWarnings(repo.root, prd.branchName))
          terminal.printError(`Warning: ${warning}`);
      return;
    }
    if (tries === MOST_TRIES) {
      const wait = move.kind === "held" ? move.by : "prd.json to hold still";
      throw new UserError(`Nothing was changed, since that has to wait for ${wait}. Then run this again.`);
    }
    await sleep(PAUSE_MS);
  }
}
