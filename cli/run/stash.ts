// All of a repo's worktrees share one stash. An agent's `git stash pop` can so take the user's work into its lane.
import type { WorkTree } from "#core/context.ts";
import { git, splitLines, tryGit } from "#core/git.ts";
import type { Lane } from "./lanes/index.ts";

export interface StashEntry {
  commit: string;
  message: string;
}

/** Newest first. A lane is on no branch, so what agents stash is told by its message. */
export function usersStash(repo: WorkTree): StashEntry[] {
  return splitLines(git(repo, ["stash", "list", "--format=%H %gs"]))
    .map((line) => ({ commit: line.slice(0, line.indexOf(" ")), message: line.slice(line.indexOf(" ") + 1) }))
    .filter(({ message }) => !message.includes("(no branch)"));
}

function isAppliedIn(lane: Lane, { commit }: StashEntry): boolean {
  const tracked = tryGit(lane, ["diff", "--binary", "--no-color", "--no-ext-diff", `${commit}^`, commit]).out;
  const untracked = tryGit(lane, ["diff-tree", "--root", "--no-commit-id", "--binary", "-p", `${commit}^3`]).out;
  return [tracked, untracked].some(
    (patch) => patch && tryGit(lane, ["apply", "--reverse", "--check", "-C0"], `${patch}\n`).ok,
  );
}

/** Puts back those of the entries from before the agent that it took. Tells whether it took any. */
export function returnTakenStash(lane: Lane, before: StashEntry[]): boolean {
  const left = new Set(before.length ? usersStash(lane).map(({ commit }) => commit) : []);
  const gone = before.filter(({ commit }) => !left.has(commit));
  const taken = gone.filter((entry) => isAppliedIn(lane, entry));
  for (const { commit, message } of taken.toReversed()) git(lane, ["stash", "store", "--message", message, commit]);
  for (const { commit, message } of gone.filter((entry) => !taken.includes(entry))) {
    lane.terminal.warn(
      `"${message}" left your stash while an agent ran. If that was not you, bring it back: git stash store ${commit}`,
    );
  }
  return taken.length > 0;
}
