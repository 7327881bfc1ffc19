// Taking a story out of the backlog. This is pure.

import { unlessEmpty } from "../core/journal.ts";
import { findStory } from "../core/prd.ts";
import { storiesCovering, tidyFeature, withFeature } from "./feature.ts";
import { withRemovedId } from "./removed-ids.ts";
import type { Prd, Story } from "./types.ts";

/**
 * The requirements that go with a story. If they stayed, the acceptance would have it built again.
 * Those are the ones that no other story serves, and all that it serves if its code goes too.
 */
export function requirementsLostWith(prd: Prd, id: string, isReverted: boolean): string[] {
  return (prd.feature?.requirements ?? []).filter((_, index) => {
    const serving = storiesCovering(prd, index + 1);
    return serving.some((story) => story.id === id) && (isReverted || serving.length === 1);
  });
}

function withoutRequirements(prd: Prd, dropped: string[]): Prd {
  if (!dropped.length) return prd;
  const { requirements = [], acceptance } = prd.feature ?? {};
  const kept = requirements.filter((text) => !dropped.includes(text));
  const newPlace = (place: number): number => kept.indexOf(requirements[place - 1] ?? "") + 1;
  const verdicts = acceptance?.requirements.filter(({ text }) => !dropped.includes(text)) ?? [];
  return {
    ...prd,
    feature: tidyFeature({
      ...prd.feature,
      requirements: kept,
      acceptance: acceptance && { ...acceptance, requirements: verdicts },
    }),
    userStories: prd.userStories.map((story) =>
      story.covers ? { ...story, covers: unlessEmpty(story.covers.map(newPlace).filter(Boolean)) } : story,
    ),
  };
}

export function withoutStory(prd: Prd, id: string, { isReverted = false } = {}): Prd {
  if (!findStory(prd, id)) return prd;
  const withoutDependency = (story: Story): Story =>
    story.dependsOn?.includes(id)
      ? { ...story, dependsOn: unlessEmpty(story.dependsOn.filter((other) => other !== id)) }
      : story;
  const rest = withoutRequirements(prd, requirementsLostWith(prd, id, isReverted));
  return withRemovedId(
    { ...rest, userStories: rest.userStories.filter((story) => story.id !== id).map(withoutDependency) },
    id,
  );
}

/** The feature's later builders and its acceptance are told that this is no longer wanted. */
export function withoutRevertedStory(prd: Prd, { id, title }: Story): Prd {
  const rest = withoutStory(prd, id, { isReverted: true });
  return rest.feature
    ? withFeature(rest, { nonGoals: [`What the story "${title}" built, which the user had taken out again`] })
    : rest;
}
