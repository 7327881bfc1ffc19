// A work tree: where it is, what has changed in it, and which others share its repository.

import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Repo } from "../core/context.ts";
import { makeFolder, readText } from "../core/files.ts";
import type { Tree } from "../core/git-output.ts";
import { commonGitFolder, joinNul, parseStatus, STATUS, splitNul } from "../core/git-output.ts";
import { UserError } from "../core/user-error.ts";
import type { GitPlace } from "./client.ts";
import { git, tryGit } from "./client.ts";

/** The top level of the git work tree that holds `directory`. */
export async function findRepoRoot(directory: string): Promise<string> {
  if (!existsSync(directory) || !statSync(directory).isDirectory())
    throw new UserError(`${directory} is not a folder. Name a folder in a git repository.`);
  const { ok, out, error } = await tryGit({ root: directory }, ["rev-parse", "--show-toplevel"]);
  if (ok && out) return resolve(out);
  if (error.includes("ENOENT"))
    throw new UserError("git could not be started. Install it (https://git-scm.com) and put it on PATH.");
  if (error.includes("not a git repository"))
    throw new UserError(`${directory} is not in a git repository. Run \`git init\` there first.`);
  throw new UserError(`git finds no work tree at ${directory}: ${error.replace(/\s*\n\s*/g, " ")}`);
}

/** `root` is the top level of a work tree. */
export async function openRepo(root: string, givenEnv = process.env): Promise<Repo> {
  // A command that a git hook starts must not inherit that hook's index.
  const { GIT_DIR, GIT_INDEX_FILE, GIT_WORK_TREE, ...env } = givenEnv;
  const stateFolder = resolve(root, await git({ root, env }, ["rev-parse", "--git-path", "ralph"]));
  makeFolder(stateFolder);
  return { root, env, stateFolder };
}

export async function readTree(place: GitPlace): Promise<Tree> {
  return parseStatus(await git(place, STATUS));
}

/** Those of `paths` that git would leave out of a commit. */
export async function ignoredPaths(place: GitPlace, paths: string[]): Promise<string[]> {
  return splitNul((await tryGit(place, ["check-ignore", "-z", "--stdin"], joinNul(paths))).out);
}

/** Nothing when HEAD is detached. */
export async function currentBranch(place: GitPlace): Promise<string | undefined> {
  return (await tryGit(place, ["symbolic-ref", "--quiet", "HEAD"])).out.replace("refs/heads/", "") || undefined;
}

/** Each linked worktree that git has on record, by its folder, with its own git folder. */
export function linkedWorktrees(repo: Repo): Map<string, string> {
  const parent = join(commonGitFolder(repo), "worktrees");
  const gitFolders = existsSync(parent) ? readdirSync(parent).map((name) => join(parent, name)) : [];
  return new Map(gitFolders.map((own) => [resolve(own, readText(join(own, "gitdir")).trim(), ".."), own]));
}

/** The repository's work trees other than this one. */
export function otherWorktrees(repo: Repo): Repo[] {
  const common = commonGitFolder(repo);
  return [[dirname(common), common] as const, ...linkedWorktrees(repo)]
    .map(([root, gitFolder]) => ({ root, env: repo.env, stateFolder: join(gitFolder, "ralph") }))
    .filter(({ stateFolder }) => stateFolder !== repo.stateFolder);
}
