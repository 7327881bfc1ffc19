import { existsSync } from "node:fs";
import { join } from "node:path";
import type { History } from "../../helpers/journal/history.ts";
import { type LockState, orphanOf } from "../../helpers/journal/lock.ts";
import type { EndReason, Lock, WaitEvent } from "../../helpers/journal/types.ts";

export const STOP_FILE = ".ralph/.stop";

export interface Loop {
  /** "unknown" is a lock that cannot be read or is another host's. */
  state: "running" | "waiting" | "idle" | "crashed" | "unknown";
  /** The lock's owner. */
  owner: { pid: number; host: string; run: string } | null;
  /** The iteration in hand, or the one that a crash cut short. */
  iteration: { story: string; attempt: number; since: string; log: string } | null;
  wait: { reason: WaitEvent["reason"]; until: string } | null;
  stopRequested: boolean;
  /** An agent or check that outlived its driver. */
  orphanPid: number | null;
  /** How the last run ended, when the loop is idle. */
  ending: { reason: EndReason; message: string; exitCode: number; time: string } | null;
}

const IDLE: Loop = {
  state: "idle",
  owner: null,
  iteration: null,
  wait: null,
  stopRequested: false,
  orphanPid: null,
  ending: null,
};

export function loopOf(root: string, history: History, found: LockState): Loop {
  const lastRun = history.runs.at(-1);
  if (!("lock" in found)) {
    if (found.state === "unreadable") return { ...IDLE, state: "unknown" };
    if (!lastRun) return IDLE;
    if (!lastRun.end) return { ...IDLE, state: "crashed" };
    const { reason, message, exitCode, time } = lastRun.end;
    return { ...IDLE, ending: { reason, message, exitCode, time } };
  }

  const { lock } = found;
  const owner = { pid: lock.pid, host: lock.host, run: String(lock.run) };
  const owned = { ...IDLE, owner, iteration: unjudgedIteration(lock, history) };
  if (found.state === "dead") return { ...owned, state: "crashed", orphanPid: orphanOf(lock) };
  const stopRequested = existsSync(join(root, STOP_FILE));
  if (found.state === "other-host") return { ...owned, state: "unknown", stopRequested };

  const pause = lastRun?.id === lock.run && !owned.iteration ? lastRun.waits.at(-1) : undefined;
  // The journal's times are cut to the second, so a wait may last a second longer than it seems to.
  const until = pause ? Date.parse(pause.time) + pause.seconds * 1000 : 0;
  if (!pause || Date.now() > until + 1000) return { ...owned, state: "running", stopRequested };
  const wait = { reason: pause.reason, until: new Date(until).toISOString().replace(/\.\d+/, "") };
  return { ...owned, state: "waiting", stopRequested, wait };
}

/** The lock goes on naming an iteration for a moment after the journal has its outcome. */
function unjudgedIteration({ iteration }: Lock, history: History): Loop["iteration"] {
  if (!iteration || typeof iteration.story !== "string" || typeof iteration.log !== "string") return null;
  const { story, attempt, since, log } = iteration;
  return history.efforts[story]?.last?.log === log ? null : { story, attempt, since, log };
}
