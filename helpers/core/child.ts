// Running the agent or a check: in its own process group, with a time limit, and in bounded memory.
import child_process from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { endFamily, endWindowsFamily, listPids, TAG_VARIABLE, taskkill } from "./cleanup.ts";
import { AwakeClock } from "./clock.ts";
import { at, type Context } from "./context.ts";
import { WINDOWS } from "./paths.ts";
import { identifyChild } from "./processes.ts";
import type { Launch } from "./programs.ts";

export interface ChildJob extends Launch {
  /** Added to the context's environment. */
  env?: NodeJS.ProcessEnv;
  stdinFile?: string;
  timeoutSeconds: number;
  log: string;
  onOutput(chunk: Buffer, stream: 0 | 1): void;
  /** Only an agent has this. A child that stays quiet while it holds is ended as if it had exited 0. */
  hasFinished?(): boolean;
}

export interface Exit {
  /** Left out at a timeout. */
  exitCode?: number;
  timedOut?: true;
  seconds: number;
}

const TICK_MS = 100;
const DRAIN_MS = 1000;
const GRACE_SECONDS = 60;

/** A server that the child left behind may hold the pipes open, so this waits for the exit and not for them. */
function awaitExit(context: Context, job: ChildJob, child: child_process.ChildProcess): Promise<Exit> {
  const clock = new AwakeClock();
  const grace = Number(context.env.RALPH_GRACE_SECONDS) || GRACE_SECONDS;
  let busyAt = 0;
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on("data", () => {
      busyAt = clock.seconds();
    });
  }
  return new Promise((resolve) => {
    const end = (exit: Omit<Exit, "seconds">): void => {
      clearInterval(ticker);
      resolve({ ...exit, seconds: clock.seconds() });
    };
    const ticker = setInterval(() => {
      const seconds = clock.seconds();
      if (!job.hasFinished?.()) busyAt = seconds;
      if (context.interruption.aborted) end({ exitCode: 1 });
      else if (seconds - busyAt >= grace) end({ exitCode: 0 });
      else if (seconds >= job.timeoutSeconds) end({ timedOut: true });
      else context.terminal.tick(seconds);
    }, TICK_MS).unref();
    child.on("exit", (code, signal) => end({ exitCode: signal ? 128 + os.constants.signals[signal] : (code ?? 1) }));
    child.on("error", () => end({ exitCode: 127 }));
  });
}

/** Logs the child's output and hands it on. Gives a function that takes the last of it and closes the log. */
function relayOutput(
  context: Context,
  job: ChildJob,
  child: child_process.ChildProcess,
  log: number,
): () => Promise<void> {
  const masks = [context.newMask?.(), context.newMask?.()];
  const receive = (raw: Buffer | undefined, stream: 0 | 1): void => {
    const chunk = masks[stream]?.(raw) ?? raw;
    if (!chunk?.length) return;
    try {
      fs.writeSync(log, chunk);
    } catch (error) {
      context.terminal.warn(`The log is incomplete: ${(error as Error).message}`);
    }
    job.onOutput(chunk, stream);
  };
  child.stdout?.on("data", (chunk) => receive(chunk, 0));
  child.stderr?.on("data", (chunk) => receive(chunk, 1));
  child.on("error", (error) => receive(Buffer.from(`${error.message}\n`), 1));
  const closed = new Promise((resolve) => child.on("close", resolve));
  return async () => {
    let timer: NodeJS.Timeout | undefined;
    const gaveUp = new Promise((resolve) => {
      timer = setTimeout(resolve, DRAIN_MS);
    });
    await Promise.race([closed, gaveUp]);
    clearTimeout(timer);
    child.stdout?.destroy();
    child.stderr?.destroy();
    for (const stream of [0, 1] as const) receive(undefined, stream);
    fs.closeSync(log);
  };
}

export async function runChild(context: Context, job: ChildJob): Promise<Exit> {
  const [file = job.file, ...args] = [...(context.wrapper ?? []), job.file, ...job.args];
  const tag = `${context.runId}.${Math.random().toString(36).slice(2)}.`;
  const strangers = new Set(listPids());
  const log = fs.openSync(at(context, job.log), "a");
  const stdin = job.stdinFile ? fs.openSync(at(context, job.stdinFile), "r") : "ignore";
  const spawnedAt = Date.now();
  const child = child_process.spawn(file, args, {
    cwd: context.root,
    env: { ...context.env, ...job.env, [TAG_VARIABLE]: tag },
    stdio: [stdin, "pipe", "pipe"],
    detached: !WINDOWS,
    windowsVerbatimArguments: job.verbatim,
  });
  const finishOutput = relayOutput(context, job, child, log);
  const exit = awaitExit(context, job, child);
  const id = child.pid ? identifyChild(child.pid, spawnedAt) : undefined;
  try {
    context.onChild(id);
    return await exit;
  } finally {
    if (id && !WINDOWS) await endFamily({ leader: id.pid, tag, strangers });
    // Windows may already have given an ended child's pid to another process.
    if (id && WINDOWS && child.exitCode === null) taskkill(id.pid);
    // This starts PowerShell, which is too slow for every check.
    if (id && WINDOWS && job.hasFinished) endWindowsFamily(id);
    await finishOutput();
    if (stdin !== "ignore") fs.closeSync(stdin);
    context.onChild(undefined);
  }
}
