import { Ending } from "./ending.ts";
import { link, remove } from "./files.ts";
import { locateState } from "./git.ts";
import { inHand } from "./iteration.ts";
import { record, totals } from "./journal.ts";
import { releaseLock, takeLock } from "./lock.ts";
import { runLoop } from "./loop.ts";
import { COMPLETE, JOURNAL, RUNTIME, STOP } from "./paths.ts";
import { loadPrd, settingsOf } from "./prd.ts";
import { listenForSignals } from "./processes.ts";
import { abandonIteration } from "./recovery.ts";
import { ensureIdentity, settleIn } from "./start.ts";
import { loadState, run, secondsSince } from "./state.ts";
import { duration, say, warn } from "./terminal.ts";

export function asEnding(error: unknown): Ending {
  if (error instanceof Ending) return error;
  return new Ending("error", (error as Error).message, "Mend that, then run the loop again.");
}

/** For what must not hide the reason that the run is ending. */
function tryTo(what: string, act: () => void): void {
  try {
    act();
  } catch (error) {
    warn(`Could not ${what}: ${(error as Error).message}`);
  }
}

function summarize({ message, next, exitCode }: Ending): void {
  say(`\n${message}`, exitCode ? "red" : "green", exitCode ? 2 : 1);
  tryTo("count the stories", () => {
    const statuses = loadPrd().userStories.map((story) => story.status);
    const [passed = 0, blocked = 0] = ["passed", "blocked"].map((name) => statuses.filter((s) => s === name).length);
    say(`  Stories: ${passed} passed, ${blocked} blocked, ${statuses.length - passed - blocked} left`);
  });
  const iterations = `${totals.iterations} iteration${totals.iterations === 1 ? "" : "s"}`;
  const tokens = totals.tokens ? `${totals.tokens} tokens` : "tokens unknown";
  const cost = totals.costUsd ? `$${totals.costUsd.toFixed(totals.costUsd < 0.01 ? 4 : 2)}` : "cost unknown";
  say(`  This run: ${iterations}, ${duration(secondsSince(run.began))}, ${tokens}, ${cost}`);
  say(`Next: ${next}`, undefined, exitCode ? 2 : 1);
}

function finish(ending: Ending): number {
  const fields = { seconds: secondsSince(inHand.began), usage: inHand.usage };
  tryTo("close the iteration, so the next run will", () => abandonIteration("ending", fields));
  const { reason, exitCode, message } = ending;
  tryTo("write the journal", () => record("run-end", { reason, exitCode, seconds: secondsSince(run.began), message }));
  summarize(ending);
  return exitCode;
}

export async function runNight(maxIterations?: number): Promise<number> {
  locateState();
  listenForSignals();
  const tookOver = await takeLock();
  try {
    loadState();
    for (const sentinel of [STOP, COMPLETE]) remove(sentinel);
    ensureIdentity();
    abandonIteration(tookOver ? "crashed" : "lock-removed");
    const tree = settleIn();
    const limit = maxIterations ?? settingsOf(loadPrd()).maxIterations;
    record("run-start", { runtime: RUNTIME, maxIterations: limit });
    link(JOURNAL, `${run.stateFolder}/journal`);
    return await runLoop(tree, limit).catch((error) => finish(asEnding(error)));
  } finally {
    // A lock left behind makes the next run close the iteration that this one could not.
    if (!run.state.open || !(tookOver || run.state.open.run === run.id)) releaseLock();
  }
}
