import type { History } from "../../helpers/journal/history.ts";
import { addUp, noTotals, type Totals } from "../../helpers/journal/totals.ts";
import type { Status, Story } from "../../helpers/prd/types.ts";
import type { Pass } from "./passes.ts";

export interface StoryState {
  id: string;
  title: string;
  status: Status;
  milestone: string | null;
  /** Its dependencies that have not passed. */
  waitsOn: string[];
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

/** The stories in the order of their priority. Whatever its mark says, the story in hand is not yet proven. */
export function inLoopOrder(stories: Story[], inHand: string[]): Story[] {
  return stories
    .map((story): Story => (inHand.includes(story.id) ? { ...story, status: "in_progress" } : story))
    .sort((a, b) => a.priority - b.priority);
}

export function storyStates(
  stories: Story[],
  history: History,
  passes: Map<string, Pass>,
  retry: (id: string) => string | null,
): StoryState[] {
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
    blocked:
      status === "blocked"
        ? {
            reason: notes?.trim() || null,
            retry: retry(id),
            holdsUp: behind(id, dependents),
          }
        : null,
    proof: (status === "passed" && passes.get(id)?.proof) || null,
    flags: (status === "passed" && passes.get(id)?.flags) || null,
    totals: history.stories[id]?.totals ?? noTotals(),
  }));
}

/** Every story that waits on this one, at any remove. */
function behind(id: string, dependents: Map<string, string[]>): string[] {
  const found = new Set(dependents.get(id));
  for (const story of found) for (const dependent of dependents.get(story) ?? []) found.add(dependent);
  return [...found];
}

/** What the loop picks next, supposing that the stories in hand pass. */
export function nextOf(stories: StoryState[], inHand: string[]): StoryState | undefined {
  return (
    stories.find(({ id, status }) => status === "in_progress" && !inHand.includes(id)) ??
    stories.find(({ status, waitsOn }) => status === "todo" && waitsOn.every((id) => inHand.includes(id)))
  );
}

export function countsOf(stories: StoryState[]): Record<Status, number> {
  const counts = { passed: 0, in_progress: 0, blocked: 0, todo: 0 };
  for (const { status } of stories) counts[status]++;
  return counts;
}

/** In the order of each milestone's first story, and last the stories that have none. */
export function byMilestone<Item extends StoryState>(stories: Item[]): Map<string | null, Item[]> {
  const groups = new Map<string | null, Item[]>();
  for (const story of stories.toSorted((a, b) => Number(a.milestone === null) - Number(b.milestone === null))) {
    if (!groups.get(story.milestone)?.push(story)) groups.set(story.milestone, [story]);
  }
  return groups;
}

/** Empty when no story has a milestone. */
export function milestonesOf(stories: StoryState[]): Milestone[] {
  if (stories.every(({ milestone }) => milestone === null)) return [];
  return [...byMilestone(stories)].map(([name, members]) => ({
    name,
    counts: countsOf(members),
    totals: addUp(members.map(({ totals }) => totals)),
  }));
}
