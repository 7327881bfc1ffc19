import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { readText } from "../core/files.ts";
import { isLocal, livenessOfOwner, parseLock, readOwnerOfCopy } from "../core/lock.ts";
import { LOCK } from "../core/paths.ts";
import { livenessOf } from "../core/processes.ts";
import type { RunLock } from "./types.ts";

export { startTimeOf } from "../core/processes.ts";

/** "other-host" is an owner whose process cannot be seen from here, and whose lock has not gone stale. */
export type LockState = { state: "none" | "unreadable" } | { state: "alive" | "dead" | "other-host"; lock: RunLock };

function stateOf(file: string, lock: RunLock): LockState {
  const liveness = livenessOfOwner(file, lock);
  return { state: liveness === "unknown" ? "other-host" : liveness, lock };
}

/** In a linked worktree or a submodule, .git is a file that names it. */
function gitFolderOf(root: string): string {
  const dotGit = join(root, ".git");
  return statSync(dotGit).isFile() ? resolve(root, readText(dotGit).replace("gitdir: ", "").trim()) : dotGit;
}

/** A loop whose agent has deleted .ralph/.lock still runs. A dead one's lock was removed on purpose. */
function inspectCopy(root: string): LockState {
  const copy = join(gitFolderOf(root), "ralph", "lock");
  const lock = readOwnerOfCopy<RunLock>(copy);
  const found = lock && stateOf(copy, lock);
  return found && found.state !== "dead" ? found : { state: "none" };
}

/** Reads .ralph/.lock and finds out, as a starting loop would, whether its owner still runs. */
export function inspectLock(root: string): LockState {
  const file = join(root, LOCK);
  try {
    if (!existsSync(file)) return inspectCopy(root);
    const lock = parseLock<RunLock>(readText(file));
    if (lock && lock.pid > 0) return stateOf(file, lock);
  } catch {
    // It was released just now, or is another user's.
  }
  return { state: existsSync(file) ? "unreadable" : "none" };
}

/** The branch of the `plop-ralph run` that holds the lock. Nothing if a driver holds it, or nobody. */
export function branchOfRun(found: LockState): string | undefined {
  const lock = "lock" in found ? found.lock : undefined;
  return Array.isArray(lock?.lanes) && typeof lock.branch === "string" ? lock.branch : undefined;
}

/** The pids of the agents and checks that outlived their loop. */
export function orphansOf(lock: RunLock): number[] {
  const children = lock.children ?? (lock.agent ? [lock.agent] : []);
  return isLocal(lock) ? children.filter((child) => livenessOf(child) === "alive").map(({ pid }) => pid) : [];
}
