// Finding each story's commits on the branch. They are known by their messages, which outlast a rebase and a squash.

import type { Story } from "../backlog/types.ts";
import { splitLines, splitNul } from "../core/git-output.ts";
import { unlessEmpty } from "../core/journal.ts";
import { PRD } from "../core/paths.ts";
import { backlogAtEach, rangeOfBacklog } from "../git/backlog-history.ts";
import type { GitPlace } from "../git/client.ts";
import { tryGit } from "../git/client.ts";
import { resolveCommit } from "../git/refs.ts";
import { COMMITTER, isAgentsCommitter } from "./agents-commits.ts";
import { criteriaDigest, storyAtEach, storyIn } from "./passed-story.ts";
import type { StoryStamp } from "./trailers.ts";
import { stampsIn } from "./trailers.ts";

/** A driver's has no stamp, and stands for all the commits in a row that name the story. */
export interface StoryCommit extends Partial<StoryStamp> {
  story: string;
  commit: string;
  /** The commit before the story's work. */
  parent?: string;
  /** The other stories that were squashed into the same commit. */
  squashedWith?: string[];
}

/** A stamp that was copied from another commit fits another story. */
async function fitsStory(place: GitPlace, commit: string, stamp: StoryStamp, story: Story): Promise<boolean> {
  const fits = (version: Story | undefined): boolean =>
    Array.isArray(version?.acceptanceCriteria) && criteriaDigest(version) === stamp.criteria;
  return !stamp.criteria || fits(story) || fits((await storyAtEach(place, story.id, [commit])).get(commit));
}

function storyInSubject(subject: string): string | undefined {
  const [, atStart, atEnd] = /^\S+: (US-\d+) - |\((US-\d+)\)$/.exec(subject) ?? [];
  return atStart ?? atEnd;
}

/** The commits of these stories in the history of `revision`, newest first. */
export async function allCommitsOfStories(place: GitPlace, revision: string, stories: Story[]): Promise<StoryCommit[]> {
  const options = ["-z", "--no-show-signature", "--topo-order", "--grep=US-[0-9]", `--format=%H%n%P%n${COMMITTER}%n%B`];
  const log = await tryGit(place, ["log", ...options, ...(await rangeOfBacklog(place, revision)), "--"]);
  const wanted = new Map(stories.map((story) => [story.id, story]));
  const found: StoryCommit[] = [];
  for (const entry of splitNul(log.out)) {
    const [commit = "", parents = "", committer = "", ...message] = entry.split("\n");
    const position = { commit, parent: parents.split(" ")[0] || undefined };

    // An agent under a driver commits by itself, and may copy the trailers that it sees.
    const stamps = isAgentsCommitter(committer) ? [] : stampsIn(message.join("\n"));
    const ids = [...new Set(stamps.map(({ story }) => story))];
    for (const stamp of stamps) {
      const story = wanted.get(stamp.story);
      if (story && (await fitsStory(place, commit, stamp, story)))
        found.push({ ...position, ...stamp, squashedWith: unlessEmpty(ids.filter((id) => id !== story.id)) });
    }

    const [newer, named] = [found.at(-1), storyInSubject(message[0] ?? "")];
    if (!named || !wanted.has(named) || newer?.commit === commit) continue;
    if (newer?.story === named && !newer.proof && newer.parent === commit) newer.parent = position.parent;
    else found.push({ story: named, ...position });
  }
  return found;
}

/** The latest of each. A person's later commit that names a story does not hide the one that was proven. */
export async function commitsOfStories(
  place: GitPlace,
  revision: string,
  stories: Story[],
): Promise<Map<string, StoryCommit>> {
  const latest = new Map<string, StoryCommit>();
  for (const one of await allCommitsOfStories(place, revision, stories)) {
    const newer = latest.get(one.story);
    if (!newer || (one.proof && !newer.proof)) latest.set(one.story, one);
  }
  return latest;
}

/** For a squash whose message names no story: the commit since which prd.json has had each as passed. */
export async function commitsThatPassed(
  place: GitPlace,
  revision: string,
  ids: string[],
): Promise<Map<string, StoryCommit>> {
  if (!ids.length) return new Map();
  const range = await rangeOfBacklog(place, revision);
  const log = await tryGit(place, ["log", "--first-parent", "--no-show-signature", "--format=%H", ...range, "--", PRD]);
  const commits = splitLines(log.out);
  const backlogs = await backlogAtEach(place, commits);
  const found = new Map<string, StoryCommit>();
  for (const id of ids) {
    const open = commits.findIndex((commit) => storyIn(backlogs.get(commit), id)?.status !== "passed");
    const commit = open < 0 ? commits.at(-1) : commits[open - 1];
    if (commit) found.set(id, { story: id, commit, parent: (await resolveCommit(place, `${commit}^`)) || undefined });
  }
  return found;
}
