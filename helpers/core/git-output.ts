// What git is asked, and how its answers are read.

import path from "node:path";
import type { Repo } from "./context.ts";
import { readText } from "./files.ts";
import { only } from "./paths.ts";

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

/** With no hook, nothing can hold git up. */
export const GIT_SETTINGS = ["-c", "core.hooksPath=/dev/null", "-c", "submodule.recurse=false"];

export function splitNul(text: string): string[] {
  return text.split("\0").filter(Boolean);
}

export function joinNul(files: string[]): string {
  return files.map((file) => `${file}\0`).join("");
}

export function splitLines(text: string): string[] {
  return text.split("\n").filter(Boolean);
}

/** The path of something in this work tree's own git folder, such as `index`. */
export function inGitFolder({ stateFolder }: Repo, name: string): string {
  return path.resolve(stateFolder, "..", name);
}

export function parseChanges(raw: string): Change[] {
  const entries = raw.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)\0/g);
  return [...entries].map(([, mode = "", hash = "", letter = "", file = ""]) => ({ file, mode, hash, letter }));
}

export function filesOf(changes: Change[]): string[] {
  return changes.map((change) => change.file);
}

export const STATUS = [
  ...["--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"],
  ...["-uall", "--ignored=matching", "--ignore-submodules=none"],
];

export function parseStatus(output: string): Tree {
  const entries = splitNul(output);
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

/** The git folder that all worktrees share. */
export function commonGitFolder(repo: Repo): string {
  return inGitFolder(repo, readText(inGitFolder(repo, "commondir")).trim() || ".");
}
