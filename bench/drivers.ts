// The drivers' own time and memory. Linux only: memory is read from /proc.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { RuntimeName } from "../helpers/runtimes.ts";
import type { Comparison } from "./comparison.ts";
import { ENV, type LoopRepo, loopRepo, run, SCRATCH, write } from "./workspace.ts";

const ITERATIONS = 10;
const STAMP = 'echo "$EPOCHREALTIME" >>.git/stamps';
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

function drive(root: string, runtime: RuntimeName, storyCount: number, env = ENV): void {
  const command = [interpreter(runtime), `.ralph/ralph.${runtime}`, String(ITERATIONS)];
  run(root, command, { env, stdio: ["ignore", "ignore", "pipe"] }, storyCount > ITERATIONS ? 1 : 0);
}

function numbersIn(root: string, file: string): number[] {
  return readFileSync(join(root, file), "utf8").trim().split("\n").map(Number);
}

/** Milliseconds from the agent's last line to its first line in the next iteration. */
function gaps(root: string): number[] {
  const stamps = numbersIn(root, ".git/stamps");
  if (stamps.length !== 2 * ITERATIONS) throw new Error(`The agent ran ${stamps.length / 2} times.`);
  return stamps.flatMap((stamp, index) => (index % 2 || !index ? [] : (stamp - (stamps[index - 1] as number)) * 1000));
}

function iterationTime(runtime: RuntimeName, options: Partial<LoopRepo> = {}): () => number[] {
  return () => {
    const repo = { runtime, storyCount: ITERATIONS, agent: AGENT, ...options };
    const root = loopRepo(repo);
    drive(root, runtime, repo.storyCount);
    return gaps(root);
  };
}

function bareTime(runtime: RuntimeName): () => number[] {
  return () => {
    const root = loopRepo({ runtime, storyCount: ITERATIONS, agent: AGENT });
    write(root, `.git/bare.${runtime}`, BARE_LOOPS[runtime]);
    run(root, [interpreter(runtime), `.git/bare.${runtime}`]);
    return gaps(root);
  };
}

/** Counted by a jq on PATH that notes each launch, from one start of the agent to the next. */
function jqLaunches(): number[] {
  const agent = `wc -l <.git/launches >>.git/counts; ${FINISH}`;
  const root = loopRepo({ runtime: "sh", storyCount: ITERATIONS, agent, checks: ["true"] });
  write(root, ".git/bin/jq.sh", `#!/bin/sh\necho >>${root}/.git/launches\nexec ${run(root, ["which", "jq"])} "$@"\n`);
  run(root, ["mv", ".git/bin/jq.sh", ".git/bin/jq"]);
  drive(root, "sh", ITERATIONS, { ...ENV, PATH: `${root}/.git/bin:${ENV.PATH}` });
  const counts = numbersIn(root, ".git/counts");
  return counts.slice(1).map((count, index) => count - (counts[index] as number));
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
    drive(root, runtime, 1);
    run(root, ["rm", "-rf", ".ralph/runs", ".git/ralph"]);
    return numbersIn(root, ".git/peak")[0] as number;
  };
}

const RUNTIMES: RuntimeName[] = ["js", "ts", "py", "sh"];

export const DRIVER_COMPARISONS: Comparison[] = [
  ...RUNTIMES.map((runtime) => ({
    what: `${runtime}: a passing iteration, against a bare loop`,
    unit: "ms",
    measure: iterationTime(runtime),
    baseline: bareTime(runtime),
    target: runtime === "sh" ? undefined : { times: 2.5 },
  })),
  ...RUNTIMES.map((runtime) => ({
    what: `${runtime}: the same with one check, \`true\`, whose time is included`,
    unit: "ms",
    measure: iterationTime(runtime, { checks: ["true"] }),
    baseline: bareTime(runtime),
  })),
  {
    what: "sh: jq launches an iteration, against 4",
    unit: "",
    measure: jqLaunches,
    baseline: () => 4,
    target: { times: 1 },
    rounds: 1,
  },
  ...RUNTIMES.map((runtime) => ({
    what: `${runtime}: an iteration at 1,000 stories and 10,000 journal lines, against 10 stories`,
    unit: "ms",
    measure: iterationTime(runtime, { storyCount: 1000, journalLines: 10_000 }),
    baseline: iterationTime(runtime),
    target: { times: 2 },
  })),
  ...RUNTIMES.map((runtime) => ({
    what: `${runtime}: peak memory with 200 MB of agent output, against none`,
    unit: "MB",
    measure: peakMemory(runtime, 200),
    baseline: peakMemory(runtime, 0),
    target: { plus: 50 },
    rounds: 3,
  })),
];
