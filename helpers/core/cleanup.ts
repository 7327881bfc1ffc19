// Ending a child with all that it started, also what has left its process group.

import child_process from "node:child_process";
import fs from "node:fs";
import { sleep } from "./clock.ts";
import type { ProcessId } from "./context.ts";
import { splitLines } from "./git-output.ts";
import {
  askPowerShell,
  FILE_TIME_LEEWAY,
  LINUX,
  outputOf,
  readProcFile,
  readProcStat,
  sendSignal,
} from "./processes.ts";

/** Every child gets this variable, and hands it down. Its value starts with the run's id and a dot. */
export const TAG_VARIABLE = "RALPH_PROCESS_TAG";
const TERM_GRACE_MS = 5000;

interface ProcessRow {
  pid: number;
  parent: number;
  isMember: boolean;
}

export interface Family {
  /** The child, which leads a process group. */
  leader?: number;
  /** A tag, or the start of one. */
  tag: string;
  /** Processes that were there before the child, and need not be looked at. */
  strangers?: Set<number>;
}

export function listPids(): number[] {
  return LINUX ? fs.readdirSync("/proc").map(Number).filter(Boolean) : [];
}

/** Live processes. A member is in the leader's group, or has the tag. */
function listProcesses({ leader, tag, strangers }: Family): ProcessRow[] {
  const variable = `${TAG_VARIABLE}=${tag}`;
  if (!LINUX) {
    const listing = outputOf(
      "ps",
      "-axww",
      "-E",
      "-o",
      "pid=",
      "-o",
      "ppid=",
      "-o",
      "pgid=",
      "-o",
      "state=",
      "-o",
      "command=",
    );
    return splitLines(listing).flatMap((line) => {
      const [pid, parent, group, state] = line.trim().split(/\s+/);
      const isMember = Number(group) === leader || line.includes(variable);
      return state?.startsWith("Z") ? [] : [{ pid: Number(pid), parent: Number(parent), isMember }];
    });
  }
  return listPids().flatMap((pid) => {
    const [state, parent, group] = strangers?.has(pid) ? [] : readProcStat(pid);
    if (!state) return [];
    const isMember = Number(group) === leader || readProcFile(pid, "environ").includes(variable);
    return [{ pid, parent: Number(parent), isMember }];
  });
}

/** The members, and their descendants. */
function withDescendants(rows: ProcessRow[]): number[] {
  const found = new Set(rows.filter((row) => row.isMember).map((row) => row.pid));
  for (const pid of found) for (const row of rows) if (row.parent === pid) found.add(row.pid);
  return [...found].filter((pid) => pid !== process.pid);
}

/** TERM, and KILL for what is still there five seconds later. */
export async function endFamily(family: Family): Promise<void> {
  let alive: number[] = [];
  const look = (): boolean => {
    // A descendant stays one after its parent has died.
    const rows = listProcesses(family).map((row) => ({ ...row, isMember: row.isMember || alive.includes(row.pid) }));
    alive = withDescendants(rows);
    return alive.length > 0;
  };
  const signalAll = (signal: NodeJS.Signals): void => {
    for (const pid of family.leader ? [-family.leader, ...alive] : alive) sendSignal(pid, signal);
  };

  const hasMembers = look();
  signalAll("SIGTERM");
  if (!hasMembers) return;
  const deadline = Date.now() + TERM_GRACE_MS;
  while (look() && Date.now() < deadline) await sleep(20);
  if (!alive.length) return;
  signalAll("SIGKILL");
  await sleep(100);
}

export function taskkill(pid: number): void {
  child_process.spawnSync("taskkill", ["/T", "/F", "/PID", String(pid)]);
}

/** Windows has no process groups, but a process keeps its parent's pid after that parent has gone. */
export function endWindowsFamily({ pid, started }: ProcessId): void {
  if (!/^\d+$/.test(started)) return;
  const query = `Get-CimInstance Win32_Process -Filter 'ProcessId=${pid} or ParentProcessId=${pid}'`;
  const answer = askPowerShell(`${query} | % { '{0} {1}' -f $_.ProcessId, $_.CreationDate.ToFileTimeUtc() }`);
  const rows = [...answer.matchAll(/(\d+) (\d+)/g)].map(([, id, time = ""]) => ({
    id: Number(id),
    time: BigInt(time),
  }));
  const reusedAt = rows.find(({ id, time }) => id === pid && time > BigInt(started) + FILE_TIME_LEEWAY)?.time;
  for (const { id, time } of rows) {
    if (time >= BigInt(started) - FILE_TIME_LEEWAY && (!reusedAt || time < reusedAt)) taskkill(id);
  }
}
