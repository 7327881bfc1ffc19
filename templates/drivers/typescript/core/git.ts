// Asking git.
import child_process from "node:child_process";
import path from "node:path";
import type { Repo, WorkTree } from "./context.ts";
import { makeFolder } from "./files.ts";
import { only, WINDOWS } from "./paths.ts";
import { refuse } from "./refusal.ts";

/** What `git status` says. */
export interface Tree {
  /** Empty when there is no commit yet. */
  head: string;
  branch: string;
  /** Uncommitted changes. A repository inside this one is listed as its folder, with a slash at the end. */
  control: string[];
  work: string[];
  /** The part of `work` that git does not track. */
  untracked: string[];
  /** Ignored files, and ignored folders with a slash at the end. */
  ignored: string[];
  /** Submodules whose only change is untracked files. */
  untidySubmodules: string[];
}

/** A path that differs between two trees, as it is in the newer one. */
export interface Change {
  file: string;
  mode: string;
  hash: string;
  /** A for added, D for deleted, and another letter for changed. */
  letter: string;
}

/** The mode of a pointer to another repository. */
export const GITLINK = "160000";
export const DIFF_TREE = ["diff-tree", "-r", "-z", "--ignore-submodules=none"];
const GIT_SETTINGS = ["-c", "core.hooksPath=/dev/null", "-c", "submodule.recurse=false"];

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

export function splitNul(text: string): string[] {
  return text.split("\0").filter(Boolean);
}

export function joinNul(files: string[]): string {
  return files.map((file) => `${file}\0`).join("");
}

export function splitLines(text: string): string[] {
  return text.split("\n").filter(Boolean);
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

/** The path of something in this work tree's own git folder, such as `index`. */
export function inGitFolder({ stateFolder }: Repo, name: string): string {
  return path.resolve(stateFolder, "..", name);
}

export function readTree(repo: WorkTree): Tree {
  const format = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"];
  const scope = ["-uall", "--ignored=matching", "--ignore-submodules=none"];
  const entries = splitNul(git(repo, ["--no-optional-locks", "status", ...format, ...scope]));
  const after = (start: RegExp): string[] =>
    entries.filter((entry) => start.test(entry)).map((entry) => entry.replace(start, ""));
  const untracked = after(/^\? /);
  const changed = [...new Set([...after(/^(1(?! \.M S\.\.U)( \S+){7}|u( \S+){9}) /), ...untracked])];
  return {
    head: after(/^# branch\.oid (?!\(initial\))/)[0] ?? "",
    branch: after(/^# branch\.head /)[0] ?? "",
    control: only("control", changed),
    work: only("work", changed),
    untracked: only("work", untracked),
    ignored: only("work", after(/^! /)),
    untidySubmodules: after(/^1 \.M S\.\.U( \S+){5} /),
  };
}

function parseChanges(raw: string): Change[] {
  const entries = raw.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)\0/g);
  return [...entries].map(([, mode = "", hash = "", letter = "", file = ""]) => ({ file, mode, hash, letter }));
}

export function changesBetween(repo: WorkTree, older: string, newer: string): Change[] {
  return older === newer ? [] : parseChanges(git(repo, [...DIFF_TREE, older, newer]));
}

export function filesOf(changes: Change[]): string[] {
  return changes.map((change) => change.file);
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
