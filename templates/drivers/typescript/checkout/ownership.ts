// Telling a story's commits from those that a person made, or that were merged in.

import type { Identity, WorkTree } from "../../../../helpers/core/context.ts";
import { DIFF_TREE, splitLines, splitNul } from "../../../../helpers/core/git-output.ts";
import { namesStory } from "../../../../helpers/core/work.ts";
import { git } from "../core/git.ts";

/** The time zone of the agent's commit dates, which no place has. A mark in the committer's name would be in sign-offs. */
const AGENTS_ZONE = "+0001";

/** The agent commits with this date. The author's date stays true. */
export function agentsCommitDate(): string {
  return `@${Math.floor(Date.now() / 1000)} ${AGENTS_ZONE}`;
}

/** Each commit as its hash and then these fields of git's, newest first. */
function listCommits(repo: WorkTree, fields: string[], revisions: string[]): string[][] {
  const format = `--format=${["%H", ...fields].join("%x00")}`;
  const log = git(repo, ["log", "--topo-order", "--no-show-signature", format, ...revisions, "--"]);
  return splitLines(log).map((line) => line.split("\0"));
}

/**
 * The story's commits in `from..to`, newest first. Earlier releases marked them in the committer's name. If none has a
 * mark, a wrapper may have dropped it. Then those count that were made on this branch, and whose subject names the story.
 */
export function storyCommits(repo: WorkTree, identity: Identity, id: string, from: string, to: string): string[] {
  if (from === to) return [];
  const byUser = (fields: string[], ...flags: string[]): string[][] =>
    listCommits(repo, ["%ae", ...fields], [...flags, `${from}..${to}`]).filter(
      ([, author]) => author === identity.email,
    );
  const marked = byUser(["%ci", "%cn"]).filter(
    ([, , date = "", committer = ""]) => date.endsWith(AGENTS_ZONE) || committer.endsWith(`(ralph ${id})`),
  );
  const own = marked.length
    ? marked
    : byUser(["%s"], "--first-parent").filter(([, , subject = ""]) => namesStory(subject, id));
  return own.map(([commit = ""]) => commit);
}

/** What `commits` have become in `from..to`. A rebase keeps a commit's author, its time and its subject. */
export function rebasedCommits(repo: WorkTree, commits: string[], from: string, to: string): string[] {
  if (!commits.length) return [];
  const kept = ["%ae %at %s"];
  const known = new Set(listCommits(repo, kept, ["--no-walk", "--ignore-missing", ...commits]).map(([, key]) => key));
  return listCommits(repo, kept, [`${from}..${to}`]).flatMap(([commit = "", key]) => (known.has(key) ? [commit] : []));
}

/**
 * The commit by which a person has cherry-picked the story's parked work onto the branch, unless the story has been
 * worked on since.
 */
export function pickedBackCommit(repo: WorkTree, id: string): string | undefined {
  const steps = `^chore\\(ralph\\): (record|(bring back|set aside|note where) the work of) ${id}( |$)`;
  const [[commit, subject] = []] = listCommits(repo, ["%s"], ["-1", "-E", `--grep=${steps}`, "HEAD"]);
  if (subject !== `chore(ralph): bring back the work of ${id}`) return undefined;
  const wasWorkedOn = listCommits(repo, ["%ci", "%cn", "%s"], [`${commit}..HEAD`]).some(
    ([, date = "", committer = "", later = ""]) =>
      (date.endsWith(AGENTS_ZONE) && namesStory(later, id)) || committer.endsWith(`(ralph ${id})`),
  );
  return wasWorkedOn ? undefined : commit;
}

/** The files that these commits changed. A merge counts for what neither side had. */
export function filesChangedBy(repo: WorkTree, commits: string[]): Set<string> {
  if (!commits.length) return new Set();
  const args = [...DIFF_TREE, "--stdin", "--root", "-c", "--name-only", "--no-commit-id"];
  return new Set(splitNul(git(repo, args, `${commits.join("\n")}\n`)));
}
