// The drivers' own time and memory. Linux only: memory is read from /proc.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { RuntimeName } from "../helpers/runtimes/index.ts";
import type { Comparison } from "./comparison.ts";
import { gapsBetweenAgents, loopRepo, run, SCRATCH, STAMP, write } from "./workspace.ts";

const ITERATIONS = 10;
// It marks the next story by a text edit, so the same agent serves the bare loops, which have no story id to give.
const FINISH = `echo x >>work.txt; sed -i '0,/"todo"/s//"passed"/' prd.json; git add work.txt prd.json; git commit -qm Work`;
const AGENT = `${STAMP}; ${FINISH}; ${STAMP}`;
const BARE_JS = `const { spawnSync } = require("node:child_process");
for (let i = 0; i < ${ITERATIONS}; i++) {
  spawnSync("git", ["status", "--porcelain=v2", "--branch"]);
  spawnSync("bash", ["agent.sh"]);
}`;
const BARE_LOOPS: Record<RuntimeName, string> = {
  js: BARE_JS,
  ts: BARE_JS,
  py: `import subprocess
for _ in range(${ITERATIONS}):
    subprocess.run(["git", "status", "--porcelain=v2", "--branch"], capture_output=True)
    subprocess.run(["bash", "agent.sh"], capture_output=True)`,
  sh: `for ((i = 0; i < ${ITERATIONS}; i++)); do x=$(git status --porcelain=v2 --branch); bash agent.sh; done`,
};

function interpreter(runtime: RuntimeName): string {
  if (runtime !== "py") return { js: process.execPath, ts: "bun", sh: "bash" }[runtime];
  return run(SCRATCH, ["python3", "-c", "import sys; print(sys.executable)"], { env: process.env });
}

function drive(root: string, runtime: RuntimeName): void {
  run(root, [interpreter(runtime), `.ralph/ralph.${runtime}`, String(ITERATIONS)], {
    stdio: ["ignore", "ignore", "pipe"],
  });
}

function iterationTime(runtime: RuntimeName): () => number[] {
  return () => {
    drive(loopRepo({ runtime, storyCount: ITERATIONS, agent: AGENT, checks: ["true"] }), runtime);
    return gapsBetweenAgents(ITERATIONS);
  };
}

function bareTime(runtime: RuntimeName): () => number[] {
  return () => {
    const root = loopRepo({ runtime, storyCount: ITERATIONS, agent: AGENT });
    write(root, `.git/bare.${runtime}`, BARE_LOOPS[runtime]);
    run(root, [interpreter(runtime), `.git/bare.${runtime}`]);
    return gapsBetweenAgents(ITERATIONS);
  };
}

/** The peak of the driver and of the processes that it keeps beside the agent, read by the agent as it ends. */
function peakMemory(runtime: RuntimeName, megabytes: number): () => number {
  const event = JSON.stringify({
    type: "user",
    message: { content: [{ type: "tool_result", content: "x".repeat(9900) }] },
  });
  const agent = `yes '${event}' | head -c ${megabytes / 2}MB; echo; yes ${"y".repeat(99)} | head -c ${megabytes / 2}MB; sleep 1
    peak() { [ $1 = $$ ] || { grep VmHWM /proc/$1/status; for c in $(cat /proc/$1/task/*/children); do peak $c; done; }; }
    peak $(grep -o '"pid":[0-9]*' .ralph/.lock | head -1 | cut -d: -f2) | awk '{ kb += $2 } END { print kb / 1024 }' >.git/peak
    ${FINISH}`;
  return () => {
    const root = loopRepo({ runtime, storyCount: 1, agent });
    drive(root, runtime);
    run(root, ["rm", "-rf", ".ralph/runs", ".git/ralph"]);
    return Number(readFileSync(join(root, ".git/peak"), "utf8"));
  };
}

const RUNTIMES: RuntimeName[] = ["js", "ts", "py", "sh"];

export const DRIVER_COMPARISONS: Comparison[] = [
  ...RUNTIMES.map((runtime) => ({
    what: `${runtime} driver: an iteration with one instant check, against a bare loop`,
    unit: "ms",
    measure: iterationTime(runtime),
    baseline: bareTime(runtime),
  })),
  ...RUNTIMES.map((runtime) => ({
    what: `${runtime} driver: peak memory with 200 MB of agent output, against none`,
    unit: "MB",
    measure: peakMemory(runtime, 200),
    baseline: peakMemory(runtime, 0),
    rounds: 3,
  })),
];
