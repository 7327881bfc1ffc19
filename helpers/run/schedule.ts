// Which stories start now, and why each of the others waits. This is pure.

import { isSettled } from "../backlog/edits.ts";
import type { Prd, Story } from "../backlog/types.ts";
import { readyStories } from "../core/decide.ts";
import { listOf } from "../text/wording.ts";
import type { Wait } from "./ports.ts";
import type { StoryState } from "./story.ts";
import { newState } from "./story.ts";

/** From its second conflict, a story runs alone. */
const CONFLICTS_BEFORE_ALONE = 2;

export interface SchedulerState {
  /** The stories whose dependencies have passed and that this run is to build, in order. Running ones are among them. */
  open: Story[];
  states: ReadonlyMap<string, StoryState>;
  jobs: number;
  /** Why fewer stories run at once than the user asked for. */
  slowdown?: Wait;
  /** How many more builders the iteration limit allows. */
  buildsLeft: number;
  /** What keeps this story from starting, whatever the lanes are doing. */
  obstacle(story: Story): Wait | undefined;
  builderObstacle(story: Story): Wait | undefined;
}

export interface Start {
  story: Story;
  lane: number;
  /** The stories before it that have not ended. */
  earlier: string[];
}

export interface Schedule {
  starts: Start[];
  waits: Map<string, Wait>;
}

export function schedule(scheduler: SchedulerState): Schedule {
  const { open, states, jobs } = scheduler;
  const lanes = new Map(
    [...states].flatMap(([id, { iteration }]) => (iteration ? [[id, iteration.lane] as const] : [])),
  );
  const runsAlone = (id: string): boolean => (states.get(id)?.past.conflicts ?? 0) >= CONFLICTS_BEFORE_ALONE;
  const needsBuilder = (id: string): boolean => (states.get(id)?.stage.name ?? "ready") === "ready";
  const allBusy: Wait = { limit: "jobs", reason: jobs === 1 ? "the one lane is busy" : `all ${jobs} lanes are busy` };
  const earlier: string[] = [];
  let alone = [...lanes.keys()].find(runsAlone);
  let { buildsLeft } = scheduler;

  const whyItWaits = (story: Story): Wait | undefined => {
    const { stage, past } = states.get(story.id) ?? newState(story);
    if (stage.name === "blocking") return { reason: "it is about to be recorded as blocked" };
    const obstacle = scheduler.obstacle(story);
    if (obstacle) return obstacle;
    const awaited = past.after?.filter((id) => earlier.includes(id)) ?? [];
    if (awaited.length)
      return { limit: "order", reason: `it failed beside ${listOf(awaited, "and", 4)}, and is tried again afterwards` };
    if (alone) return { limit: "order", reason: `${alone} has conflicted twice, and runs alone` };
    if (runsAlone(story.id) && lanes.size) {
      alone = story.id;
      return { limit: "order", reason: "it has conflicted twice, and runs alone once the lanes are empty" };
    }
    if (lanes.size >= jobs) return scheduler.slowdown ?? allBusy;
    if (!needsBuilder(story.id)) return undefined;
    return buildsLeft > 0 ? scheduler.builderObstacle(story) : { reason: "the iteration limit is reached" };
  };

  const result: Schedule = { starts: [], waits: new Map() };
  for (const story of keptApart(open, [...lanes.keys()], jobs)) {
    const wait = lanes.has(story.id) ? undefined : whyItWaits(story);
    if (wait) result.waits.set(story.id, wait);
    else if (!lanes.has(story.id)) {
      const lane = firstFree([...lanes.values()]);
      result.starts.push({ story, lane, earlier: [...earlier] });
      lanes.set(story.id, lane);
      if (needsBuilder(story.id)) buildsLeft--;
      if (runsAlone(story.id)) alone = story.id;
    }
    // A story that is only waiting for the user keeps no later one waiting.
    if (wait?.limit !== "user") earlier.push(story.id);
  }
  return result;
}

/** Given a choice, the free lanes go to stories that are not expected to change the files of another that runs. */
function keptApart(open: Story[], running: string[], jobs: number): Story[] {
  const chosen = open.filter(({ id }) => running.includes(id));
  const overlaps = ({ touches = [] }: Story): boolean =>
    chosen.some((other) => other.touches?.some((file) => touches.includes(file)));
  const later: Story[] = [];
  for (const story of open.filter(({ id }) => !running.includes(id))) {
    if (chosen.length >= jobs) break;
    (overlaps(story) ? later : chosen).push(story);
  }
  if (!later.length) return open;
  return [...chosen, ...open.filter((story) => !chosen.includes(story))];
}

function firstFree(taken: number[]): number {
  let lane = 1;
  while (taken.includes(lane)) lane++;
  return lane;
}

/** The stories that are ready, and that this run has done with or was not asked to build. */
export function waitsOutsideRun(prd: Prd, open: Story[], notLanded: string[]): [string, Wait][] {
  const inRun = new Set(open);
  const reasonFor = (id: string): string =>
    notLanded.includes(id) ? "it is proven, and this run has --no-land" : "this run's --story leaves it out";
  return readyStories(prd.userStories)
    .filter((story) => !inRun.has(story))
    .map(({ id }) => [id, { reason: reasonFor(id) }]);
}

/** Set when a lane is free, and all that could fill it waits for a dependency. */
export function waitForDependencies(prd: Prd, open: Story[], jobs: number): Wait | undefined {
  const left = prd.userStories.filter((story) => !isSettled(story)).length;
  return open.length < Math.min(jobs, left) ? { limit: "dependencies", reason: "" } : undefined;
}

/** The open stories in rounds: each round holds those whose dependencies are all in earlier rounds, or have passed. */
export function rounds(stories: Story[], isWanted: (story: Story) => boolean): Story[][] {
  const found: Story[][] = [];
  for (let backlog = stories; ; ) {
    const round = readyStories(backlog).filter(isWanted);
    if (!round.length) return found;
    found.push(round);
    const done = new Set(round);
    backlog = backlog.map((story) => (done.has(story) ? { ...story, status: "passed" } : story));
  }
}
