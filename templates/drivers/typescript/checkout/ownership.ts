// Telling a story's commits from those that a person made, or that were merged in.
import type { Identity } from "../core/commits.ts";
import type { WorkTree } from "../core/context.ts";
import { DIFF_TREE, git, splitLines, splitNul } from "../core/git.ts";

/** The agent commits under this name. The author stays the user. */
export function committerFor({ name }: Identity, id: string): string {
  return `${name} (ralph ${id})`;
}

/** The subject starts with the story's id, or ends with it in brackets. */
export function namesStory(subject: string, id: string): boolean {
  return new RegExp(`^(\\S+: )?\\[?${id}\\b|\\(${id}\\)$`).test(subject);
}

/**
 * The story's commits in `from..to`, newest first. A wrapper may drop the committer's name, so a commit also counts
 * if it was made on this branch, and its subject names the story.
 */
export function storyCommits(repo: WorkTree, identity: Identity, id: string, from: string, to: string): string[] {
  if (from === to) return [];
  const madeHere = new Set(splitLines(git(repo, ["rev-list", "--first-parent", `${from}..${to}`])));
  const log = git(repo, [
    "log",
    "--topo-order",
    "--no-show-signature",
    "--format=%H%x00%cn%x00%ae%x00%s",
    `${from}..${to}`,
    "--",
  ]);
  return splitLines(log).flatMap((line) => {
    const [commit = "", committer, author, subject = ""] = line.split("\0");
    const isMarked = committer === committerFor(identity, id) && author === identity.email;
    return isMarked || (madeHere.has(commit) && namesStory(subject, id)) ? [commit] : [];
  });
}

/** The files that these commits changed. A merge counts for what neither side had. */
export function filesChangedBy(repo: WorkTree, commits: string[]): Set<string> {
  if (!commits.length) return new Set();
  const args = [...DIFF_TREE, "--stdin", "--root", "-c", "--name-only", "--no-commit-id"];
  return new Set(splitNul(git(repo, args, `${commits.join("\n")}\n`)));
}
