// `plop-ralph run`: what lanes gain, what a story costs, and how often the checks are run for it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Story } from "../helpers/backlog/types.ts";
import { type Comparison, milliseconds } from "./comparison.ts";
import { BIN, gapsBetweenAgents, type LoopRepo, loopRepo, run, STAMP, write } from "./workspace.ts";

// A text edit stands in for `mark`, so that the figures are the loop's own and not the start of a driver.
const MARK = `sed -i "/\\"id\\": \\"$RALPH_STORY_ID\\"/,/status/s/\\"todo\\"/\\"passed\\"/" prd.json`;
const FINISH = `echo x >$RALPH_STORY_ID.txt; ${MARK}; git add -A; git commit -qm "feat: add ($RALPH_STORY_ID)"`;
const APPROVE = `[ "$RALPH_ROLE" = review ] && exec sed -i 's/null/true/; s/""/"Seen"/' "$RALPH_VERDICT"`;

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

const evenBacklog = (): string => repoWith({ storyCount: 16, agent: `sleep 5; ${FINISH}` });

/** Each story's seconds, and the numbers of those that it depends on. The longest chain is 1, 4, 8 and 12. */
const UNEVEN: [seconds: number, ...dependsOn: number[]][] = [
  [6],
  [2],
  [3],
  [8, 1],
  [2, 2],
  [4, 2, 3],
  [9, 5],
  [5, 4],
  [3, 6],
  [2, 6],
  [4, 9, 10],
  [5, 7, 8],
];
const CRITICAL_PATH_SECONDS = 24;

function unevenBacklog(): string {
  const idOf = (number: number): string => `US-${String(number).padStart(3, "0")}`;
  const sleeps = UNEVEN.map(([seconds], index) => `${idOf(index + 1)}) sleep ${seconds} ;;`).join(" ");
  const adapt = (story: Story, index: number): Story => ({ ...story, dependsOn: UNEVEN[index]?.slice(1).map(idOf) });
  return repoWith({ storyCount: UNEVEN.length, agent: `case $RALPH_STORY_ID in ${sleeps} esac; ${FINISH}`, adapt });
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
  const peak = `awk '/VmHWM/ { print $2 / 1024 }' /proc/$PPID/status >>"$(git rev-parse --git-common-dir)/peaks"`;
  return () => {
    const root = repoWith({ storyCount: 8, agent: `${noise}; ${peak}; ${FINISH}` });
    withRun(root, ["--jobs", "8"]);
    run(root, ["rm", "-rf", ".ralph/runs"]);
    return Math.max(...readFileSync(join(root, ".git/peaks"), "utf8").trim().split("\n").map(Number));
  };
}

/** The mean over eight stories, each with code and a test in `testFile`. The one run before any story is left out. */
function checkRuns(testFile: string, loop: (root: string) => void): () => number {
  return () => {
    const agent = `${APPROVE}; echo "test -e $RALPH_STORY_ID.txt || exit 1" >>${testFile}; ${FINISH}`;
    const check = 'echo >>"$(git rev-parse --git-common-dir)/runs"; cat tests/* | sh';
    const root = repoWith({ storyCount: 8, agent, checks: [check] });
    write(root, "tests/all.txt", "true\n");
    run(root, ["sh", "-c", "git add tests && git commit -qm Test"]);
    loop(root);
    return (readFileSync(join(root, ".git/runs"), "utf8").length - 1) / 8;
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

const NEW_FILE = "tests/$RALPH_STORY_ID.txt";

export const RUN_COMPARISONS: Comparison[] = [
  {
    what: "run: 16 stories of five seconds each on 8 lanes, against the driver",
    unit: "s",
    measure: () => withRun(evenBacklog(), ["--jobs", "8"]) / 1000,
    baseline: () => withDriver(evenBacklog(), 16) / 1000,
    rounds: 1,
  },
  {
    what: "run: 12 uneven stories with dependencies on 8 lanes, against their longest chain",
    unit: "s",
    measure: () => withRun(unevenBacklog(), ["--jobs", "8"]) / 1000,
    baseline: () => CRITICAL_PATH_SECONDS,
    rounds: 1,
  },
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
  ...(
    [
      ["a new test file, on one lane", NEW_FILE, "1"],
      ["a change to an existing test file, on one lane", "tests/all.txt", "1"],
      ["a new test file, on four lanes", NEW_FILE, "4"],
    ] as const
  ).map(([what, testFile, jobs]) => ({
    what: `proof: runs of the checks for a story with ${what}, against the driver`,
    unit: "",
    measure: checkRuns(testFile, (root) => withRun(root, ["--jobs", jobs, "--review", "always"])),
    baseline: checkRuns(testFile, (root) => withDriver(root, 8)),
    rounds: 1,
  })),
];
