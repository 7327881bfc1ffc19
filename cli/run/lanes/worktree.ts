// A lane's git worktree: making it, mending it, and removing it.
import { existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Repo } from "#core/context.ts";
import { makeFolder, readText, remove } from "#core/files.ts";
import { git, inGitFolder } from "#core/git.ts";

/** The git folder that all worktrees share. */
export function commonGitFolder(repo: Repo): string {
  return inGitFolder(repo, readText(inGitFolder(repo, "commondir")).trim() || ".");
}

/** Each worktree that git has on record, by its folder, with its own git folder. */
export function registeredWorktrees(repo: Repo): Map<string, string> {
  const parent = join(commonGitFolder(repo), "worktrees");
  const gitFolders = existsSync(parent) ? readdirSync(parent).map((name) => join(parent, name)) : [];
  return new Map(gitFolders.map((own) => [resolve(own, readText(join(own, "gitdir")).trim(), ".."), own]));
}

/** `git worktree prune` would also forget the user's worktrees on a disk that is not plugged in. */
export function removeWorktree(repo: Repo, folder: string): void {
  const gitFolder = registeredWorktrees(repo).get(folder);
  remove(folder);
  if (gitFolder) remove(gitFolder);
}

/** Puts back the link to the repo, which an agent may have removed, and the files too if all are gone. */
export function mendWorktree(worktree: Repo): void {
  const link = join(worktree.root, ".git");
  const gitFolder = inGitFolder(worktree, ".");
  const target = /^gitdir: (.*)/.exec(readText(link))?.[1];
  if (target && resolve(worktree.root, target) === gitFolder) return;
  const wasWiped = !existsSync(worktree.root) || !readdirSync(worktree.root).length;
  makeFolder(worktree.root);
  remove(link);
  writeFileSync(link, `gitdir: ${gitFolder}\n`);
  if (!wasWiped) return;
  remove(join(gitFolder, "index.lock"));
  remove(join(worktree.stateFolder, "setup.json"));
  git(worktree, ["reset", "--quiet", "--hard"]);
}

/** Gives the worktree at `folder`, made if need be. Nothing here is awaited, so two are never made at once. */
export function openWorktree(repo: Repo, folder: string, env: NodeJS.ProcessEnv): Repo {
  let gitFolder = registeredWorktrees(repo).get(folder);
  if (!gitFolder || !["HEAD", "commondir"].every((name) => existsSync(join(gitFolder as string, name)))) {
    if (gitFolder) remove(gitFolder);
    // It is from an earlier clone at this path, and may hold the only copy of something.
    if (existsSync(folder)) renameSync(folder, `${folder}-orphaned-${Date.now()}`);
    const start = git(repo, ["for-each-ref", "--count=1", "--format=%(objectname)", "refs/heads"]);
    git(repo, ["worktree", "add", "--quiet", "--detach", "--no-checkout", folder, start]);
    gitFolder = registeredWorktrees(repo).get(folder) as string;
    // Git copies a sparse checkout's patterns, and the checks must see the whole commit.
    remove(join(gitFolder, "info", "sparse-checkout"));
  }
  const worktree = { root: folder, env, stateFolder: join(gitFolder, "ralph") };
  makeFolder(worktree.stateFolder);
  mendWorktree(worktree);
  return worktree;
}
