// How the loop's branch stands to the one that it is to be merged into. It goes by what has been fetched.

import type { Prd } from "../backlog/types.ts";
import { splitNul } from "../core/git-output.ts";
import { baseBranchOf } from "../git/base-branch.ts";
import type { GitPlace } from "../git/client.ts";
import { tryGit } from "../git/client.ts";
import { resolveCommit } from "../git/refs.ts";
import { isMergedInto } from "./merged.ts";
import { finishedBranchAt } from "./other-branch.ts";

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

/** Null until the loop's branch exists or is merged, and in a repo that has no other. */
export async function baseOf(place: GitPlace, prd: Prd): Promise<Base | null> {
  const [tip, base] = await Promise.all([
    resolveCommit(place, `refs/heads/${prd.branchName}`),
    baseBranchOf(place, prd),
  ]);
  if (!base) return null;
  const isFinished = prd.userStories.every(({ status }) => status === "passed");
  if (!tip) {
    // The branch was deleted after its merge, or was never fetched.
    const isMerged = isFinished && (await finishedBranchAt(place.root, base.commit)) === prd.branchName;
    return isMerged ? { name: base.ref, newCommits: 0, conflicts: [], isMerged } : null;
  }
  const count = await tryGit(place, ["rev-list", "--count", `${tip}..${base.commit}`, "--"]);
  const isMerged = isFinished && (await isMergedInto(place, prd.branchName, base.commit));
  const newCommits = Number(count.out);
  const conflicts = newCommits && !isMerged ? await conflictsBetween(place, tip, base.commit) : [];
  return { name: base.ref, newCommits, conflicts, isMerged };
}
