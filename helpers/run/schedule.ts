// Which stories start now, and why each of the others waits. This is pure.

import type { Prd, Story } from "../backlog/types.ts";
import { readyStories } from "../core/decide.ts";
import type { Ending } from "../core/ending.ts";
import { listOf } from "../text/wording.ts";
import type { StoryState } from "./story.ts";
import { newState } from "./story.ts";

/** From its second conflict, a story runs alone. */
const CONFLICTS_BEFORE_ALONE = 2;

export interface SchedulerState {
  /** The stories whose dependencies have passed and that this run is to build, in order. Running ones are among them. */
  open: Story[];
  states: ReadonlyMap<string, StoryState>;
  jobs: number;
  /** How many more builders the iteration limit allows. */
  buildsLeft: number;
  /** Why no story can start now. */
  pause?: string;
  /** Why fewer stories run at once than the user asked for. */
  slowdown?: string;
  /** Why no builder can start on this story now. */
  agentObstacle(story: Story): string | undefined;
}

export interface Start {
  story: Story;
  lane: number;
  /** The stories before it that have not ended. */
  earlier: string[];
}

export interface Schedule {
  starts: Start[];
  /** By story, in words that follow "waits: ". */
  waits: Map<string, string>;
}

export function schedule(scheduler: SchedulerState): Schedule {
  const { open, states, jobs } = scheduler;
  const lanes = new Map(
    [...states].flatMap(([id, { iteration }]) => (iteration ? [[id, iteration.lane] as const] : [])),
  );
  const runsAlone = (id: string): boolean => (states.get(id)?.past.conflicts ?? 0) >= CONFLICTS_BEFORE_ALONE;
  const needsBuilder = (id: string): boolean => (states.get(id)?.stage.name ?? "ready") === "ready";
  const earlier: string[] = [];
  let alone = [...lanes.keys()].find(runsAlone);
  let { buildsLeft } = scheduler;

  const whyItWaits = (story: Story): string | undefined => {
    const { stage, past } = states.get(story.id) ?? newState(story);
    const awaited = past.after?.filter((id) => earlier.includes(id)) ?? [];
    if (stage.name === "blocking") return "it is about to be recorded as blocked";
    if (scheduler.pause) return scheduler.pause;
    if (awaited.length) return `it failed beside ${listOf(awaited, "and", 4)}, and is tried again afterwards`;
    if (alone) return `${alone} has conflicted twice, and runs alone`;
    if (runsAlone(story.id) && lanes.size) {
      alone = story.id;
      return "it has conflicted twice, and runs alone once the lanes are empty";
    }
    if (lanes.size >= jobs)
      return scheduler.slowdown ?? (jobs === 1 ? "the one lane is busy" : `all ${jobs} lanes are busy`);
    if (!needsBuilder(story.id)) return undefined;
    return buildsLeft > 0 ? scheduler.agentObstacle(story) : "the iteration limit is reached";
  };

  const result: Schedule = { starts: [], waits: new Map() };
  for (const story of open) {
    const reason = lanes.has(story.id) ? undefined : whyItWaits(story);
    if (reason) result.waits.set(story.id, reason);
    else if (!lanes.has(story.id)) {
      const lane = firstFree([...lanes.values()]);
      result.starts.push({ story, lane, earlier: [...earlier] });
      lanes.set(story.id, lane);
      if (needsBuilder(story.id)) buildsLeft--;
      if (runsAlone(story.id)) alone = story.id;
    }
    earlier.push(story.id);
  }
  return result;
}

function firstFree(taken: number[]): number {
  let lane = 1;
  while (taken.includes(lane)) lane++;
  return lane;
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

/** Why no story at all can start, if none can. */
export function pauseOf(
  halt: Ending | undefined,
  heldBy: string | undefined,
  isCheckingTip: boolean,
): string | undefined {
  if (halt) return `the run starts nothing more. ${halt.message.replace(/:?\n.*/s, "")}`;
  if (heldBy) return `the branch is behind the remote's, and waits for ${heldBy}`;
  return isCheckingTip ? "the checks are running at the tip" : undefined;
}

/** The stories that are ready, and that this run has done with or was not asked to build. */
export function waitsOutsideRun(prd: Prd, open: Story[], notLanded: string[]): [string, string][] {
  const inRun = new Set(open);
  return readyStories(prd.userStories)
    .filter((story) => !inRun.has(story))
    .map(({ id }) => [
      id,
      notLanded.includes(id) ? "it is proven, and this run has --no-land" : "this run's --story leaves it out",
    ]);
}
