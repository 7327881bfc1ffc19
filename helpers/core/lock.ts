// .ralph/.lock: one loop to a work tree.
import fs from "node:fs";
import os from "node:os";
import worker_threads from "node:worker_threads";
import { endFamily, endWindowsFamily } from "./cleanup.ts";
import { waitUntil } from "./clock.ts";
import { at, type Context, type ProcessId, type Repo } from "./context.ts";
import { makeFolder, modifiedAt, parseJson, readText, remove } from "./files.ts";
import { LOCK, STOP, WINDOWS } from "./paths.ts";
import { LINUX, livenessOf, startTimeOf } from "./processes.ts";
import { refuse } from "./user-error.ts";

/** One line of JSON. */
export interface LockRecord extends ProcessId {
  host: string;
  /** On Linux, the namespace in which the pids hold. Containers can share a host name. */
  pidNamespace?: string;
  run: string;
  /** The owner touches the file this often, for those who cannot see its process. */
  heartbeatSeconds?: number;
  /** The agent or check that is running, which leads its own process group. */
  agent?: ProcessId;
  /** The current iteration. Left out before the first, and during a wait. */
  iteration?: { story: string; attempt: number; log: string; since: string };
}

const HEARTBEAT_SECONDS = 5;
const MISSED_BEATS = 6;
const BY_HAND = `If no loop is running, delete ${LOCK}.`;
/** It runs on a thread of its own, since git can hold the main one up for minutes. */
const HEARTBEAT = `
  const { files, milliseconds } = require("node:worker_threads").workerData;
  const touch = (file) => require("node:fs").utimes(file, new Date(), new Date(), () => {});
  setInterval(() => files.forEach(touch), milliseconds);
`;

function ownPidNamespace(): string | undefined {
  return LINUX && fs.existsSync("/proc/self/ns/pid") ? fs.readlinkSync("/proc/self/ns/pid") : undefined;
}

export function parseLock<Owner extends LockRecord>(text: string): Owner | undefined {
  const owner = parseJson<Owner>(text);
  const isReadable =
    typeof owner?.host === "string" && Number.isInteger(owner.pid) && typeof owner.started === "string";
  return isReadable ? owner : undefined;
}

/** Its pids mean here what they mean to it. */
export function isLocal(owner: LockRecord): boolean {
  return owner.host === os.hostname() && (!owner.pidNamespace || owner.pidNamespace === ownPidNamespace());
}

/** How much longer the lock in `file` may go untouched before its owner counts as dead. */
function secondsUntilStale(file: string, { heartbeatSeconds }: LockRecord): number {
  if (!heartbeatSeconds) return Infinity;
  const age = Math.max(Date.now() - modifiedAt(file), 0) / 1000;
  return heartbeatSeconds * MISSED_BEATS - age;
}

/** An owner whose process cannot be seen is "unknown" for as long as its lock is fresh. */
export function livenessOfOwner(file: string, owner: LockRecord): "alive" | "dead" | "unknown" {
  const liveness = isLocal(owner) ? livenessOf(owner) : "unknown";
  return liveness === "unknown" && secondsUntilStale(file, owner) <= 0 ? "dead" : liveness;
}

/** The owner that the lock's copy in the git folder names, if there can be any telling whether it lives. */
export function readOwnerOfCopy<Owner extends LockRecord>(copy: string): Owner | undefined {
  const owner = parseLock<Owner>(readText(copy));
  return owner && (isLocal(owner) || owner.heartbeatSeconds) ? owner : undefined;
}

type Taker = Pick<Context, "terminal" | "interruption">;

/** Refuses unless the owner is known to be dead. */
async function refuseLiveOwner(file: string, owner: LockRecord, { terminal, interruption }: Taker): Promise<void> {
  let liveness = livenessOfOwner(file, owner);
  if (liveness === "unknown" && owner.heartbeatSeconds) {
    terminal.print(`A loop on ${owner.host} holds the lock. Watching whether it still runs.`);
    const touched = modifiedAt(file);
    const isOver = (): boolean => modifiedAt(file) !== touched || interruption.aborted;
    liveness = (await waitUntil(secondsUntilStale(file, owner), isOver)) ? "alive" : "dead";
  }
  if (liveness === "alive") {
    refuse(`A loop is already running here (pid ${owner.pid}).`, `Let it finish. To stop it, create the file ${STOP}`);
  }
  if (liveness === "dead") return;
  if (!isLocal(owner)) refuse(`${LOCK} belongs to another host, ${owner.host}.`, BY_HAND);
  refuse(`${LOCK} belongs to pid ${owner.pid}, which may still be running.`, BY_HAND);
}

/** Ends the agents and checks that a dead owner left. */
export async function endOrphans(owner: LockRecord): Promise<void> {
  const agent = isLocal(owner) ? owner.agent : undefined;
  if (WINDOWS) return agent && endWindowsFamily(agent);
  await endFamily({ leader: agent && livenessOf(agent) === "alive" ? agent.pid : undefined, tag: `${owner.run}.` });
}

export class Lock<Owner extends LockRecord = LockRecord> {
  private repo: Repo;
  private owner: Owner;
  private file: string;
  /** An agent's clean-up can delete .ralph/.lock, so it has a copy in the git folder. */
  private copy: string;
  private heartbeat?: worker_threads.Worker;

  constructor(repo: Repo, run: string, fields: Partial<Owner> = {}) {
    const self = { host: os.hostname(), pid: process.pid, started: startTimeOf(process.pid), run };
    this.repo = repo;
    this.owner = { ...self, pidNamespace: ownPidNamespace(), heartbeatSeconds: HEARTBEAT_SECONDS, ...fields } as Owner;
    this.file = at(repo, LOCK);
    this.copy = `${repo.stateFolder}/lock`;
  }

  /** Takes the lock. Gives its dead owner, if it had one. */
  async take(taker: Taker): Promise<Owner | undefined> {
    const ownerOfCopy = fs.existsSync(this.file) ? undefined : readOwnerOfCopy(this.copy);
    if (ownerOfCopy) {
      await refuseLiveOwner(this.copy, ownerOfCopy, taker);
      await endOrphans(ownerOfCopy);
    }
    const deadOwner = this.create() ? undefined : await this.takeOver(taker);
    this.write();
    this.startHeartbeat(taker);
    return deadOwner;
  }

  /** False once another loop has taken this one for dead, as it can while a container is paused. */
  isHeld(): boolean {
    return (parseLock(readText(this.copy)) ?? this.owner).run === this.owner.run;
  }

  update(changes: Partial<Owner>): void {
    if (!this.isHeld()) refuse("Another loop took over while this one stood still.", "Let that one finish.");
    Object.assign(this.owner, changes);
    this.write();
  }

  release(): void {
    void this.heartbeat?.terminate();
    for (const file of [this.file, this.copy]) if (parseLock(readText(file))?.run === this.owner.run) remove(file);
  }

  private create(): boolean {
    try {
      this.overwrite(this.file, fs.constants.O_EXCL);
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
      throw error;
    }
  }

  private async takeOver(taker: Taker): Promise<Owner> {
    const text = readText(this.file);
    const owner = parseLock<Owner>(text) ?? refuse(`${LOCK} cannot be read, so its owner is unknown.`, BY_HAND);
    await refuseLiveOwner(this.file, owner, taker);
    await endOrphans(owner);

    // Two loops may have found the same dead owner. Only one can make this folder.
    const turn = `${this.repo.stateFolder}/takeover`;
    if (!fs.mkdirSync(turn, { recursive: true }))
      refuse("Another loop is taking over the lock.", `If not, delete ${turn}`);
    try {
      if (readText(this.file) !== text) refuse("Another loop has just taken over the lock.", "Let it finish.");
      this.write();
    } finally {
      remove(turn);
    }
    taker.terminal.warn(`The last run (pid ${owner.pid}) died. Taking over from it.`);
    return owner;
  }

  private write(): void {
    this.overwrite(this.copy);
    makeFolder(at(this.repo, ".ralph"));
    this.overwrite(this.file);
  }

  /** Overwrites in place, and never shortens: one write, which needs no new space on a full disk. */
  private overwrite(file: string, flags = 0): void {
    const fd = fs.openSync(file, fs.constants.O_WRONLY | fs.constants.O_CREAT | flags);
    try {
      const line = Buffer.from(JSON.stringify(this.owner));
      const padding = Math.max(511, fs.fstatSync(fd).size - 1, line.length) - line.length;
      fs.writeSync(fd, `${line}${" ".repeat(padding)}\n`);
    } catch (error) {
      if (flags) remove(file);
      throw error;
    } finally {
      fs.closeSync(fd);
    }
  }

  private startHeartbeat({ terminal }: Taker): void {
    const { heartbeatSeconds = HEARTBEAT_SECONDS } = this.owner;
    const workerData = { files: [this.file, this.copy], milliseconds: heartbeatSeconds * 1000 };
    this.heartbeat = new worker_threads.Worker(HEARTBEAT, { eval: true, execArgv: [], workerData });
    this.heartbeat.on("error", (error: Error) => terminal.warn(`The lock has no heartbeat: ${error.message}`));
    this.heartbeat.unref();
  }
}
