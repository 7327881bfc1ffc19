// Knowing a process by its start time, and this process's own signals.
import child_process from "node:child_process";
import fs from "node:fs";
import type { ProcessId } from "./context.ts";
import { WINDOWS } from "./paths.ts";

export const LINUX = process.platform === "linux";
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
/** Windows counts tenths of a microsecond from the year 1601. */
const FILE_TIME_AT_1970 = 116444736000000000n;
const FILE_TIME_PER_MS = 10000n;
/** A child's start on Windows is read from the clock, since asking takes a start of PowerShell. */
export const FILE_TIME_LEEWAY = 5000n * FILE_TIME_PER_MS;

/** A signal only aborts what this gives, so the loop stops where it is safe to. */
export function listenForSignals(ignored: string[] = []): AbortSignal {
  const controller = new AbortController();
  for (const name of SIGNALS) process.on(name, () => ignored.includes(name) || controller.abort(name));
  return controller.signal;
}

export function outputOf(file: string, ...args: string[]): string {
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  return (child_process.spawnSync(file, args, { env, encoding: "utf8", maxBuffer: 2 ** 28 }).stdout ?? "").trim();
}

export function askPowerShell(command: string): string {
  return outputOf("powershell", "-NoProfile", "-Command", command);
}

/** Empty once the process has gone, or if it is another user's. */
export function readProcFile(pid: number, name: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

/** The fields of /proc/PID/stat from the state on. None if the process has ended, even if nobody has reaped it. */
export function readProcStat(pid: number): string[] {
  const stat = readProcFile(pid, "stat");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return stat && fields[0] !== "Z" ? fields : [];
}

/** Empty if the process has ended, or if the system does not answer. */
export function startTimeOf(pid: number): string {
  if (LINUX) return readProcStat(pid)[19] ?? "";
  if (WINDOWS) return askPowerShell(`(Get-Process -Id ${pid} -EA Stop).StartTime.ToFileTimeUtc()`);
  return /^[^Z]\S*\s+(.*)/.exec(outputOf("ps", "-o", "state=", "-o", "lstart=", "-p", String(pid)))?.[1] ?? "";
}

export function identifyChild(pid: number, spawnedAt: number): ProcessId {
  const started = WINDOWS ? String(FILE_TIME_AT_1970 + BigInt(spawnedAt) * FILE_TIME_PER_MS) : startTimeOf(pid);
  return { pid, started };
}

/** Tells whether there was such a process. A negative pid is a process group. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

export function livenessOf({ pid, started }: ProcessId): "alive" | "dead" | "unknown" {
  if (!Number.isInteger(pid) || pid <= 0 || !sendSignal(pid, 0)) return "dead";
  const actual = startTimeOf(pid);
  if (LINUX && !actual && readProcFile(pid, "stat")) return "dead";
  if (!actual || !started) return "unknown";
  return actual === started ? "alive" : "dead";
}
