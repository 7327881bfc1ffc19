// A pass belongs to what the story asked at the time.

import { createHash } from "node:crypto";
import type { Prd, Story } from "../backlog/types.ts";
import { splitLines } from "../core/git-output.ts";
import { PRD } from "../core/paths.ts";
import { backlogAtEach } from "../git/backlog-history.ts";
import type { GitPlace } from "../git/client.ts";
import { git } from "../git/client.ts";

/** It differs for any two stories, so a trailer that is copied from another does not fit. Order and spacing do not count. */
export function criteriaDigest({ id, acceptanceCriteria }: Pick<Story, "id" | "acceptanceCriteria">): string {
  const criteria = acceptanceCriteria.map((criterion) => criterion.trim().replace(/\s+/g, " ")).sort();
  return createHash("sha256")
    .update(JSON.stringify([id, criteria]))
    .digest("hex")
    .slice(0, 12);
}

/** For a prd.json that was never validated. */
export function storyIn(prd: Partial<Prd> | undefined, id: string): Story | undefined {
  const story = Array.isArray(prd?.userStories) ? prd.userStories.find((one) => one?.id === id) : undefined;
  return story && { ...story, notes: typeof story.notes === "string" ? story.notes : undefined };
}

/** The story at each revision that has it. */
export async function storyAtEach(place: GitPlace, id: string, revisions: string[]): Promise<Map<string, Story>> {
  const versions = new Map<string, Story>();
  for (const [revision, prd] of await backlogAtEach(place, revisions)) {
    const story = storyIn(prd, id);
    if (story) versions.set(revision, story);
  }
  return versions;
}

/** If it was open at any time since, its pass is a later one: a driver's, or the user's own word. */
export async function hasStayedPassed(place: GitPlace, id: string, since: string, tip: string): Promise<boolean> {
  const commits = splitLines(await git(place, ["rev-list", "--ancestry-path", `${since}..${tip}`, "--", PRD]));
  return [...(await storyAtEach(place, id, commits)).values()].every(({ status }) => status === "passed");
}
