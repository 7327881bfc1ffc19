// .ralph/.lock: one loop to a work tree.
import fs from "node:fs";
import os from "node:os";
import { refuse } from "./ending.ts";
import { parseJson, readText, remove } from "./files.ts";
import { LOCK, STOP } from "./paths.ts";
import { endGroup, isAlive, startTimeOf } from "./processes.ts";
import { type ProcessId, run } from "./state.ts";
import { warn } from "./terminal.ts";

export interface Lock extends ProcessId {
  host: string;
  run: string;
  agent?: ProcessId;
  iteration?: { story: string; attempt: number; log: string; since: string };
}

export const lock: Lock = { host: os.hostname(), pid: process.pid, started: "", run: run.id };

/** Overwrites in place, at a fixed length: one write, which needs no new space on a full disk. */
export function writeLock(changes: Partial<Lock> = {}, create = false): void {
  Object.assign(lock, changes);
  fs.mkdirSync(".ralph", { recursive: true });
  const fd = fs.openSync(LOCK, fs.constants.O_WRONLY | fs.constants.O_CREAT | (create ? fs.constants.O_EXCL : 0));
  try {
    fs.writeSync(fd, `${JSON.stringify(lock).padEnd(511)}\n`);
  } catch (error) {
    if (create) remove(LOCK);
    throw error;
  } finally {
    fs.closeSync(fd);
  }
}

export function refuseLiveOwner({ pid }: ProcessId): never {
  refuse(`A loop is already running here (pid ${pid}).`, `Let it finish, or ask it to stop with: touch ${STOP}`);
}

/** Takes the lock, and tells whether it was a dead owner's. */
export async function takeLock(): Promise<boolean> {
  try {
    writeLock({ started: startTimeOf(process.pid) }, true);
    return false;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  const text = readText(LOCK);
  const old = parseJson<Lock>(text);
  const byHand = `If no loop is running, remove it: rm ${LOCK}`;
  const isReadable = typeof old?.host === "string" && Number.isInteger(old.pid) && typeof old.started === "string";
  if (!isReadable) refuse(`${LOCK} cannot be read, so its owner is unknown.`, byHand);
  if (old.host !== lock.host) refuse(`${LOCK} belongs to another host, ${old.host}.`, byHand);
  if (isAlive(old)) refuseLiveOwner(old);
  if (old.agent && isAlive(old.agent)) await endGroup(old.agent.pid);

  // Two drivers may have found the same dead owner. Only one can make this folder.
  const turn = `${run.stateFolder}/takeover`;
  if (!fs.mkdirSync(turn, { recursive: true }))
    refuse("Another loop is taking over the lock.", `If not, remove ${turn}`);
  try {
    if (readText(LOCK) !== text) refuse("Another loop has just taken over the lock.", "Let it finish.");
    writeLock();
  } finally {
    remove(turn);
  }
  warn(`The last run (pid ${old.pid}) died. Taking over from it.`);
  return true;
}

export function releaseLock(): void {
  if (parseJson<Lock>(readText(LOCK))?.run === run.id) remove(LOCK);
}
