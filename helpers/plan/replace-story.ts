// Putting several stories in the place of one. This is pure.

import { hintsIn } from "../backlog/notes.ts";
import { withFormerStories } from "../backlog/removed-ids.ts";
import type { Prd, Story } from "../backlog/types.ts";
import { isSameText } from "./json-form.ts";
import type { PlannedStory } from "./plan-form.ts";
import { storiesOfPlan } from "./plan-form.ts";

/**
 * The stories with each of the old story's `criteria`, which their `covers` name among the form's `requirements`.
 * Of several that cover one, it goes to the last to be built, which then waits for the others.
 */
export function withCriteria(planned: PlannedStory[], criteria: string[], requirements: string[]): PlannedStory[] {
  const stories = structuredClone(planned);
  for (const criterion of criteria) {
    const isIt = (text: string): boolean => isSameText(text, criterion);
    if (stories.some(({ acceptanceCriteria }) => acceptanceCriteria.some(isIt))) continue;
    const covering = stories.filter(({ covers }) => covers.includes(requirements.findIndex(isIt) + 1));
    const last = covering.findLast((story) => !covering.some((other) => waitsFor(other, story, stories)));
    if (!last) continue;
    const others = covering.filter((story) => story !== last && !waitsFor(last, story, stories));
    last.acceptanceCriteria.push(criterion);
    last.dependsOn.push(...others.map((story) => stories.indexOf(story) + 1));
  }
  return stories;
}

function waitsFor(story: PlannedStory, other: PlannedStory, stories: PlannedStory[]): boolean {
  const places = new Set(story.dependsOn);
  for (const place of places) for (const earlier of stories[place - 1]?.dependsOn ?? []) places.add(earlier);
  return places.has(stories.indexOf(other) + 1);
}

/**
 * They get its place, its dependencies, its requirements and the user's hints.
 * Its own checks go to the last, which waits for the others.
 */
export function successorsOf(prd: Prd, old: Story, stories: PlannedStory[]): Story[] {
  const { priority, dependsOn = [], covers, milestone, model, checks, source, feedbackIds } = old;
  const planned = storiesOfPlan({ stories }, withFormerStories(prd));
  const last = planned.findLast(({ id }) => !planned.some((other) => other.dependsOn?.includes(id)));
  return planned.map((story) => {
    const hasChecks = story === last && Boolean(checks?.length);
    const siblings = hasChecks
      ? planned.filter((other) => other !== story).map(({ id }) => id)
      : (story.dependsOn ?? []);
    const all = [...dependsOn, ...siblings];
    return {
      ...story,
      priority,
      covers,
      milestone,
      model,
      dependsOn: all.length ? all : undefined,
      checks: hasChecks ? checks : undefined,
      // By these a pull request knows which issue to close, and which thread to answer.
      ...(source && { source, formerTitles: [...(old.formerTitles ?? []), old.title] }),
      feedbackIds,
      notes: hintsIn(old).join("\n") || undefined,
    };
  });
}

/** The old story stays, for `remove` to park its work. Whatever waited for it waits for all of the new ones too. */
export function withSuccessors(prd: Prd, id: string, successors: Story[]): Prd {
  const ids = successors.map((story) => story.id);
  const userStories = prd.userStories.flatMap((story) => {
    if (story.id === id) return [story, ...successors];
    return story.dependsOn?.includes(id) ? { ...story, dependsOn: [...story.dependsOn, ...ids] } : story;
  });
  return { ...prd, userStories };
}
