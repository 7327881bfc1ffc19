// The merge queue, with agents and checks that take time.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Story } from "../helpers/backlog/types.ts";
import { APPROVE, FINISH } from "./agents.ts";
import { type Comparison, milliseconds } from "./comparison.ts";
import { BIN, loopRepo, run, SCRATCH, write } from "./workspace.ts";

const [BUILD_SECONDS, CHECK_SECONDS, REVIEW_SECONDS] = [20, 5, 5];

interface Night {
  storyCount: number;
  jobs: number;
  /** What the builder does before it finishes, as a line of bash. */
  build: string;
  /** What a check does after it has been counted, as a line of sh. */
  check: string;
  reviewSeconds: number;
  adapt?(story: Story, index: number): Story;
}

const EVEN: Night = {
  storyCount: 16,
  jobs: 16,
  build: `sleep ${BUILD_SECONDS}`,
  check: `sleep ${CHECK_SECONDS}`,
  reviewSeconds: REVIEW_SECONDS,
};

function play(night: Night): { seconds: number; builds: number; checkRuns: number } {
  const agent = `[ "$RALPH_ROLE" = review ] && sleep ${night.reviewSeconds} && ${APPROVE}
    echo >>"$HOME/builds"; ${night.build}; ${FINISH}`;
  const root = loopRepo({ ...night, runtime: "js", agent, checks: ['sh "$HOME/check.sh"'] });
  write(SCRATCH, "check.sh", `echo >>"$HOME/checks"; ${night.check}`);
  for (const counter of ["builds", "checks"]) write(SCRATCH, counter, "");
  const seconds = milliseconds(() => run(root, [process.execPath, BIN, "run", "--jobs", String(night.jobs)])) / 1000;
  const count = (counter: string): number => readFileSync(join(SCRATCH, counter), "utf8").length;
  return { seconds, builds: count("builds"), checkRuns: count("checks") };
}

function oneStoryAlone(): number {
  // The first run after a change compiles the package, which would flatter the ratio.
  play({ storyCount: 1, jobs: 1, build: "true", check: "true", reviewSeconds: 0 });
  return play({ ...EVEN, storyCount: 1, jobs: 1 }).seconds;
}

/** Whether a check fails depends on the seed and on how many have started before it. */
const FLAKE = `[ $(($(printf 'seed 1, run %s' "$n" | cksum | cut -d' ' -f1) % 10)) != 0 ]`;

/** Two stories pass alone and fail together. The one that is sent back gives way. */
function withFlakesAndClash(): number {
  const clash = `case $RALPH_STORY_ID in US-005 | US-011) file=clash-$RALPH_STORY_ID; [ -e $file ] && rm $file || touch $file ;; esac`;
  const { seconds, builds } = play({
    ...EVEN,
    build: `${EVEN.build}; ${clash}`,
    check: `n=$(flock "$HOME/checks" sh -c 'echo >>"$HOME/tickets"; wc -l <"$HOME/tickets"'); ${EVEN.check}
      ${FLAKE} && { [ ! -e clash-US-005 ] || [ ! -e clash-US-011 ]; }`,
  });
  write(SCRATCH, "tickets", "");
  if (builds !== EVEN.storyCount + 1) throw new Error(`Only the clash may cost a build, but there were ${builds}.`);
  return seconds;
}

/** Each story's seconds of building, and the numbers of those that it depends on. */
const UNEVEN: [seconds: number, ...dependsOn: number[]][] = [
  [24],
  [8],
  [12],
  [32, 1],
  [8, 2],
  [16, 2, 3],
  [36, 5],
  [20, 4],
  [12, 6],
  [8, 6],
  [16, 9, 10],
  [20, 7, 8],
];

function uneven(): number {
  const idOf = (number: number): string => `US-${String(number).padStart(3, "0")}`;
  const sleeps = UNEVEN.map(([seconds], index) => `${idOf(index + 1)}) sleep ${seconds} ;;`).join(" ");
  return play({
    ...EVEN,
    storyCount: UNEVEN.length,
    build: `case $RALPH_STORY_ID in ${sleeps} esac`,
    adapt: (story, index) => ({ ...story, dependsOn: UNEVEN[index]?.slice(1).map(idOf) }),
  }).seconds;
}

/** The longest chain, where each story is built, checked, reviewed and checked as it lands, with the checks before and after the run. */
function criticalPath(): number {
  const ends: number[] = [];
  for (const [seconds, ...dependsOn] of UNEVEN) {
    const start = Math.max(0, ...dependsOn.map((number) => ends[number - 1] ?? 0));
    ends.push(start + seconds + 2 * CHECK_SECONDS + REVIEW_SECONDS);
  }
  return Math.max(...ends) + 2 * CHECK_SECONDS;
}

/** The mean over eight stories that need no experiment, without the checks before and after the run. */
function checkRuns(jobs: number): number {
  return (play({ storyCount: 8, jobs, build: "sleep 1", check: "sleep 1", reviewSeconds: 0 }).checkRuns - 2) / 8;
}

export const QUEUE_COMPARISONS: Comparison[] = [
  {
    what: "queue: 16 stories on 16 lanes, against one story alone",
    unit: "s",
    measure: () => play(EVEN).seconds,
    baseline: oneStoryAlone,
    rounds: 1,
  },
  {
    what: "queue: the same where one check in ten fails by chance and two stories clash, against one story alone",
    unit: "s",
    measure: withFlakesAndClash,
    baseline: oneStoryAlone,
    rounds: 1,
  },
  {
    what: "queue: 12 uneven stories with dependencies, against their critical path",
    unit: "s",
    measure: uneven,
    baseline: criticalPath,
    rounds: 1,
  },
  {
    what: "queue: runs of the checks for a story on 8 lanes, against one lane",
    unit: "",
    measure: () => checkRuns(8),
    baseline: () => checkRuns(1),
    rounds: 1,
  },
];
