// Making trees without touching the user's index or files.

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { copyFile, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import type { Repo } from "../core/context.ts";
import type { Change } from "../core/git-output.ts";
import { inGitFolder, joinNul, splitLines } from "../core/git-output.ts";
import { WORK_PATHS } from "../core/paths.ts";
import type { GitPlace } from "./client.ts";
import { git, tryGit } from "./client.ts";

/** Lends the repo with an index of its own, which starts as `treeish`. Gives the tree that it ends as. */
export async function editTree(
  repo: Repo,
  treeish: string | undefined,
  edit: (scratch: Repo) => Promise<unknown>,
): Promise<string> {
  const index = join(repo.stateFolder, `index-${randomUUID()}`);
  const scratch = { root: repo.root, stateFolder: repo.stateFolder, env: { ...repo.env, GIT_INDEX_FILE: index } };
  try {
    if (treeish) await git(scratch, ["read-tree", treeish]);
    await edit(scratch);
    return await git(scratch, ["write-tree"]);
  } finally {
    await rm(index, { force: true });
  }
}

export async function stageChanges(place: GitPlace, changes: Change[]): Promise<void> {
  const entries = changes.map(({ mode, hash, file }) => `${mode} ${hash}\t${file}`);
  if (entries.length) await git(place, ["update-index", "-z", "--index-info"], joinNul(entries));
}

/** Stages files as they are on disk. */
export async function stageFiles(place: GitPlace, files: string[]): Promise<void> {
  if (files.length)
    await git(place, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], joinNul(files));
}

export async function unstageFiles(place: GitPlace, files: string[]): Promise<void> {
  if (files.length) await git(place, ["update-index", "--force-remove", "-z", "--stdin"], joinNul(files));
}

/** Makes a few files, on disk and in the index, what they are in `commit`. */
export async function restoreFiles(place: GitPlace, commit: string, files: string[]): Promise<void> {
  const paths = joinNul(files.map((file) => `:(literal)${file}`));
  if (paths) await git(place, ["restore", "-SW", "-s", commit, "--pathspec-file-nul", "--pathspec-from-file=-"], paths);
}

export function treeWithChanges(repo: Repo, treeish: string, changes: Change[]): Promise<string> {
  return editTree(repo, treeish, (scratch) => stageChanges(scratch, changes));
}

/** The tree of `commit`, which may be empty, with these files as they are on disk. */
export function treeWithFiles(repo: Repo, commit: string, files: string[]): Promise<string> {
  return editTree(repo, commit, (scratch) => stageFiles(scratch, files));
}

/** The tree of the index, with all work that git can read as it is on disk. */
export function treeOnDisk(repo: Repo): Promise<string> {
  return editTree(repo, undefined, async (scratch) => {
    const [index, copy] = [inGitFolder(repo, "index"), scratch.env.GIT_INDEX_FILE as string];
    if (existsSync(index)) {
      // The index's own time tells git which files may have changed since it looked.
      const { atime, mtime } = await stat(index);
      await copyFile(index, copy);
      await utimes(copy, atime, mtime);
    }
    await tryGit(scratch, ["add", "--all", "--ignore-errors", "--", ...WORK_PATHS]);
  });
}

/** Lines as `git ls-tree` prints them. Git quotes odd names there, so they go back as they came. */
async function topEntries(place: GitPlace, treeish: string): Promise<string[]> {
  return splitLines(await git(place, ["-c", "core.quotePath=true", "ls-tree", treeish]));
}

function nameOf(entry: string): string {
  return entry.slice(entry.indexOf("\t") + 1);
}

function makeTree(place: GitPlace, entries: string[]): Promise<string> {
  return git(place, ["mktree", "--missing"], entries.map((entry) => `${entry}\n`).join(""));
}

/** The tree of `treeish`, with these files and folders at its top as they are in `source`. */
export async function treeWithPartsOf(
  place: GitPlace,
  treeish: string,
  source: string,
  names: string[],
): Promise<string> {
  const [own, others] = await Promise.all([topEntries(place, treeish), topEntries(place, source)]);
  const isNamed = (entry: string): boolean => names.includes(nameOf(entry));
  return makeTree(place, [...own.filter((entry) => !isNamed(entry)), ...others.filter(isNamed)]);
}

/** The tree of `treeish`, with a new text for one file at its top. */
export async function treeWithText(place: GitPlace, treeish: string, name: string, text: string): Promise<string> {
  const [own, blob] = await Promise.all([topEntries(place, treeish), writeBlob(place, text)]);
  return makeTree(place, [...own.filter((entry) => nameOf(entry) !== name), `100644 blob ${blob}\t${name}`]);
}

export function writeBlob(place: GitPlace, text: string): Promise<string> {
  return git(place, ["hash-object", "-w", "--stdin"], text);
}

export function treeOf(place: GitPlace, commit: string): Promise<string> {
  return git(place, ["rev-parse", `${commit}^{tree}`]);
}

export function emptyTree(place: GitPlace): Promise<string> {
  return makeTree(place, []);
}
