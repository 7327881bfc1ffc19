// The stories that stand as passed, though their criteria are no longer those that were proven.

import type { Story } from "../backlog/types.ts";
import type { GitPlace } from "../git/client.ts";
import { criteriaDigest, hasStayedPassed } from "./passed-story.ts";
import { commitsOfStories } from "./story-commits.ts";

/** Only a pass whose commit records its criteria can be one, so not a driver's or an imported one. */
export async function outdatedPasses(place: GitPlace, tip: string, stories: Story[]): Promise<Story[]> {
  const passed = stories.filter(({ status }) => status === "passed");
  if (!passed.length) return [];
  const commits = await commitsOfStories(place, tip, passed);
  const outdated: Story[] = [];
  for (const story of passed) {
    const { commit, criteria } = commits.get(story.id) ?? {};
    const hasChanged = commit && criteria && criteria !== criteriaDigest(story);
    if (hasChanged && (await hasStayedPassed(place, story.id, commit, tip))) outdated.push(story);
  }
  return outdated;
}
