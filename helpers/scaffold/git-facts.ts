// What a generator knows of git. It is read once, before the first question.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { PRD, PROMPT } from "../core/paths.ts";
import { currentBranch, ignoredPaths } from "../git/checkout.ts";
import { listRefs } from "../git/refs.ts";
import { unlistedEnvWarning } from "../git/worktree-include.ts";
import { backlogElsewhere, finishedBranchAt } from "../history/other-branch.ts";

export interface GitFacts {
  /** Nothing when HEAD is detached. */
  currentBranch?: string;
  localBranches: string[];
  /** The local branches, and those of every remote, by the name that they would have here. */
  knownBranches: string[];
  /** The loop's files that git would leave out of a commit. */
  ignoredFiles: string[];
  /** The branch that HEAD's backlog names, if every story of that backlog has passed. */
  mergedBranch?: string;
  /** Where a missing prd.json is likely to be, as advice. */
  backlogElsewhere?: string;
  envWarning?: string;
}

export async function readGitFacts(root: string): Promise<GitFacts> {
  const place = { root };
  const [current, refs, ignoredFiles, mergedBranch, elsewhere, envWarning] = await Promise.all([
    currentBranch(place),
    listRefs(place, "refs/heads", "refs/remotes"),
    ignoredPaths(place, [PRD, PROMPT]),
    finishedBranchAt(root, "HEAD"),
    existsSync(join(root, PRD)) ? undefined : backlogElsewhere(root),
    unlistedEnvWarning(place),
  ]);
  const names = (prefix: RegExp): string[] =>
    refs.filter((ref) => prefix.test(ref)).map((ref) => ref.replace(prefix, ""));
  return {
    currentBranch: current,
    localBranches: names(/^refs\/heads\//),
    knownBranches: names(/^refs\/(heads|remotes\/[^/]+)\//),
    ignoredFiles,
    mergedBranch,
    backlogElsewhere: elsewhere,
    envWarning,
  };
}
