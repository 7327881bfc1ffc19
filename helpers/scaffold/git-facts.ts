// What a generator knows of git. It is read once, before the first question.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Prd } from "../backlog/types.ts";
import { parseJson, readText } from "../core/files.ts";
import { PRD, PROMPT } from "../core/paths.ts";
import { currentBranch, ignoredPaths } from "../git/checkout.ts";
import { tryGit } from "../git/client.ts";
import { listRefs } from "../git/refs.ts";
import { unlistedEnvWarning } from "../git/worktree-include.ts";
import { backlogElsewhere, finishedBranchAt } from "../history/other-branch.ts";

export interface GitFacts {
  /** Nothing when HEAD is detached. */
  currentBranch?: string;
  localBranches: string[];
  /** The local branches, those of every remote, and those that the loops in other worktrees are about to create. */
  takenBranches: string[];
  /** The branches that other worktrees have checked out. */
  checkedOutElsewhere: string[];
  /** In a linked worktree: the branch that the main worktree's backlog names. */
  mainWorktreesBranch?: string;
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
  const [current, refs, worktrees, ignoredFiles, mergedBranch, elsewhere, envWarning] = await Promise.all([
    currentBranch(place),
    listRefs(place, "refs/heads", "refs/remotes"),
    readOtherWorktrees(root),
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
    takenBranches: [...names(/^refs\/(heads|remotes\/[^/]+)\//), ...worktrees.flatMap(({ planned }) => planned ?? [])],
    checkedOutElsewhere: worktrees.flatMap(({ checkedOut }) => checkedOut ?? []),
    mainWorktreesBranch: worktrees.find(({ isMain }) => isMain)?.planned,
    ignoredFiles,
    mergedBranch,
    backlogElsewhere: elsewhere,
    envWarning,
  };
}

async function readOtherWorktrees(root: string): Promise<{ isMain: boolean; checkedOut?: string; planned?: string }[]> {
  const { out } = await tryGit({ root }, ["worktree", "list", "--porcelain"]);
  return out.split("\n\n").flatMap((entry, index) => {
    const folder = /^worktree (.*)/.exec(entry)?.[1];
    if (!folder || resolve(folder) === root) return [];
    const planned = parseJson<Prd>(readText(join(folder, PRD)))?.branchName;
    const checkedOut = /^branch refs\/heads\/(.*)/m.exec(entry)?.[1];
    return { isMain: index === 0, checkedOut, planned: typeof planned === "string" ? planned : undefined };
  });
}
