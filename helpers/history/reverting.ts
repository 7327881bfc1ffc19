// The commits that hold a story's code, for taking it out again.

import type { Prd, Story } from "../backlog/types.ts";
import { refuse } from "../core/user-error.ts";
import type { GitPlace } from "../git/client.ts";
import { commitsOn } from "../git/refs.ts";
import type { Range } from "../proof/changes.ts";
import { allCommitsOfStories } from "../proof/story-commits.ts";
import { listOf } from "../text/wording.ts";
import { readHistory } from "./history.ts";

/** Newest first. A story that was opened again has several. */
export async function rangesToRevert(repo: GitPlace, tip: string, prd: Prd, story: Story): Promise<Range[]> {
  const { id } = story;
  const byHand = `Take its code out yourself, and then run: plop-ralph remove ${id}`;
  if (story.merges) refuse(`${id} is a merge. To revert that would also take the other branch's work out of this one.`);

  // Only the journal knows exactly where a driver's work on a story began.
  const last = readHistory(repo.root, prd).stories[id]?.last;
  const driversPass =
    last?.outcome === "passed" && !last.proof && last.commit ? { base: last.base, commit: last.commit } : undefined;
  const exact = driversPass && (await commitsOn(repo, tip, [driversPass.commit])).size ? [driversPass] : [];

  // Of the commits that a driver made, the older ones are of attempts that it has undone itself.
  const all = await allCommitsOfStories(repo, tip, [story]);
  const found = all.filter(({ proof }, place) => proof || (place === 0 && !exact.length && story.status === "passed"));
  const others = found.flatMap(({ squashedWith = [] }) => squashedWith);
  if (others.length) refuse(`${id} was squashed into one commit with ${listOf(others, "and", 5)}.`, byHand);

  const ranges = [...exact, ...found.flatMap(({ parent, commit }) => (parent ? { base: parent, commit } : []))];
  if (ranges.length) return ranges;
  if (story.status === "passed") refuse(`No commit on ${prd.branchName} is known to be that of ${id}.`, byHand);
  refuse(`${id} has never landed, so there is nothing to revert.`, `To drop it: plop-ralph remove ${id}`);
}
