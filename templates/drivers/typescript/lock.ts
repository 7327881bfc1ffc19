// .ralph/.lock: one loop to a work tree.
import fs from "node:fs";
import os from "node:os";
import { refuse } from "./ending.ts";
import { makeFolder, parseJson, readText, remove } from "./files.ts";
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
function overwrite(file: string, flags = 0): void {
  const fd = fs.openSync(file, fs.constants.O_WRONLY | fs.constants.O_CREAT | flags);
  try {
    fs.writeSync(fd, `${JSON.stringify(lock).padEnd(511)}\n`);
  } catch (error) {
    if (flags) remove(file);
    throw error;
  } finally {
    fs.closeSync(fd);
  }
}

/** The lock has a copy with the state, since an agent's clean-up can delete .ralph/.lock. */
export function writeLock(changes: Partial<Lock> = {}): void {
  Object.assign(lock, changes);
  makeFolder(".ralph");
  for (const file of [`${run.stateFolder}/lock`, LOCK]) overwrite(file);
}

/** Refuses if the owner lives. If not, ends the agent that it left. */
async function dismiss(owner: Lock): Promise<void> {
  const remedy = `Let it finish, or ask it to stop with: touch ${STOP}`;
  if (isAlive(owner)) refuse(`A loop is already running here (pid ${owner.pid}).`, remedy);
  if (owner.agent && isAlive(owner.agent)) await endGroup(owner.agent.pid);
}

/** Takes the lock, and tells whether it was a dead owner's. */
export async function takeLock(): Promise<boolean> {
  const copy = parseJson<Lock>(readText(`${run.stateFolder}/lock`));
  if (copy?.host === lock.host && !fs.existsSync(LOCK)) await dismiss(copy);
  lock.started = startTimeOf(process.pid);
  try {
    overwrite(LOCK, fs.constants.O_EXCL);
    writeLock();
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
  await dismiss(old);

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
  for (const file of [LOCK, `${run.stateFolder}/lock`])
    if (parseJson<Lock>(readText(file))?.run === run.id) remove(file);
}
