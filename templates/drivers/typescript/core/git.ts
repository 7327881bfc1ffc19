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
  joinNul,
  parseChanges,
  parseStatus,
  STATUS,
  splitLines,
  splitNul,
} from "../../../../helpers/core/git-output.ts";
import { WINDOWS } from "../../../../helpers/core/paths.ts";
import { refuse } from "../../../../helpers/core/user-error.ts";
import { pointersIn } from "../../../../helpers/core/work.ts";

/** An entry of `git status` for a file that has nothing staged, and the same mode. */
const EDITED_ON_DISK = /^1 \.M N\.\.\. \d+ (100\d+) \1 \w+ (\w+) (.+)$/s;

interface Answer {
  ok: boolean;
  bytes: Buffer;
  /** The same as text, without its last line break. */
  out: string;
  error: string;
}

/** Runs no hook, so nothing can hold it up. */
export function tryGit(repo: WorkTree, args: string[], input: string | Buffer = ""): Answer {
  // In its own process group, Ctrl-C cannot stop git halfway.
  const options = { cwd: repo.root, env: repo.env, input: Buffer.from(input), maxBuffer: 2 ** 30, detached: !WINDOWS };
  const { status, stdout, stderr, error } = child_process.spawnSync("git", [...GIT_SETTINGS, ...args], options);
  const bytes = stdout ?? Buffer.alloc(0);
  const out = bytes.toString().replace(/\n$/, "");
  return { ok: status === 0, bytes, out, error: stderr?.toString().trim() || (error?.message ?? "") };
}

/** For output that goes back to git, since a patch or a file's name need not be UTF-8. */
export function gitBytes(repo: WorkTree, args: string[], input: string | Buffer = ""): Buffer {
  const { ok, bytes, error } = tryGit(repo, args, input);
  return ok ? bytes : refuse(`git ${args.find((arg) => !arg.startsWith("-"))} failed: ${error}`);
}

export function git(repo: WorkTree, args: string[], input: string | Buffer = ""): string {
  return gitBytes(repo, args, input).toString().replace(/\n$/, "");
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

/** The commit that a name stands for. Empty if there is none. */
export function resolveCommit(repo: WorkTree, name: string): string {
  return tryGit(repo, ["rev-parse", "--verify", "--quiet", `${name}^{commit}`]).out;
}

export function emptyTree(repo: WorkTree): string {
  return git(repo, ["mktree"]);
}

/** The hashes of files as they are on disk. The list ends at the first that cannot be read. */
export function hashFiles(repo: WorkTree, files: string[], flags: string[] = []): string[] {
  const quoted = files.map((file) => `"${file.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`).join("");
  return quoted ? splitLines(tryGit(repo, ["hash-object", ...flags, "--stdin-paths"], quoted).out) : [];
}

/** A file with just the bytes that git holds is no change. Git calls it one if its attributes would convert them. */
export function readTree(repo: WorkTree): Tree {
  const entries = splitNul(git(repo, STATUS));
  const edits = entries.flatMap((entry) => {
    const [, , hash, file] = EDITED_ON_DISK.exec(entry) ?? [];
    return file ? [{ entry, hash, file }] : [];
  });
  const hashes = hashFiles(
    repo,
    edits.map(({ file }) => file),
    ["--no-filters"],
  );
  const unchanged = new Set(edits.filter(({ hash }, index) => hash === hashes[index]).map(({ entry }) => entry));
  return parseStatus(joinNul(entries.filter((entry) => !unchanged.has(entry))));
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
