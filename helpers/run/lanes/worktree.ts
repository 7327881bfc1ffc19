// A lane's git worktree: making it, repairing it, and removing it.

import { existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Repo } from "../../core/context.ts";
import { makeFolder, readText, remove } from "../../core/files.ts";
import { inGitFolder } from "../../core/git-output.ts";
import { linkedWorktrees } from "../../git/checkout.ts";
import { git } from "../../git/client.ts";

/** `git worktree prune` would also forget the user's worktrees on a disk that is not plugged in. */
export async function removeWorktree(repo: Repo, folder: string): Promise<void> {
  const gitFolder = linkedWorktrees(repo).get(folder);
  await rm(folder, { recursive: true, force: true });
  if (gitFolder) remove(gitFolder);
}

/** Puts back the link to the repo, which an agent may have removed, and the files too if all are gone. */
export async function repairWorktree(worktree: Repo): Promise<void> {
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
  await git(worktree, ["reset", "--quiet", "--hard"]);
}

/** Gives the worktree at `folder`, made if need be. Git cannot make two at once. */
export async function openWorktree(repo: Repo, folder: string, env: NodeJS.ProcessEnv): Promise<Repo> {
  let gitFolder = linkedWorktrees(repo).get(folder);
  if (!gitFolder || !["HEAD", "commondir"].every((name) => existsSync(join(gitFolder as string, name)))) {
    if (gitFolder) remove(gitFolder);
    // It is from an earlier clone at this path, and may hold the only copy of something.
    if (existsSync(folder)) renameSync(folder, `${folder}-orphaned-${Date.now()}`);
    const start = await git(repo, ["for-each-ref", "--count=1", "--format=%(objectname)", "refs/heads"]);
    await git(repo, ["worktree", "add", "--quiet", "--detach", "--no-checkout", folder, start]);
    gitFolder = linkedWorktrees(repo).get(folder) as string;
    // Git copies a sparse checkout's patterns, and the checks must see the whole commit.
    remove(join(gitFolder, "info", "sparse-checkout"));
  }
  const worktree = { root: folder, env, stateFolder: join(gitFolder, "ralph") };
  makeFolder(worktree.stateFolder);
  await repairWorktree(worktree);
  return worktree;
}
