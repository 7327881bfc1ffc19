// The first release's lanes were linked worktrees. Their work is collected once, and they are then removed.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, rmdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Repo } from "../core/context.ts";
import { makeFolder, parseJson, readText, remove } from "../core/files.ts";
import { inGitFolder } from "../core/git-output.ts";
import { PRD } from "../core/paths.ts";
import { removeTree } from "../files/remove-tree.ts";
import { linkedWorktrees, otherWorktrees } from "../git/checkout.ts";
import { tryGit } from "../git/client.ts";

const LANE = /^((doctor|verify)-\d+-)?(build|check|review)-\d+$/;

/** Their folder was named after the work tree whose loop they served, which may have been moved since. */
export function worktreeLanes(repo: Repo): Repo[] {
  const keyOf = ({ stateFolder }: Repo): string => createHash("sha256").update(stateFolder).digest("hex").slice(0, 8);
  const othersKeys = otherWorktrees(repo).map(keyOf);
  return [...linkedWorktrees(repo)]
    .map(([root, gitFolder]) => ({ root, env: repo.env, stateFolder: join(gitFolder, "ralph") }))
    .filter(({ root, stateFolder }) => {
      const key = /-([0-9a-f]{8})$/.exec(dirname(root))?.[1];
      return key && !othersKeys.includes(key) && LANE.test(basename(root)) && existsSync(stateFolder);
    });
}

/** Makes git work there again, even if the repository was moved or the files were deleted. */
export async function reconnect(worktree: Repo): Promise<void> {
  for (const folder of [worktree.root, inGitFolder(worktree, "info")]) makeFolder(folder);
  remove(join(worktree.root, ".git"));
  writeFileSync(join(worktree.root, ".git"), `gitdir: ${inGitFolder(worktree, ".")}\n`);
  remove(inGitFolder(worktree, "index.lock"));
  // What its set-up wrote was hidden by a list of its own.
  const excludes = join(worktree.stateFolder, "exclude");
  const setting = existsSync(excludes) ? `'core.excludesFile=${excludes.replaceAll("'", "'\\''")}'` : "";
  worktree.env = {
    ...worktree.env,
    GIT_CONFIG_PARAMETERS: `${worktree.env.GIT_CONFIG_PARAMETERS ?? ""} ${setting}`.trim(),
  };
  if (!existsSync(join(worktree.root, PRD))) await tryGit(worktree, ["checkout-index", "--all", "--quiet"]);
}

/** The ignored files and folders that its set-up left. */
export function setupOutputsOf({ stateFolder }: Repo): string[] {
  return parseJson<{ outputs?: string[] }>(readText(join(stateFolder, "setup.json")))?.outputs ?? [];
}

/** `git worktree prune` would also forget the user's worktrees on a disk that is not plugged in. */
export async function removeWorktreeLane(worktree: Repo): Promise<void> {
  await removeTree(worktree.root);
  await removeTree(inGitFolder(worktree, "."));
  const parent = dirname(worktree.root);
  if (existsSync(parent) && !readdirSync(parent).length) rmdirSync(parent);
}
