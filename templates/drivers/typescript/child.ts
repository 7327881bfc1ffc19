// Running the agent or a check: in its own process group, with a time limit, and in bounded memory.
import child_process from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { writeLock } from "./lock.ts";
import { WINDOWS } from "./paths.ts";
import { endGroup, interruption, startTimeOf } from "./processes.ts";
import type { Launch } from "./programs.ts";
import { secondsSince } from "./state.ts";
import { duration, say, screen, warn } from "./terminal.ts";

export interface Job extends Launch {
  env: NodeJS.ProcessEnv;
  stdinFile?: string;
  timeoutSeconds: number;
  log: string;
  onOutput: (chunk: Buffer, stream: 0 | 1) => void;
}

export interface Exit {
  /** Left out at a timeout. */
  exitCode?: number;
  timedOut?: true;
  seconds: number;
}

const HEARTBEAT_MS = (Number(process.env.RALPH_HEARTBEAT_SECONDS) || 30) * 1000;
const DRAIN_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export async function runChild(job: Job): Promise<Exit> {
  const began = Date.now();
  const log = fs.openSync(job.log, "a");
  const stdin = job.stdinFile ? fs.openSync(job.stdinFile, "r") : "ignore";
  const options = { env: job.env, detached: !WINDOWS, windowsVerbatimArguments: job.verbatim };
  const child = child_process.spawn(job.file, job.args, { ...options, stdio: [stdin, "pipe", "pipe"] });
  const receive = (chunk: Buffer, stream: 0 | 1): void => {
    try {
      fs.writeSync(log, chunk);
    } catch (error) {
      warn(`The log is incomplete: ${(error as Error).message}`);
    }
    job.onOutput(chunk, stream);
  };
  child.stdout?.on("data", (chunk) => receive(chunk, 0));
  child.stderr?.on("data", (chunk) => receive(chunk, 1));
  const drained = new Promise((resolve) => child.on("close", resolve));

  const timers: NodeJS.Timeout[] = [];
  const after = (ms: number, act: () => void): number => timers.push(setTimeout(act, Math.min(ms, LONGEST_TIMER_MS)));
  const beat = (): void => {
    if (Date.now() - screen.lastWrite >= HEARTBEAT_MS) say(`  still running, ${duration(secondsSince(began))}`, "dim");
  };
  timers.push(setInterval(beat, 1000));
  try {
    // A server that it left behind may hold the pipes open, so this waits for the exit and not for them.
    const exit = await new Promise<Omit<Exit, "seconds">>((resolve) => {
      child.on("exit", (code, signal) =>
        resolve({ exitCode: signal ? 128 + os.constants.signals[signal] : (code ?? 1) }),
      );
      child.on("error", (error) => {
        receive(Buffer.from(`${error.message}\n`), 1);
        resolve({ exitCode: 127 });
      });
      after(job.timeoutSeconds * 1000, () => resolve({ timedOut: true }));
      interruption.wake = () => resolve({ exitCode: 1 });
      if (child.pid) writeLock({ agent: { pid: child.pid, started: startTimeOf(child.pid) } });
    });
    return { ...exit, seconds: secondsSince(began) };
  } finally {
    // Windows has no groups, and may already have given an ended child's pid to another process.
    if (child.pid && !(WINDOWS && child.exitCode !== null)) await endGroup(child.pid);
    await Promise.race([drained, new Promise<void>((resolve) => after(DRAIN_MS, resolve))]);
    for (const timer of timers) clearTimeout(timer);
    child.stdout?.destroy();
    child.stderr?.destroy();
    fs.closeSync(log);
    if (stdin !== "ignore") fs.closeSync(stdin);
    writeLock({ agent: undefined });
  }
}
