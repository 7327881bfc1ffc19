import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "#core/files.ts";
import { isLocal, livenessOfOwner, parseLock } from "#core/lock.ts";
import { LOCK } from "#core/paths.ts";
import { livenessOf } from "#core/processes.ts";
import type { Lock } from "./types.ts";

export { startTimeOf } from "#core/processes.ts";

/** "other-host" is an owner whose process cannot be seen from here, and whose lock has not gone stale. */
export type LockState = { state: "none" | "unreadable" } | { state: "alive" | "dead" | "other-host"; lock: Lock };

/** Reads .ralph/.lock and finds out whether its owner still runs. */
export function inspectLock(root: string): LockState {
  const file = join(root, LOCK);
  let lock: Lock | undefined;
  try {
    lock = parseLock<Lock>(readText(file));
  } catch {
    // It was released just now, or is another user's.
  }
  if (!lock || lock.pid <= 0) return { state: existsSync(file) ? "unreadable" : "none" };
  const liveness = livenessOfOwner(file, lock);
  return { state: liveness === "unknown" ? "other-host" : liveness, lock };
}

/** The branch of the `plop-ralph run` that holds the lock. Nothing if a driver holds it, or nobody. */
export function branchOfRun(found: LockState): string | undefined {
  const lock = "lock" in found ? found.lock : undefined;
  return Array.isArray(lock?.lanes) && typeof lock.branch === "string" ? lock.branch : undefined;
}

/** The pid of an agent or check that outlived its loop. */
export function orphanOf(lock: Lock): number | null {
  return lock.agent && isLocal(lock) && livenessOf(lock.agent) === "alive" ? lock.agent.pid : null;
}
