// An id is never used twice in one backlog, since commits, refs and the journal go on naming it.

import type { Prd, Story } from "./types.ts";

export function withRemovedId(prd: Prd, id: string): Prd {
  const { userStories, ...rest } = prd;
  return { ...rest, removedIds: [...new Set([...(prd.removedIds ?? []), id])], userStories };
}

/** The stories, and a blank one for each id that is gone, so that new stories are numbered after all of them. */
export function withFormerStories({ userStories, removedIds = [] }: Prd, idsInHistory: string[] = []): Story[] {
  const present = new Set(userStories.map(({ id }) => id));
  const blank = { title: "", description: "", acceptanceCriteria: [], priority: 0, status: "passed" as const };
  const gone = [...new Set([...removedIds, ...idsInHistory])].filter((id) => !present.has(id));
  return [...userStories, ...gone.map((id) => ({ ...blank, id }))];
}
