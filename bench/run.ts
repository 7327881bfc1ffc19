// `plop-ralph run`: what the loop itself costs, in time and memory.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { FINISH } from "./agents.ts";
import { type Comparison, milliseconds } from "./comparison.ts";
import { BIN, gapsBetweenAgents, type LoopRepo, loopRepo, run, SCRATCH, STAMP, write } from "./workspace.ts";

function repoWith(options: Partial<LoopRepo> & Pick<LoopRepo, "storyCount" | "agent">): string {
  return loopRepo({ runtime: "js", checks: ["true"], ...options });
}

function withRun(root: string, args: string[], exitCode = 0): number {
  const command = [process.execPath, BIN, "run", "--review", "never", ...args];
  return milliseconds(() => run(root, command, { stdio: ["ignore", "ignore", "pipe"] }, exitCode));
}

function withDriver(root: string, iterations: number, exitCode = 0): number {
  return milliseconds(() => run(root, [process.execPath, ".ralph/ralph.js", String(iterations)], {}, exitCode));
}

function storyCost(storyCount: number, loop: (root: string, exitCode: number) => void): () => number[] {
  return () => {
    const root = repoWith({ storyCount, agent: `${STAMP}; ${FINISH}; ${STAMP}` });
    loop(root, storyCount > 10 ? 1 : 0);
    return gapsBetweenAgents(10);
  };
}

function peakMemory(megabytes: number): () => number {
  const event = JSON.stringify({
    type: "user",
    message: { content: [{ type: "tool_result", content: "x".repeat(9900) }] },
  });
  const noise = `yes '${event}' | head -c ${megabytes / 2}MB; echo; yes ${"y".repeat(99)} | head -c ${megabytes / 2}MB`;
  const peak = `awk '/VmHWM/ { print $2 / 1024 }' /proc/$PPID/status >>"$HOME/peaks"`;
  return () => {
    const root = repoWith({ storyCount: 8, agent: `${noise}; ${peak}; ${FINISH}` });
    write(SCRATCH, "peaks", "");
    withRun(root, ["--jobs", "8"]);
    run(root, ["rm", "-rf", ".ralph/runs"]);
    return Math.max(...readFileSync(join(SCRATCH, "peaks"), "utf8").trim().split("\n").map(Number));
  };
}

/** A run is started with this, and then writes down the longest time for which its event loop stood still. */
const WATCH_EVENT_LOOP = `
  import { existsSync, writeFileSync } from "node:fs";
  import { monitorEventLoopDelay } from "node:perf_hooks";
  const delays = monitorEventLoopDelay({ resolution: 5 });
  // Loading the package blocks too, but no lane has started by then.
  setInterval(() => existsSync(".ralph/.lock") && delays.enable(), 5).unref();
  process.on("exit", () => writeFileSync(".git/longest-block", String(delays.max / 1e6)));`;

function longestBlock(fileCount: number): () => number {
  return () => {
    const root = repoWith({ storyCount: 8, agent: FINISH });
    for (let file = 0; file < fileCount; file++) write(root, `src/${file % 200}/${file}.txt`, `${file}\n`);
    run(root, ["sh", "-c", "git add src && git commit -qm Files"]);
    write(root, ".git/watch.mjs", WATCH_EVENT_LOOP);
    run(root, [process.execPath, "--import=./.git/watch.mjs", BIN, "run", "--review", "never", "--jobs", "8"]);
    return Number(readFileSync(join(root, ".git/longest-block"), "utf8"));
  };
}

export const RUN_COMPARISONS: Comparison[] = [
  ...[10, 1000].map((storyCount) => ({
    what: `run: the time that a story adds, at ${storyCount} stories, against the driver`,
    unit: "ms",
    measure: storyCost(storyCount, (root, exitCode) => withRun(root, ["10"], exitCode)),
    baseline: storyCost(storyCount, (root, exitCode) => withDriver(root, 10, exitCode)),
    rounds: 3,
  })),
  {
    what: "run: the event loop's longest block, with 8 new lanes on 20,000 files, against 20 files",
    unit: "ms",
    measure: longestBlock(20_000),
    baseline: longestBlock(20),
    rounds: 1,
  },
  {
    what: "run: peak memory with 8 agents that print 100 MB each, against 10 MB each",
    unit: "MB",
    measure: peakMemory(100),
    baseline: peakMemory(10),
    rounds: 1,
  },
];
