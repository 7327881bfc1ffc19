// A merge or a revert, and the story that finishes one where git alone could not. This is pure.

import { unlessEmpty } from "../core/journal.ts";
import { findStory, withStory } from "../core/prd.ts";
import { storiesAfter } from "./numbering.ts";
import { movedBefore } from "./order.ts";
import { withFormerStories } from "./removed-ids.ts";
import type { Prd, Story, TypedStory } from "./types.ts";

/** Merge this commit in, or take this story's commits out. */
export type MergeOrRevert = { merges: string; reverts?: undefined } | { reverts: string; merges?: undefined };

/** `name` is the branch's, or the story's id. */
export type NamedChange = MergeOrRevert & { name: string };

export function isMergeOrRevert(story: Story): story is Story & MergeOrRevert {
  return story.merges !== undefined || story.reverts !== undefined;
}

function mergeStory(name: string, merges: string, trouble: string): TypedStory {
  return {
    title: `Merge ${name}`,
    description: `Merge ${name}, at commit ${merges}, into this branch. ${trouble}`,
    acceptanceCriteria: [
      `What this branch added, and what ${name} added, both still work`,
      "Nothing of either side is dropped, and no test is weakened, unless the other side replaces it",
    ],
    merges,
  };
}

function revertStory({ id, title }: Story, trouble: string): TypedStory {
  return {
    title: `Revert ${id}`,
    description: `The user wants the code of ${id}, "${title}", taken out again. ${trouble}`,
    acceptanceCriteria: [
      `What ${id} added is gone, with its tests`,
      "What the other stories added still works, and is still tested",
    ],
    reverts: id,
  };
}

/** The story comes before all others. An open one for the same job is brought up to date instead. */
export function withStoryFor(
  prd: Prd,
  change: NamedChange,
  trouble: string,
  checks: string[],
): { prd: Prd; id: string } {
  const fields =
    change.reverts === undefined
      ? mergeStory(change.name, change.merges, trouble)
      : revertStory(findStory(prd, change.reverts) as Story, trouble);
  const typed = { ...fields, checks: unlessEmpty(checks) };
  const earlier = prd.userStories.find(
    (story) => isMergeOrRevert(story) && story.status !== "passed" && story.title === typed.title,
  );
  if (earlier) return { prd: withStory(prd, { ...earlier, ...typed, status: "todo" }), id: earlier.id };

  const [story] = storiesAfter(withFormerStories(prd), [typed]) as [Story];
  const [firstOpen] = prd.userStories
    .filter(({ status }) => status !== "passed")
    .toSorted((one, other) => one.priority - other.priority);
  const added = { ...prd, userStories: [...prd.userStories, story] };
  return { prd: firstOpen ? movedBefore(added, story.id, firstOpen.id) : added, id: story.id };
}
