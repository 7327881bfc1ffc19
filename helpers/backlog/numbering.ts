import { findStoryIds } from "./story-id.ts";
import type { Story, TypedStory } from "./types.ts";

export type Slot = Pick<Story, "id" | "priority">;

const PREFIX = "US-";

/** Ids and priorities for `count` stories at the tail of the backlog. An id is never narrower than an existing one. */
export function nextSlots(existing: readonly Slot[], count: number): Slot[] {
  let lastNumber = 0n;
  let lastPriority = 0;
  let width = 3;
  for (const { id, priority } of existing) {
    const digits = id.slice(PREFIX.length);
    if (BigInt(digits) > lastNumber) lastNumber = BigInt(digits);
    lastPriority = Math.max(lastPriority, priority);
    width = Math.max(width, digits.length);
  }
  return Array.from({ length: count }, (_, index) => ({
    id: PREFIX + String(lastNumber + BigInt(index + 1)).padStart(width, "0"),
    priority: lastPriority + index + 1,
  }));
}

/** Numbers new stories afresh after a move or a removal. Dependencies follow, and one on a removed story goes. */
export function renumber(existing: readonly Slot[], stories: readonly Story[]): Story[] {
  const slots = nextSlots(existing, stories.length);
  const newIds = new Map<string, string | undefined>(existing.map(({ id }) => [id, id]));
  for (const [index, { id }] of stories.entries()) newIds.set(id, slots[index]?.id);
  return stories.map((story, index) => {
    const { dependsOn = [], ...rest } = story;
    const kept = dependsOn.flatMap((id) => newIds.get(id) ?? []);
    return kept.length > 0 ? { ...story, ...slots[index], dependsOn: kept } : { ...rest, ...slots[index] };
  });
}

/** Makes `todo` stories at the tail of the backlog. The title stands in for what was left out. */
export function storiesAfter(existing: readonly Slot[], typed: readonly TypedStory[]): Story[] {
  const slots = nextSlots(existing, typed.length);
  const stories = typed.map(({ id, title, description, acceptanceCriteria, priority, status, ...rest }, index) => {
    const slot = slots[index] as Slot;
    return {
      id: id ?? slot.id,
      title,
      description: description || title,
      acceptanceCriteria: acceptanceCriteria?.length ? acceptanceCriteria : [title],
      priority: priority ?? slot.priority,
      status: status ?? "todo",
      ...rest,
    };
  });
  // A dependency may be typed as `3`, and may be on another of the new stories. Validation judges the whole ids.
  const all = [...existing, ...stories];
  return stories.map((story) =>
    story.dependsOn?.some((word) => !/^US-\d{3,}$/.test(word))
      ? { ...story, dependsOn: findStoryIds(story.dependsOn, all) }
      : story,
  );
}
