// Joining the branch and its remote twin.

import { writeFileSync } from "node:fs";
import { mergeBacklogs } from "../../backlog/merge.ts";
import { parsePrd } from "../../backlog/read.ts";
import type { Prd } from "../../backlog/types.ts";
import { at } from "../../core/context.ts";
import { PRD } from "../../core/paths.ts";
import { formatPrd } from "../../core/prd.ts";
import { refuse } from "../../core/user-error.ts";
import { nameFiles } from "../../core/work.ts";
import { git, tryGit } from "../../git/client.ts";
import { makeCommit } from "../../git/commits.ts";
import { readBlob } from "../../git/objects.ts";
import { mergeBase } from "../../git/refs.ts";
import { treeOf } from "../../git/trees.ts";
import { checkOut } from "../lanes/checkout.ts";
import type { Lane } from "../lanes/index.ts";
import { unmergedFiles } from "../lanes/merge.ts";
import { bringHome } from "../lanes/transfer.ts";

async function backlogAt(lane: Lane, commit: string): Promise<Prd | undefined> {
  const bytes = await readBlob(lane, `${commit}:${PRD}`);
  return bytes && parsePrd(bytes);
}

/** Both sides have commits of their own. prd.json is merged story by story, and all else by git. Gives the tree. */
export async function mergeTips(lane: Lane, ours: string, theirs: string, name: string): Promise<string> {
  await checkOut(lane, ours);
  const merge = ["-c", "rerere.enabled=false", "merge", "--no-ff", "--no-commit", "--no-verify-signatures", theirs];
  const { ok, error } = await tryGit(lane, merge);
  const conflicts = await unmergedFiles(lane);
  const others = conflicts.filter((file) => file !== PRD);
  const refuseMerge = (why: string): never =>
    refuse(`This branch and ${name} cannot be merged: ${why}.`, `Merge them by hand: git merge ${name}`);
  if (others.length) refuseMerge(`they conflict in ${nameFiles(others)}`);
  if (!ok && !conflicts.length) refuseMerge(error);

  if (conflicts.length) {
    const commits = [ours, theirs, await mergeBase(lane, ours, theirs)];
    const [own, remote, base] = await Promise.all(commits.map((commit) => backlogAt(lane, commit)));
    if (!own || !remote) return refuseMerge(`one of them has no ${PRD}`);
    writeFileSync(at(lane, PRD), formatPrd(mergeBacklogs(base ?? own, remote, own)));
    await git(lane, ["add", PRD]);
  }
  const merged = await makeCommit(lane, ours, await git(lane, ["write-tree"]), "merge");
  await bringHome(lane, [merged], [ours, theirs]);
  return treeOf(lane, merged);
}
