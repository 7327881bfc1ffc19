// Whether a feature has been merged. A squash or a rebase leaves none of its commits in the base, but the backlog tells.

import { isDeepStrictEqual } from "node:util";
import type { Prd, Story } from "../backlog/types.ts";
import { splitLines } from "../core/git-output.ts";
import { PRD } from "../core/paths.ts";
import { backlogAtEach } from "../git/backlog-history.ts";
import { type GitPlace, tryGit } from "../git/client.ts";
import { mergeBase } from "../git/refs.ts";

/** The base has the branch's prd.json with every story that passed there, or had it before a later feature's came. */
export async function isMergedInto(place: GitPlace, branch: string, base: string): Promise<boolean> {
  const tip = `refs/heads/${branch}`;
  const [fork, changes] = await Promise.all([
    mergeBase(place, tip, base),
    tryGit(place, ["rev-list", "--full-history", base, `^${tip}`, "--", PRD]),
  ]);
  const inBase = [base, fork, ...splitLines(changes.out)].filter(Boolean);
  const backlogs = await backlogAtEach(place, [tip, ...inBase]);
  const passedAt = (revision: string): Partial<Story>[] => {
    const prd = backlogs.get(revision);
    // A story that was reopened and passed again has other notes.
    const identify = ({ id, acceptanceCriteria, notes }: Story): Partial<Story> => ({ id, acceptanceCriteria, notes });
    return prd?.branchName === branch ? passedStories(prd).map(identify) : [];
  };
  const passed = passedAt(tip);
  const hasAll = (others: Partial<Story>[]): boolean =>
    passed.every((story) => others.some((other) => isDeepStrictEqual(story, other)));
  return passed.length > 0 && inBase.map(passedAt).some(hasAll);
}

/** For a prd.json that was never validated. */
export function passedStories({ userStories }: Partial<Prd>): Story[] {
  return Array.isArray(userStories) ? userStories.filter((story) => story?.status === "passed") : [];
}
