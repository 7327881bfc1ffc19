// Reading and changing prd.json where the loop will look for it: in the checkout, or on the loop's branch.

import type { Prd } from "../backlog/types.ts";
import { prdProblems, summarizeProblems } from "../backlog/validate.ts";
import { sleep } from "../core/clock.ts";
import type { Repo } from "../core/context.ts";
import { parseJson } from "../core/files.ts";
import { PRD } from "../core/paths.ts";
import { formatPrd } from "../core/prd.ts";
import { StandardStreams } from "../core/terminal.ts";
import { UserError } from "../core/user-error.ts";
import { readIfFile } from "../files/read.ts";
import { Transaction } from "../files/transaction.ts";
import type { Move } from "../git/branch.ts";
import { backlogCommit, ResultBranch } from "../git/branch.ts";
import { currentBranch } from "../git/checkout.ts";
import type { GitPlace } from "../git/client.ts";
import { tryGit } from "../git/client.ts";
import { ensureCommitter } from "../git/commits.ts";
import { mergeBase, resolveCommit } from "../git/refs.ts";
import { branchElsewhere } from "../history/locate.ts";
import type { LockState } from "../history/lock.ts";
import { loadBacklog, refuseLossyRewrite } from "../scaffold/backlog.ts";
import type { RepoSnapshot } from "../scaffold/inspect.ts";
import { inspectBranch, inspectRepo } from "../scaffold/inspect.ts";
import { refuseIfDriverLocked } from "../scaffold/locked.ts";
import { wrongBranchWarnings } from "../scaffold/readiness.ts";
import type { InteractiveTerminal } from "../terminal/terminal.ts";
import type { Controls } from "./controls.ts";
import { controlsAt, findControls } from "./controls.ts";

/** What every command on the backlog starts from. */
export interface CommandContext {
  repo: Repo;
  terminal: InteractiveTerminal;
}

export interface BacklogFile {
  prd: Prd;
  scaffold: RepoSnapshot;
}

const MOST_TRIES = 20;
const PAUSE_MS = 100;

/**
 * The loop's branch under `refs`, if it has gone on since it set out from the prd.json that the checkout still has.
 * A change made here would keep the loop from switching to it.
 */
async function branchAhead(repo: GitPlace, refs: string): Promise<string | undefined> {
  const branch = parseJson<Prd>(String(readIfFile(repo.root, PRD)))?.branchName;
  const tip = branch && branch !== (await currentBranch(repo)) && (await resolveCommit(repo, `${refs}/${branch}`));
  const fork = tip && (await mergeBase(repo, "HEAD", tip));
  if (!fork || fork === tip) return undefined;
  const [atFork, here] = await Promise.all([
    tryGit(repo, ["rev-parse", `${fork}:${PRD}`]),
    tryGit(repo, ["hash-object", PRD]),
  ]);
  return atFork.out === here.out ? branch : undefined;
}

/** The branch that has the backlog, unless the checkout has it. */
export async function backlogBranch(repo: GitPlace, lock?: LockState): Promise<string | undefined> {
  return (await branchElsewhere(repo.root, lock)) ?? branchAhead(repo, "refs/heads");
}

export async function readBacklogFile(repo: Repo, lock?: LockState): Promise<BacklogFile> {
  const [here, branch] = await Promise.all([inspectRepo(repo.root), backlogBranch(repo, lock)]);
  const pushed = !branch && (await branchAhead(repo, "refs/remotes/origin"));
  if (pushed)
    throw new UserError(`This prd.json is behind that of origin/${pushed}. Go there first: git switch ${pushed}`);
  const scaffold = branch ? await inspectBranch(here, branch) : here;
  return { prd: loadBacklog(scaffold, "plop-ralph", "This command"), scaffold };
}

export function controlsOf({ root, branch }: RepoSnapshot): Promise<Controls> {
  const context = { root, terminal: new StandardStreams() };
  return branch ? controlsAt(context, branch.tip) : findControls(context);
}

export function refuseInvalidChange(prd: Prd): void {
  const problems = summarizeProblems(prdProblems(prd));
  if (problems) throw new UserError(`That would not leave a valid backlog: ${problems}.\nNothing was changed.`);
}

class ChangedMeanwhile extends UserError {}

function replaceInCheckout({ root, files }: RepoSnapshot, prd: Prd): Move {
  const transaction = new Transaction(root);
  try {
    transaction.begin();
    transaction.write({ kind: "update", path: PRD, content: formatPrd(prd) }, () => {
      refuseIfDriverLocked(root);
      if (!readIfFile(root, PRD)?.equals(files.get(PRD) as Buffer)) throw new ChangedMeanwhile("");
    });
    transaction.commit();
    return { kind: "moved" };
  } catch (error) {
    transaction.rollBack();
    if (error instanceof ChangedMeanwhile) return { kind: "stale" };
    throw error;
  }
}

/** Validates a new version of the backlog, and writes it whole, unless `file` is out of date. */
export async function writeBacklog(
  { repo, terminal }: CommandContext,
  file: BacklogFile,
  subject: string,
  prd: Prd,
): Promise<Move> {
  const { scaffold } = file;
  const { branch } = scaffold;
  refuseLossyRewrite(scaffold, file.prd);
  refuseInvalidChange(prd);
  if (formatPrd(prd) === formatPrd(file.prd)) return { kind: "moved" };

  if (!branch) {
    const move = replaceInCheckout(scaffold, prd);
    const warnings = move.kind === "moved" ? wrongBranchWarnings(scaffold.git, prd.branchName) : [];
    for (const warning of warnings) terminal.printError(`Warning: ${warning}`);
    return move;
  }
  await ensureCommitter({ ...repo, terminal: new StandardStreams() });
  const move = await new ResultBranch(repo, branch.name).advance(
    branch.tip,
    await backlogCommit(repo, branch.tip, prd, subject),
  );
  if (move.kind === "moved") terminal.print(`Committed to ${branch.name}, which has the backlog: ${subject}.`);
  return move;
}

export function refuseToWait(move: Move): never {
  const obstacle = move.kind === "held" ? move.by : "prd.json to hold still";
  throw new UserError(`Nothing was changed, since that has to wait for ${obstacle}. Then run this again.`);
}

/** If a run gets in between, `change` is applied again to what that left. */
export async function changeBacklog(place: CommandContext, subject: string, change: (prd: Prd) => Prd): Promise<void> {
  for (let tries = 1; ; tries++) {
    const file = await readBacklogFile(place.repo);
    const move = await writeBacklog(place, file, subject, change(file.prd));
    if (move.kind === "moved") return;
    if (tries === MOST_TRIES) refuseToWait(move);
    await sleep(PAUSE_MS);
  }
}
