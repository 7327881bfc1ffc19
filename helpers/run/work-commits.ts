// Making the commits that hold a story's work.

import type { Repo } from "../core/context.ts";
import type { Change } from "../core/git-output.ts";
import { filesOf } from "../core/git-output.ts";
import { fileList } from "../core/journal.ts";
import { PRD } from "../core/paths.ts";
import type { GitPlace } from "../git/client.ts";
import { authorshipOf, commitAs } from "../git/commits.ts";
import { resolveCommit } from "../git/refs.ts";
import { treeWithChanges, treeWithPartsOf } from "../git/trees.ts";
import type { Work } from "./work.ts";

/** The tree of `treeish`, with the loop's own files as they are in `base`. */
export function treeOfWork(place: GitPlace, base: string, treeish: string): Promise<string> {
  return treeWithPartsOf(place, treeish, base, [PRD, ".ralph"]);
}

/** All that `commit` changes since `base`, as one commit with its message and author. */
export async function workBetween(repo: Repo, base: string, commit: string): Promise<Work> {
  const [start, tree] = await Promise.all([resolveCommit(repo, base), treeOfWork(repo, base, commit)]);
  return { base: start, commit: await commitAs(repo, start, tree, await authorshipOf(repo, commit)) };
}

export async function withChanges(repo: Repo, work: Work, changes: Change[]): Promise<Work> {
  const [tree, authorship] = await Promise.all([
    treeWithChanges(repo, work.commit, changes),
    authorshipOf(repo, work.commit),
  ]);
  const files = fileList([...(work.files ?? []), ...filesOf(changes)]);
  return { ...work, files, commit: await commitAs(repo, work.base, tree, authorship) };
}
