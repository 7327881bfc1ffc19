// What an edit of the backlog means for work that was begun on a story. This is pure.

import { findStory } from "../core/prd.ts";
import type { Prd, Story } from "./types.ts";

export interface Edit {
  reason: string;
  /** The story as it is now, if it is still to be built. */
  changed?: Story;
}

export function isSettled({ status }: Story): boolean {
  return status === "passed" || status === "blocked";
}

/** A planner is asked for the dependencies, so a plan that names none has none. */
export function areDependenciesKnown({ feature, userStories }: Prd): boolean {
  return Boolean(feature?.requirements?.length) || userStories.some(({ dependsOn }) => dependsOn?.length);
}

/** Work that was proven against one version of a story is not proven against another. */
export function asksTheSame(one: Story, other: Story): boolean {
  const demands = ({ title, description, acceptanceCriteria, checks = [], dependsOn = [] }: Story): string =>
    JSON.stringify([title, description, acceptanceCriteria, checks, dependsOn]);
  return demands(one) === demands(other);
}

/** Under the same id, a story with another title and other criteria belongs to a new backlog. */
function isAnotherStory(old: Story, now: Story): boolean {
  if ([now.title, ...(now.formerTitles ?? [])].includes(old.title)) return false;
  return !old.acceptanceCriteria.some((criterion) => now.acceptanceCriteria.includes(criterion));
}

/** Nothing if the backlog still asks for the story as it was. */
export function editOf(old: Story, prd: Prd): Edit | undefined {
  const now = findStory(prd, old.id);
  if (!now || isAnotherStory(old, now)) return { reason: "it was removed from the backlog" };
  if (isSettled(now)) return { reason: `it is now ${now.status} in the backlog` };
  return asksTheSame(old, now) ? undefined : { reason: "it was changed while it was running", changed: now };
}
