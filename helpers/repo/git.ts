import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../user-error.ts";

/** The top level of the git work tree that holds `directory`. */
export function findRepoRoot(directory: string): string {
  if (!isFolder(directory)) throw new UserError(`${directory} is not a folder. Name a folder in a git repository.`);
  const { status, stdout, stderr, error } = git(directory, ["rev-parse", "--show-toplevel"]);
  if (error) throw new UserError("git could not be started. Install it (https://git-scm.com) and put it on PATH.");
  const root = stdout.replace(/\r?\n$/, "");
  if (status === 0 && root) return resolve(root);
  if (stderr.includes("not a git repository")) {
    throw new UserError(`${directory} is not in a git repository. Run \`git init\` there first.`);
  }
  throw new UserError(`git finds no work tree at ${directory}: ${stderr.trim().replace(/\s*\n\s*/g, " ")}`);
}

/** Those of `paths` that git would leave out of a commit. */
export function ignoredPaths(root: string, paths: string[]): string[] {
  return linesOf(git(root, ["check-ignore", "--", ...paths]));
}

export function localBranches(root: string): string[] {
  return linesOf(git(root, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]));
}

/** The local branches, and those of every remote, by the name that they would have here. */
export function knownBranches(root: string): string[] {
  return [
    ...localBranches(root),
    ...linesOf(git(root, ["for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes"])),
  ];
}

/** Nothing when HEAD is detached. */
export function currentBranch(root: string): string | undefined {
  return linesOf(git(root, ["symbolic-ref", "--quiet", "HEAD"]))[0]?.replace("refs/heads/", "");
}

function git(cwd: string, args: string[]): SpawnSyncReturns<string> {
  return spawnSync("git", args, { cwd, encoding: "utf8", env: { ...process.env, LC_ALL: "C" } });
}

function linesOf({ stdout }: SpawnSyncReturns<string>): string[] {
  return (stdout ?? "").split("\n").filter(Boolean);
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
