import type { Status, Story } from "../backlog/types.ts";
import type { History } from "./history.ts";
import type { Pass } from "./passes.ts";
import { addUp, noTotals, type Totals } from "./totals.ts";

export interface StorySummary {
  id: string;
  title: string;
  status: Status;
  milestone: string | null;
  /** Its dependencies that have not passed. */
  waitsOn: string[];
  /** Why a live loop has not started it, though its dependencies have passed. */
  waitReason: string | null;
  /** `retry` is the command of the loop that ran last, be that a driver or `plop-ralph run`. */
  blocked: { reason: string | null; retry: string | null; holdsUp: string[] } | null;
  /** What was shown of a story that has passed. Null if nothing is on record. */
  proof: Pass["proof"];
  /** Findings about its tests that no reviewer justified. Null unless it has passed, and they can be known. */
  flags: Pass["flags"];
  totals: Totals;
}

export interface Milestone {
  /** Null gathers the stories that have none. */
  name: string | null;
  counts: Record<Status, number>;
  totals: Totals;
}

/** The stories in the order of their priority. Whatever its mark says, the current story is not yet proven. */
export function inLoopOrder(stories: Story[], running: string[]): Story[] {
  return stories
    .map((story): Story => (running.includes(story.id) ? { ...story, status: "in_progress" } : story))
    .sort((a, b) => a.priority - b.priority);
}

export function storySummaries(
  stories: Story[],
  history: History,
  passes: Map<string, Pass>,
  retry: (id: string) => string | null,
  waitReasons: Map<string, string>,
): StorySummary[] {
  const passed = new Set(stories.filter(({ status }) => status === "passed").map(({ id }) => id));
  const dependents = new Map(stories.map(({ id }): [string, string[]] => [id, []]));
  for (const { id, status, dependsOn = [] } of stories) {
    if (status === "todo") for (const dependency of dependsOn) dependents.get(dependency)?.push(id);
  }
  return stories.map(({ id, title, status, milestone, dependsOn = [], notes }) => ({
    id,
    title,
    status,
    milestone: milestone || null,
    waitsOn: status === "passed" ? [] : dependsOn.filter((dependency) => !passed.has(dependency)),
    waitReason: waitReasons.get(id) ?? null,
    blocked:
      status === "blocked"
        ? {
            reason: notes?.trim() || null,
            retry: retry(id),
            holdsUp: allDependents(id, dependents),
          }
        : null,
    proof: (status === "passed" && passes.get(id)?.proof) || null,
    flags: (status === "passed" && passes.get(id)?.flags) || null,
    totals: history.stories[id]?.totals ?? noTotals(),
  }));
}

/** Every story that waits on this one, directly or not. */
function allDependents(id: string, dependents: Map<string, string[]>): string[] {
  const found = new Set(dependents.get(id));
  for (const story of found) for (const dependent of dependents.get(story) ?? []) found.add(dependent);
  return [...found];
}

/** What the loop picks next, supposing that the running stories pass. */
export function nextOf(stories: StorySummary[], running: string[]): StorySummary | undefined {
  return (
    stories.find(({ id, status }) => status === "in_progress" && !running.includes(id)) ??
    stories.find(({ status, waitsOn }) => status === "todo" && waitsOn.every((id) => running.includes(id)))
  );
}

export function countsOf(stories: { status: Status }[]): Record<Status, number> {
  const counts = { passed: 0, in_progress: 0, blocked: 0, todo: 0 };
  for (const { status } of stories) counts[status]++;
  return counts;
}

/** In the order of each milestone's first story, and last the stories that have none. */
export function byMilestone<Item extends StorySummary>(stories: Item[]): Map<string | null, Item[]> {
  const groups = new Map<string | null, Item[]>();
  for (const story of stories.toSorted((a, b) => Number(a.milestone === null) - Number(b.milestone === null))) {
    const group = groups.get(story.milestone) ?? [];
    group.push(story);
    groups.set(story.milestone, group);
  }
  return groups;
}

/** Empty when no story has a milestone. */
export function milestonesOf(stories: StorySummary[]): Milestone[] {
  if (stories.every(({ milestone }) => milestone === null)) return [];
  return [...byMilestone(stories)].map(([name, members]) => ({
    name,
    counts: countsOf(members),
    totals: addUp(members.map(({ totals }) => totals)),
  }));
}
