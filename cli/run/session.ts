// One run, from taking the lock to the summary.
import { existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { at, type Context, newRunId, type Repo } from "#core/context.ts";
import { type Ending, errorEnding } from "#core/ending.ts";
import { remove } from "#core/files.ts";
import { resolveCommit } from "#core/git.ts";
import { record } from "#core/journal.ts";
import { endOrphans, Lock } from "#core/lock.ts";
import { COMPLETE, LOCK, STOP } from "#core/paths.ts";
import { listenForSignals } from "#core/processes.ts";
import { refuse } from "#core/refusal.ts";
import { summarize } from "#core/spending.ts";
import type { Terminal } from "#core/terminal.ts";
import { secondsSince, timestamp } from "#core/text.ts";
import { branchOfRun, inspectLock } from "../../helpers/journal/lock.ts";
import type { Lock as LockRecord } from "../../helpers/journal/types.ts";
import { refsInNotes } from "../backlog/notes.ts";
import { stayAwake } from "./awake.ts";
import { Board } from "./board.ts";
import type { Controls } from "./controls.ts";
import { withFlags } from "./endings.ts";
import { refuseUnfinishedIteration } from "./handover.ts";
import { publish } from "./landing.ts";
import { commonGitFolder, registeredWorktrees } from "./lanes/worktree.ts";
import { sayOpening } from "./opening.ts";
import { TOKEN_VARIABLE } from "./origin.ts";
import { type Run, settingsNow } from "./run.ts";
import { Scheduler } from "./schedule.ts";
import type { RunFlags } from "./settings.ts";
import { startRun } from "./start.ts";
import { runItself } from "./tip-checks.ts";
import type { View } from "./view/index.ts";

/** Holds .ralph/.lock, as a driver does, for as long as `act` takes. A dead owner's agents are ended first. */
export async function withLock<Value>(
  repo: Repo,
  branch: string,
  terminal: Terminal,
  act: (context: Context, board: Board) => Promise<Value>,
): Promise<Value> {
  const runId = newRunId();
  const lock = new Lock<LockRecord>(repo, runId, { branch, lanes: [] });
  const board = new Board(lock);
  const context: Context = {
    ...repo,
    runId,
    branch,
    terminal,
    interruption: listenForSignals(),
    onChild: (child) => board.setChild("checkout", child),
  };
  const deadOwner = await lock.take(context);
  try {
    for (const agent of deadOwner?.children ?? []) await endOrphans({ ...(deadOwner as LockRecord), agent });
    return await act(context, board);
  } finally {
    lock.release();
  }
}

async function finish(run: Run, view: View, ending: Ending): Promise<number> {
  const { reason, exitCode, message } = ending;
  const { prd } = run.backlog;
  const seconds = secondsSince(run.began);
  view.close();
  summarize(view, ending, prd.userStories, run.tally, seconds);
  if (reason === "complete" && prd.userStories.every(({ status }) => status === "passed"))
    writeFileSync(at(run, COMPLETE), `${timestamp()}\n`);
  record(run, "run-end", { reason, exitCode, seconds, message });
  run.notifier.send(prd, { event: "end", message, reason, exitCode, seconds, flagged: run.flagged });
  await run.notifier.finish();
  return exitCode;
}

/** Those that the blocked stories name. `skip` parks work too, and pushes nothing. */
function parkedRefs(run: Run): string[] {
  const named = run.backlog.prd.userStories.filter(({ status }) => status === "blocked").flatMap(refsInNotes);
  return run.remote ? named.filter((ref) => resolveCommit(run, ref)) : [];
}

/** The lock is a work tree's own, and a second run from another would pay for the same stories. */
function refuseRunElsewhere(repo: Repo, branch: string): void {
  const checkouts = [dirname(commonGitFolder(repo)), ...registeredWorktrees(repo).keys()];
  for (const root of checkouts.filter((folder) => folder !== repo.root && existsSync(at({ root: folder }, LOCK)))) {
    const lock = inspectLock(root);
    if (lock.state === "alive" && branchOfRun(lock) === branch)
      refuse(`A run is already working on ${branch}, from ${root}.`, "Use plop-ralph status and stop there.");
  }
}

async function scheduleAndPublish(run: Run, view: View): Promise<Ending> {
  const ending = await new Scheduler(run, view).toTheEnd();
  // The user's last edits, and the scaffold if no story landed, have not been pushed yet.
  if (run.flags.land && ending.reason !== "signal" && ending.reason !== "error")
    await publish(run, runItself(run, "push"), parkedRefs(run));
  return ending;
}

/** Gives the exit code. What is refused before the run has begun is thrown, and leaves no line in the journal. */
export async function runSession(repo: Repo, controls: Controls, flags: RunFlags, view: View): Promise<number> {
  const { [TOKEN_VARIABLE]: pushToken, ...env } = repo.env;
  refuseRunElsewhere(repo, controls.prd.branchName);
  // Taking over a crashed driver's lock would make its iteration look as if a person had removed that.
  if (inspectLock(repo.root).state !== "alive") refuseUnfinishedIteration(repo);
  return withLock({ ...repo, env }, controls.prd.branchName, view, async (context, board) => {
    for (const sentinel of [STOP, COMPLETE]) remove(at(context, sentinel));
    const run = await startRun(context, { controls, flags, board, pushToken });
    const letSleep = stayAwake(view, env);
    try {
      const { maxIterations, jobs } = settingsNow(run);
      record(run, "run-start", {
        runtime: "run",
        maxIterations: Number.isFinite(maxIterations) ? maxIterations : undefined,
        jobs,
      });
      sayOpening(run, run.backlog.prd, flags);
      return await finish(run, view, withFlags(run, await scheduleAndPublish(run, view).catch(errorEnding)));
    } finally {
      letSleep();
      run.lanes.close();
    }
  });
}
