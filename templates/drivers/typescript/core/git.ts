// Asking git.

import child_process from "node:child_process";
import path from "node:path";
import type { Repo, WorkTree } from "../../../../helpers/core/context.ts";
import { makeFolder } from "../../../../helpers/core/files.ts";
import type { Change, Tree } from "../../../../helpers/core/git-output.ts";
import {
  DIFF_TREE,
  filesOf,
  GIT_SETTINGS,
  parseChanges,
  parseStatus,
  STATUS,
  splitNul,
} from "../../../../helpers/core/git-output.ts";
import { WINDOWS } from "../../../../helpers/core/paths.ts";
import { refuse } from "../../../../helpers/core/user-error.ts";
import { pointersIn } from "../../../../helpers/core/work.ts";

/** A file name need not be UTF-8. The bytes of one that is not travel as lone surrogates, and go back as they came. */
function decodeNames(bytes: Buffer): string {
  const text = bytes.toString();
  if (!text.includes("\ufffd")) return text;
  return bytes.toString("latin1").replace(/[\x80-\xff]+/g, (high) => {
    const decoded = Buffer.from(high, "latin1").toString();
    const isUtf8 = Buffer.from(decoded).toString("latin1") === high;
    return isUtf8 ? decoded : high.replace(/./gs, (c) => String.fromCharCode(0xdc00 + c.charCodeAt(0)));
  });
}

function encodeNames(text: string): Buffer {
  const pieces = text.split(/([\udc80-\udcff])/u);
  return Buffer.concat(pieces.map((piece, index) => Buffer.from(piece, index % 2 ? "latin1" : "utf8")));
}

/** Runs no hook, so nothing can hold it up. `out` lacks its last line break. */
export function tryGit(repo: WorkTree, args: string[], input = ""): { ok: boolean; out: string; error: string } {
  // In its own process group, Ctrl-C cannot stop git halfway.
  const options = { cwd: repo.root, env: repo.env, input: encodeNames(input), maxBuffer: 2 ** 30, detached: !WINDOWS };
  const { status, stdout, stderr, error } = child_process.spawnSync("git", [...GIT_SETTINGS, ...args], options);
  const out = stdout ? decodeNames(stdout).replace(/\n$/, "") : "";
  return { ok: status === 0, out, error: stderr?.toString().trim() || (error?.message ?? "") };
}

export function git(repo: WorkTree, args: string[], input = ""): string {
  const { ok, out, error } = tryGit(repo, args, input);
  return ok ? out : refuse(`git ${args.find((arg) => !arg.startsWith("-"))} failed: ${error}`);
}

export function openRepo(workTree: WorkTree): Repo {
  const { ok, out, error } = tryGit(workTree, ["rev-parse", "--show-prefix", "--git-path", "ralph"]);
  const [prefix, folder = ""] = out.split("\n");
  if (error.includes("safe.directory")) {
    const trust = `git config --global --add safe.directory "${workTree.root}"`;
    refuse("git will not use this repository, since another user owns it.", `Run the loop as that user, or: ${trust}`);
  }
  if (!ok) refuse(`This is not a git repository that git can use: ${error}`, "Install git, or run git init.");
  if (prefix) refuse(`.ralph/ is in ${prefix}, not at the top of the repository.`, "Move it and prd.json there.");
  const stateFolder = path.resolve(workTree.root, folder);
  makeFolder(stateFolder);
  return { root: workTree.root, env: workTree.env, stateFolder };
}

export function changesBetween(repo: WorkTree, older: string, newer: string): Change[] {
  return older === newer ? [] : parseChanges(git(repo, [...DIFF_TREE, older, newer]));
}

export function changedBetween(repo: WorkTree, older: string, newer: string): string[] {
  return filesOf(changesBetween(repo, older, newer));
}

export function isAncestor(repo: WorkTree, older: string, newer: string): boolean {
  return older === newer || tryGit(repo, ["merge-base", "--is-ancestor", older, newer]).ok;
}

/** The changes from `older` to `newer`, or nothing at all if `older` is not an ancestor of it. */
export function changesOnTop(repo: WorkTree, older: string, newer: string): Change[] | undefined {
  if (older === newer) return [];
  // Mostly there is one new commit, and then one call answers both questions.
  const last = tryGit(repo, [...DIFF_TREE, "--format=%P", newer]).out;
  if (last.startsWith(`${older}\0\n`)) return parseChanges(last);
  return isAncestor(repo, older, newer) ? changesBetween(repo, older, newer) : undefined;
}

/** The commit that a name stands for. Empty if there is none. */
export function resolveCommit(repo: WorkTree, name: string): string {
  return tryGit(repo, ["rev-parse", "--verify", "--quiet", `${name}^{commit}`]).out;
}

export function emptyTree(repo: WorkTree): string {
  return git(repo, ["mktree"]);
}

export function readTree(repo: WorkTree): Tree {
  return parseStatus(git(repo, STATUS));
}

/** Git commits only a pointer to a repository inside this one. Unless it is a submodule, its files are in no commit. */
export function describeNestedRepository(repo: WorkTree, changes: Change[]): string | undefined {
  const pointers = pointersIn(changes);
  if (!pointers.length) return undefined;
  const declared = tryGit(repo, ["config", "-z", "--file=.gitmodules", "--get-regexp", "^submodule\\..*\\.path$"]).out;
  const submodules = splitNul(declared).map((entry) => entry.slice(entry.indexOf("\n") + 1));
  const nested = pointers.find((file) => !submodules.includes(file));
  return nested && `${nested} was committed as a repository of its own, so its files are in no commit`;
}
