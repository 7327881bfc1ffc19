// Joining two versions of a backlog that grew apart: a stale editor buffer and the branch, or two machines' branches.

import { isDeepStrictEqual } from "node:util";
import { unlessEmpty } from "../core/journal.ts";
import { nextSlots } from "./numbering.ts";
import { withFormerStories } from "./removed-ids.ts";
import type { Prd, Story } from "./types.ts";

/** Each field is theirs if they changed it, and otherwise ours. */
function mergeFields<Fields extends object>(base: Fields, ours: Fields, theirs: Fields): Fields {
  const names = Object.keys({ ...theirs, ...ours }) as (keyof Fields)[];
  const entries = names.map((name) => [name, isDeepStrictEqual(base[name], theirs[name]) ? ours[name] : theirs[name]]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function mergeStory(base: Story, ours: Story, theirs: Story): Story {
  const merged = mergeFields(base, ours, theirs);
  // A pass has its commit on the branch, so nothing that the other side did meanwhile undoes it.
  return base.status !== "passed" && ours.status === "passed" ? { ...merged, status: "passed" } : merged;
}

/** Stories keep their order in `theirs`. Where both sides added a story under one id, theirs gets a new one. */
export function mergeBacklogs(base: Prd, ours: Prd, theirs: Prd): Prd {
  const byId = ({ userStories }: Prd): Map<string, Story> => new Map(userStories.map((story) => [story.id, story]));
  const [inBase, inOurs, inTheirs] = [byId(base), byId(ours), byId(theirs)];
  const stories: Story[] = [];
  const clashing: Story[] = [];
  for (const story of theirs.userStories) {
    const [old, own] = [inBase.get(story.id), inOurs.get(story.id)];
    if (old && own) stories.push(mergeStory(old, own, story));
    else if (own) {
      stories.push(own);
      if (own.title !== story.title) clashing.push(story);
    } else if (!old) stories.push(story);
  }
  stories.push(...ours.userStories.filter(({ id }) => !inBase.has(id) && !inTheirs.has(id)));
  const removedIds = unlessEmpty([...new Set([...(ours.removedIds ?? []), ...(theirs.removedIds ?? [])])]);
  const merged = { ...mergeFields(base, ours, theirs), ...(removedIds && { removedIds }) };
  const slots = nextSlots(withFormerStories({ ...merged, userStories: stories }), clashing.length);
  const renumbered = clashing.map((story, index) => ({ ...story, ...slots[index] }));
  return { ...merged, userStories: [...stories, ...renumbered] };
}
