import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { Lock } from "./types.ts";

export type LockState = { state: "none" | "unreadable" } | { state: "alive" | "dead" | "other-host"; lock: Lock };

/** Reads .ralph/.lock and finds out whether its owner still runs. */
export function inspectLock(root: string): LockState {
  let lock: Lock;
  try {
    lock = JSON.parse(readFileSync(join(root, ".ralph", ".lock"), "utf8"));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return { state: code === "ENOENT" || code === "ENOTDIR" ? "none" : "unreadable" };
  }
  const namesAnOwner =
    typeof lock?.host === "string" && Number.isInteger(lock.pid) && lock.pid > 0 && typeof lock.started === "string";
  if (!namesAnOwner) return { state: "unreadable" };
  if (lock.host !== hostname()) return { state: "other-host", lock };
  return { state: startTimeOf(lock.pid) === lock.started ? "alive" : "dead", lock };
}

/** The pid of an agent or check that outlived its driver. */
export function orphanOf({ agent }: Lock): number | null {
  return agent?.started && startTimeOf(agent.pid) === agent.started ? agent.pid : null;
}

/** The start time of a live process, in the form that the drivers record. */
export function startTimeOf(pid: number): string | undefined {
  if (process.platform === "linux") return startTimeFromProc(pid);
  if (process.platform === "win32") {
    const query = `(Get-Process -Id ${pid} -ErrorAction Stop).StartTime.ToFileTimeUtc()`;
    return spawnSync("powershell", ["-NoProfile", "-Command", query], { encoding: "utf8" }).stdout?.trim() || undefined;
  }
  const env = { PATH: process.env.PATH, LC_ALL: "C", TZ: "UTC" };
  const row = spawnSync("ps", ["-o", "state=", "-o", "lstart=", "-p", String(pid)], { encoding: "utf8", env }).stdout;
  return /^\s*[^Z\s]\S*\s+(.*\S)/.exec(row ?? "")?.[1];
}

function startTimeFromProc(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The command name may hold spaces, so fields are counted from its closing bracket.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? undefined : fields[19];
  } catch {
    return undefined;
  }
}
