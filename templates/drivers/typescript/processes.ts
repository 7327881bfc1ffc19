// Knowing a process by its start time, ending its group, and the driver's own signals.
import child_process from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { Ending } from "./ending.ts";
import { SELF, WINDOWS } from "./paths.ts";
import type { ProcessId } from "./state.ts";

const GRACE_MS = 5000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
export const interruption: { signal?: (typeof SIGNALS)[number]; wake?: () => void } = {};

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** A signal only sets a flag, so the loop stops where it is safe to. */
export function listenForSignals(): void {
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      interruption.signal ??= signal;
      interruption.wake?.();
    });
  }
}

export function stopIfSignalled(): void {
  const { signal } = interruption;
  const next = `Nothing was lost. Carry on with: ${SELF}`;
  if (signal) throw new Ending("signal", `Stopped by ${signal}.`, next, 128 + os.constants.signals[signal]);
}

/** A pid can be reused, but not with the same start time. Empty if the process has ended. */
export function startTimeOf(pid: number): string {
  const ask = (file: string, ...args: string[]): string => {
    const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
    return (child_process.spawnSync(file, args, { env, encoding: "utf8" }).stdout ?? "").trim();
  };
  if (WINDOWS) {
    return ask("powershell", "-NoProfile", "-Command", `(Get-Process -Id ${pid} -EA Stop).StartTime.ToFileTimeUtc()`);
  }
  if (process.platform !== "linux") {
    return /^[^Z]\S*\s+(.*)/.exec(ask("ps", "-o", "state=", "-o", "lstart=", "-p", String(pid)))?.[1] ?? "";
  }
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? "" : (fields[19] ?? "");
  } catch {
    return "";
  }
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return Number.isInteger(pid) && pid > 0 && started !== "" && startTimeOf(pid) === started;
}

function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}

export async function endGroup(leader: number, windows = WINDOWS): Promise<void> {
  if (windows) return void child_process.spawnSync("taskkill", ["/T", "/F", "/PID", String(leader)]);
  if (!signalGroup(leader, "SIGTERM")) return;
  const deadline = Date.now() + GRACE_MS;
  while (signalGroup(leader, 0) && Date.now() < deadline) await sleep(20);
  if (signalGroup(leader, "SIGKILL")) await sleep(100);
}
