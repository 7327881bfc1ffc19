import { existsSync } from "node:fs";
import { join } from "node:path";
import { STOP } from "../core/paths.ts";
import type { History } from "./history.ts";
import { branchOfRun, type LockState, orphansOf } from "./lock.ts";
import type { EndReason, LaneRecord, WaitEvent } from "./types.ts";

export interface Loop {
  /** "unknown" is a lock that cannot be read or is another host's. */
  state: "running" | "waiting" | "idle" | "crashed" | "unknown";
  /** The lock's owner. */
  owner: { pid: number; host: string; run: string } | null;
  /** The current iteration, or the one that a crash cut short. */
  iteration: { story: string; attempt: number; since: string; log: string } | null;
  /** Under `plop-ralph run`, each running story. `iteration` is then the first of these. */
  lanes: LaneRecord[];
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
  lanes: [],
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
  const lanes = (Array.isArray(lock.lanes) ? lock.lanes : []).filter((lane) => isUnjudged(lane, history));
  const first = lock.lanes ? lanes[0] : lock.iteration;
  const iteration =
    first && isUnjudged(first, history)
      ? { story: first.story, attempt: first.attempt, since: first.since, log: first.log }
      : null;
  const owned = { ...IDLE, owner, iteration, lanes };
  if (found.state === "dead") return { ...owned, state: "crashed", orphanPid: orphansOf(lock)[0] ?? null };
  const stopRequested = existsSync(join(root, STOP));
  if (found.state === "other-host") return { ...owned, state: "unknown", stopRequested };

  const isIdle = lanes.length ? lanes.every(({ phase }) => phase === "waiting") : !iteration;
  const pause = lastRun?.id === lock.run && isIdle ? lastRun.waits.at(-1) : undefined;
  // The journal's times are cut to the second, so a wait may last a second longer than it seems to.
  const until = pause ? Date.parse(pause.time) + pause.seconds * 1000 : 0;
  if (!pause || Date.now() > until + 1000) return { ...owned, state: "running", stopRequested };
  const wait = { reason: pause.reason, until: new Date(until).toISOString().replace(/\.\d+/, "") };
  return { ...owned, state: "waiting", stopRequested, wait };
}

/** The lock goes on naming an iteration for a moment after the journal has its outcome. */
function isUnjudged(iteration: { story: string; log: string }, history: History): boolean {
  if (typeof iteration?.story !== "string" || typeof iteration.log !== "string") return false;
  return history.stories[iteration.story]?.last.log !== iteration.log;
}

/** The running iterations, under a driver or under `run`. */
export function runningIterations({
  lanes,
  iteration,
}: Loop): (NonNullable<Loop["iteration"]> & Partial<LaneRecord>)[] {
  if (lanes.length > 0) return lanes;
  return iteration ? [iteration] : [];
}

/** Why each of the stories that could start has not. It is empty unless a loop runs. */
export function waitReasons(found: LockState, { state }: Loop, ready: string[]): Map<string, string> {
  if (!("lock" in found) || (state !== "running" && state !== "waiting")) return new Map();
  const reasons = new Map<string, string>();
  for (const [reason, ids] of Object.entries(found.lock.waits ?? {})) {
    if (Array.isArray(ids)) for (const id of ids) reasons.set(id, reason);
  }
  const usual = branchOfRun(found) ? "the run has yet to look at it" : "a driver builds one story at a time";
  return new Map(ready.map((id) => [id, reasons.get(id) ?? usual]));
}
