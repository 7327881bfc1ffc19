// Putting several stories in the place of one. This is pure.

import { withFormerStories } from "../backlog/removed-ids.ts";
import type { Prd, Story } from "../backlog/types.ts";
import type { PlannedStory } from "./plan-form.ts";
import { storiesOfPlan } from "./plan-form.ts";

/** They get its place, its dependencies and its requirements. Its own checks go to the last, which waits for the others. */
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
