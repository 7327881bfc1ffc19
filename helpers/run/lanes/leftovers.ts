// What an agent left in its lane beside its work. It is kept under refs/ralph/leftovers/.

import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import fs from "fs-extra";
import { at } from "../../core/context.ts";
import type { Tree } from "../../core/git-output.ts";
import { inGitFolder, splitLines } from "../../core/git-output.ts";
import { tryGit } from "../../git/client.ts";
import { isAncestor, resolveCommit, updateRefs } from "../../git/refs.ts";
import { unstageFiles } from "../../git/trees.ts";
import type { Lane } from "./index.ts";
import { overlook } from "./repository.ts";
import { bringHome } from "./transfer.ts";

export async function keepAsLeftovers(lane: Lane, id: string, commit: string, base: string): Promise<string> {
  const ref = `refs/ralph/leftovers/${id}-${commit.slice(0, 7)}`;
  await bringHome(lane, [commit], [base]);
  await updateRefs(lane.home, [[ref, commit]]);
  return ref;
}

/** The lane's stash and branches go with its next checkout. Only the agent's own are files, since the user's are packed. */
export async function keepStashAndBranches(lane: Lane, id: string, head: string, base: string): Promise<void> {
  const heads = inGitFolder(lane, "refs/heads");
  const names = existsSync(heads) ? readdirSync(heads, { recursive: true, encoding: "utf8" }) : [];
  const branches = names.filter((name) => statSync(join(heads, name)).isFile());
  const hasStash = existsSync(inGitFolder(lane, "refs/stash"));
  const stash = hasStash ? splitLines((await tryGit(lane, ["rev-list", "-g", "refs/stash"])).out) : [];
  const found = stash.map((commit) => ["a stash", commit]);
  for (const name of branches.filter((name) => fs.readFileSync(join(heads, name), "utf8").trim() !== head))
    found.push([`the branch ${name}`, await resolveCommit(lane, `refs/heads/${name}`)]);
  for (const [what, commit] of found) {
    if (!commit || (await isAncestor(lane, commit, head))) continue;
    lane.terminal.print(
      `  The agent left ${what}, which is kept at ${await keepAsLeftovers(lane, id, commit, base)}`,
      "yellow",
    );
  }
}

/** Git would save only a pointer to a repository inside the lane. With its .git moved aside, its files are plain work. */
export async function absorbNestedRepositories(lane: Lane, tree: Tree, pointers: string[]): Promise<boolean> {
  const folders = [...tree.untracked.filter((file) => file.endsWith("/")), ...pointers.map((path) => `${path}/`)];
  for (const folder of folders) {
    const gitPath = at(lane, `${folder}.git`);
    if (!existsSync(gitPath)) continue;
    // That is a worktree which the agent made for itself.
    if (statSync(gitPath).isFile()) overlook(lane, [folder]);
    else {
      const keptAt = join(dirname(lane.root), `nested-${Date.now()}`, folder, ".git");
      await fs.move(gitPath, keptAt);
      lane.terminal.warn(
        `${folder} was a repository of its own. Its files are now plain work, and its history is in ${keptAt}`,
      );
    }
  }
  await unstageFiles(lane, pointers);
  return folders.length > 0;
}
