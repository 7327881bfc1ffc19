// How the loop's branch stands to the one that it is to be merged into. It goes by what has been fetched.

import { isDeepStrictEqual } from "node:util";
import type { Prd } from "../backlog/types.ts";
import { splitNul } from "../core/git-output.ts";
import { backlogAtEach } from "../git/backlog-history.ts";
import { baseBranchOf } from "../git/base-branch.ts";
import type { GitPlace } from "../git/client.ts";
import { tryGit } from "../git/client.ts";
import { resolveCommit } from "../git/refs.ts";

export interface Base {
  /** As in `main` or `origin/main`. */
  name: string;
  /** How many of its commits the loop's branch lacks. */
  newCommits: number;
  /** The files in which the two conflict. Null under a git before 2.38, which cannot tell without a checkout. */
  conflicts: string[] | null;
  /** It has the finished backlog, whether by a merge, a squash or a rebase. */
  isMerged: boolean;
}

async function conflictsBetween(place: GitPlace, one: string, other: string): Promise<string[] | null> {
  const { out } = await tryGit(place, ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", one, other]);
  const [tree, ...files] = splitNul(out);
  return tree ? files : null;
}

/** Null until the loop's branch exists, and in a repo that has no other. */
export async function baseOf(place: GitPlace, prd: Prd): Promise<Base | null> {
  const [tip, base] = await Promise.all([
    resolveCommit(place, `refs/heads/${prd.branchName}`),
    baseBranchOf(place, prd),
  ]);
  if (!tip || !base) return null;
  const [count, backlogs] = await Promise.all([
    tryGit(place, ["rev-list", "--count", `${tip}..${base.commit}`, "--"]),
    backlogAtEach(place, [base.commit]),
  ]);
  const isFinished = prd.userStories.every(({ status }) => status === "passed");
  const isMerged = isFinished && isDeepStrictEqual(backlogs.get(base.commit)?.userStories, prd.userStories);
  const newCommits = Number(count.out);
  const conflicts = newCommits && !isMerged ? await conflictsBetween(place, tip, base.commit) : [];
  return { name: base.ref, newCommits, conflicts, isMerged };
}
