// One run of the driver, from taking the lock to the summary.

import { clearGitLocks, excludeRuntimeFiles } from "../../../../helpers/core/clutter.ts";
import { at, newRunId, type WorkTree } from "../../../../helpers/core/context.ts";
import { emptyTally } from "../../../../helpers/core/decide.ts";
import { StateFile } from "../../../../helpers/core/driver-state.ts";
import { type Ending, errorEnding } from "../../../../helpers/core/ending.ts";
import { link, remove } from "../../../../helpers/core/files.ts";
import { record } from "../../../../helpers/core/journal.ts";
import { Lock } from "../../../../helpers/core/lock.ts";
import { COMPLETE, JOURNAL, STOP } from "../../../../helpers/core/paths.ts";
import { settingsOf } from "../../../../helpers/core/prd.ts";
import { listenForSignals } from "../../../../helpers/core/processes.ts";
import { summarize } from "../../../../helpers/core/spending.ts";
import type { ProgressTerminal } from "../../../../helpers/core/terminal.ts";
import { secondsSince } from "../../../../helpers/core/text.ts";
import type { Story } from "../../../../helpers/core/types.ts";
import { Backlog } from "../core/backlog.ts";
import { ensureIdentity } from "../core/commits.ts";
import { openRepo, readTree } from "../core/git.ts";
import type { Checkout } from "./checkout.ts";
import { SnapshotFolder } from "./guard.ts";
import { runLoop } from "./loop.ts";
import { abandonIteration, upgradeState } from "./recovery.ts";
import { RUNTIME } from "./self.ts";
import { excludeOwnLog, openingLine, prepare } from "./start.ts";

export interface RunOptions {
  maxIterations?: number;
  model?: string;
}

function openCheckout(workTree: WorkTree, terminal: ProgressTerminal, model?: string): Checkout {
  const repo = openRepo(workTree);
  const runId = newRunId();
  const lock = new Lock(repo, runId);
  terminal.print(openingLine(runId), "dim");
  return {
    ...repo,
    runId,
    branch: "",
    terminal,
    interruption: listenForSignals(),
    onChild: (agent) => lock.update({ agent }),
    lock,
    backlog: new Backlog(repo.root),
    state: new StateFile(repo.stateFolder),
    snapshot: new SnapshotFolder(repo.stateFolder),
    identity: ensureIdentity({ ...repo, terminal }),
    model,
    began: Date.now(),
    tally: emptyTally(),
    agentRuns: 0,
    tree: readTree(repo),
  };
}

/** For what must not hide the reason that the run is ending. */
function tryTo(terminal: ProgressTerminal, what: string, act: () => void): void {
  try {
    act();
  } catch (error) {
    terminal.warn(`Could not ${what}: ${(error as Error).message}`);
  }
}

async function finish(checkout: Checkout, ending: Ending): Promise<number> {
  const { terminal } = checkout;
  const { reason, exitCode, message } = ending;
  await clearGitLocks(checkout);
  if (checkout.lock.isHeld()) {
    tryTo(terminal, "close the iteration, so the next run will", () => abandonIteration(checkout, "ending"));
  }
  const seconds = secondsSince(checkout.began);
  tryTo(terminal, "write the journal", () => record(checkout, "run-end", { reason, exitCode, seconds, message }));
  let stories: Story[] = [];
  tryTo(terminal, "count the stories", () => {
    stories = checkout.backlog.load().userStories;
  });
  summarize(terminal, ending, stories, checkout.tally, seconds);
  return exitCode;
}

/** Gives the exit code. What is refused before the run has begun is thrown, and leaves no line in the journal. */
export async function runDriver(workTree: WorkTree, terminal: ProgressTerminal, options: RunOptions): Promise<number> {
  const checkout = openCheckout(workTree, terminal, options.model);
  const { lock, state } = checkout;
  const deadOwner = await lock.take(checkout);
  try {
    checkout.branch = state.load().branch ?? "";
    for (const sentinel of [STOP, COMPLETE]) remove(at(checkout, sentinel));
    excludeRuntimeFiles(checkout);
    await clearGitLocks(checkout);
    await excludeOwnLog(checkout);
    upgradeState(checkout);
    abandonIteration(checkout, deadOwner ? "crashed" : "lock-removed");
    prepare(checkout);

    const limit = options.maxIterations ?? settingsOf(checkout.backlog.load()).maxIterations;
    record(checkout, "run-start", { runtime: RUNTIME, maxIterations: limit });
    link(at(checkout, JOURNAL), `${checkout.stateFolder}/journal`);
    return await finish(checkout, await runLoop(checkout, limit).catch(errorEnding));
  } finally {
    // A lock left behind makes the next run close the iteration that this one could not.
    const { open } = state.current;
    if (!open || !(deadOwner || open.run === checkout.runId)) lock.release();
  }
}
