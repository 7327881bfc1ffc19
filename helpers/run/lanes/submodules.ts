// Submodules in a lane. Each that the user has checked out is a private repository too, and needs no network.

import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { runQuietly } from "../../core/checks.ts";
import type { Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { readText } from "../../core/files.ts";
import type { Change } from "../../core/git-output.ts";
import { GITLINK, splitLines } from "../../core/git-output.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { openRepo, readTree } from "../../git/checkout.ts";
import { git } from "../../git/client.ts";
import { makeCommit } from "../../git/commits.ts";
import { existingCommits } from "../../git/objects.ts";
import { resolveCommit, updateRefs } from "../../git/refs.ts";
import { editTree, stageChanges, treeOnDisk } from "../../git/trees.ts";
import { removeUntracked, resetTo, trackedFiles } from "./checkout.ts";
import type { Lane } from "./index.ts";
import type { PrivateRepo } from "./repository.ts";
import { restoreRepository, submodulesOf } from "./repository.ts";
import { submodulePaths } from "./source.ts";
import { bringHome, copyCommits } from "./transfer.ts";

const DRAFT_SUBJECT = "keep what was not committed";

/** The submodules that stories have added. The user has not checked them out, and the checks need them all the same. */
function addedFile({ stateFolder }: Repo): string {
  return join(stateFolder, "added-submodules");
}

function overNetwork(lane: Lane, args: string[]): Promise<CheckResult> {
  const launch = { file: "git", args, env: { GIT_TERMINAL_PROMPT: "0" } };
  return runQuietly({ ...lane, wrapper: [] }, `git ${args.join(" ")}`, launch, lane.settings.timeoutSeconds, lane.log);
}

async function checkOutAll(lane: Lane, parent: PrivateRepo): Promise<CheckResult | undefined> {
  const submodules = submodulesOf(parent);
  const pointers = await trackedFiles(
    parent,
    submodules.map(([path]) => `:(literal)${path}`),
  );
  for (const [path, submodule] of submodules) {
    const commit = pointers.get(path);
    if (!commit) continue;
    restoreRepository(submodule);
    if (!(await existingCommits(submodule, [commit])).size) {
      const fetched = await overNetwork(lane, ["-C", submodule.root, "fetch", "--quiet", "origin", commit]);
      if (fetched.exitCode !== 0) return fetched;
    }
    await resetTo(submodule, commit);
    await removeUntracked(submodule);
    const failed = await checkOutAll(lane, submodule);
    if (failed) return failed;
  }
  return undefined;
}

/** Puts each at the commit that the lane's index names. Gives the command's result if one failed. */
export async function checkOutSubmodules(lane: Lane): Promise<CheckResult | undefined> {
  const failed = await checkOutAll(lane, lane);
  const added = splitLines(readText(addedFile(lane.home))).filter((path) => !lane.source.submodules.has(path));
  const wanted = added.length ? (await submodulePaths(lane)).filter((path) => added.includes(path)) : [];
  if (failed || !wanted.length) return failed;
  const result = await overNetwork(lane, ["submodule", "update", "--init", "--force", "--recursive", "--", ...wanted]);
  return result.exitCode === 0 ? undefined : result;
}

/** Makes uncommitted again what `keepSubmoduleWork` had to commit. */
export async function unpackSubmoduleDrafts(parent: PrivateRepo): Promise<void> {
  for (const [, submodule] of submodulesOf(parent).filter(([, { stateFolder }]) => existsSync(stateFolder))) {
    await unpackSubmoduleDrafts(submodule);
    if ((await git(submodule, ["log", "-1", "--no-show-signature", "--format=%s"])).endsWith(DRAFT_SUBJECT))
      await git(submodule, ["reset", "--quiet", "HEAD^"]);
  }
}

/** The tree of all that is on disk, in submodules too. What is new in one is kept in the user's clone of it, under a ref. */
export async function treeWithSubmoduleWork(parent: PrivateRepo, id: string): Promise<string> {
  const pointers: Change[] = [];
  for (const [path, submodule] of submodulesOf(parent).filter(([, { root }]) => existsSync(join(root, ".git")))) {
    const { head, work, untidySubmodules } = await readTree(submodule);
    if (!head || !(work.length || untidySubmodules.length)) continue;
    const draft = await makeCommit(submodule, head, await treeWithSubmoduleWork(submodule, id), DRAFT_SUBJECT);
    await keepInUsersClone(submodule, draft, id);
    pointers.push({ file: path, mode: GITLINK, hash: draft, letter: "M" });
  }
  await keepSubmoduleCommits(parent, id);
  const tree = await treeOnDisk(parent);
  return pointers.length ? editTree(parent, tree, (scratch) => stageChanges(scratch, pointers)) : tree;
}

async function keepInUsersClone(submodule: PrivateRepo, commit: string, id: string): Promise<string | undefined> {
  const { repo: theirs } = submodule.source;
  if ((await existingCommits(theirs, [commit])).size) return undefined;
  const ref = `refs/ralph/work/${id}-${commit.slice(0, 7)}`;
  await bringHome(submodule, [commit], [await resolveCommit(theirs, "HEAD")].filter(Boolean));
  await updateRefs(theirs, [[ref, commit]]);
  return ref;
}

/** Gives a sentence for each submodule whose HEAD was only in the lane. */
export async function keepSubmoduleCommits(parent: PrivateRepo, id: string): Promise<string[]> {
  const kept: string[] = [];
  for (const [path, submodule] of submodulesOf(parent).filter(([, { root }]) => existsSync(join(root, ".git")))) {
    kept.push(...(await keepSubmoduleCommits(submodule, id)));
    const head = await resolveCommit(submodule, "HEAD");
    const ref = head && (await keepInUsersClone(submodule, head, id));
    if (ref) kept.push(`${id} moves the submodule ${path}. If that commit is the agent's, push it from ${ref} there.`);
  }
  return kept;
}

/** The user has no clone of a submodule that a story adds, so an agent's work in it is kept in the repository itself. */
export async function keepAddedSubmodules(lane: Lane, paths: string[], id: string): Promise<void> {
  for (const path of paths.filter(
    (path) => !lane.source.submodules.has(path) && existsSync(at(lane, `${path}/.git`)),
  )) {
    if (!splitLines(readText(addedFile(lane.home))).includes(path)) appendFileSync(addedFile(lane.home), `${path}\n`);
    const submodule = await openRepo(at(lane, path), lane.env);
    const head = await resolveCommit(submodule, "HEAD");
    const commit = await makeCommit(submodule, head, await treeOnDisk(submodule), DRAFT_SUBJECT);
    if (!(await git(submodule, ["rev-list", "-1", commit, "--not", "--remotes"]))) continue;
    const ref = `refs/ralph/leftovers/${id}-${commit.slice(0, 7)}`;
    await copyCommits(submodule, lane.home, [commit], []);
    await updateRefs(lane.home, [[ref, commit]]);
    lane.terminal.warn(`${id} changed ${path}, a submodule that you have not checked out. That work is kept at ${ref}`);
  }
}
