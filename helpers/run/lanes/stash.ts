// All of a repo's worktrees share one stash. An agent's `git stash pop` can so take the user's work into its lane.

import type { WorkTree } from "../../core/context.ts";
import { splitLines } from "../../core/git-output.ts";
import { git, tryGit } from "../../git/client.ts";
import type { Lane } from "./index.ts";

export interface StashEntry {
  commit: string;
  message: string;
}

/** Newest first. A lane is on no branch, so what agents stash is told by its message. */
export async function usersStash(repo: WorkTree): Promise<StashEntry[]> {
  return splitLines(await git(repo, ["stash", "list", "--format=%H %gs"]))
    .map((line) => ({ commit: line.slice(0, line.indexOf(" ")), message: line.slice(line.indexOf(" ") + 1) }))
    .filter(({ message }) => !message.includes("(no branch)"));
}

async function isAppliedIn(lane: Lane, { commit }: StashEntry): Promise<boolean> {
  const tracked = await tryGit(lane, ["diff", "--binary", "--no-color", "--no-ext-diff", `${commit}^`, commit]);
  const untracked = await tryGit(lane, ["diff-tree", "--root", "--no-commit-id", "--binary", "-p", `${commit}^3`]);
  for (const { bytes } of [tracked, untracked])
    if (bytes.length && (await tryGit(lane, ["apply", "--reverse", "--check", "-C0"], bytes)).ok) return true;
  return false;
}

/** Puts back those of the entries from before the agent that it took. Tells whether it took any. */
export async function returnTakenStash(lane: Lane, before: StashEntry[]): Promise<boolean> {
  const left = new Set(before.length ? (await usersStash(lane)).map(({ commit }) => commit) : []);
  const gone = before.filter(({ commit }) => !left.has(commit));
  const taken: StashEntry[] = [];
  for (const entry of gone) if (await isAppliedIn(lane, entry)) taken.push(entry);
  for (const { commit, message } of taken.toReversed())
    await git(lane, ["stash", "store", "--message", message, commit]);
  for (const { commit, message } of gone.filter((entry) => !taken.includes(entry))) {
    lane.terminal.warn(
      `"${message}" left your stash while an agent ran. If that was not you, bring it back: git stash store ${commit}`,
    );
  }
  return taken.length > 0;
}
