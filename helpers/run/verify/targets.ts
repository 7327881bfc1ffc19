// What `verify` is asked about: a story that has passed, every such story, or any range of commits.

import { isMergeOrRevert } from "../../backlog/merge-or-revert.ts";
import { findStoryId } from "../../backlog/story-id.ts";
import type { Story } from "../../backlog/types.ts";
import type { Repo } from "../../core/context.ts";
import { splitLines } from "../../core/git-output.ts";
import { UserError } from "../../core/user-error.ts";
import { namesStory } from "../../core/work.ts";
import { git } from "../../git/client.ts";
import { mergeBase, resolveCommit } from "../../git/refs.ts";
import { readState } from "../../history/summary.ts";
import { outdatedPasses } from "../../proof/outdated-passes.ts";
import type { Acceptance } from "../../proof/review-trailers.ts";
import { commitsOfStories } from "../../proof/story-commits.ts";

export interface Target {
  /** The story's id, or the range as it was given. */
  name: string;
  /** For a range, one that stands for the stories that its commits name, or else for what their messages say. */
  story: Story;
  base: string;
  commit: string;
  /** The findings that a reviewer justified when the work landed. */
  justified: Acceptance["findings"];
  /** The story's criteria have changed since it passed. */
  isOutdated?: boolean;
}

async function storyOfRange(repo: Repo, name: string, base: string, commit: string, stories: Story[]): Promise<Story> {
  const subjects = splitLines(
    await git(repo, [
      "log",
      "--reverse",
      "--no-merges",
      "--no-show-signature",
      "--format=%s",
      `${base}..${commit}`,
      "--",
    ]),
  );
  const told = subjects.filter((subject) => !subject.startsWith("chore(ralph)"));
  const named = stories.filter(({ id }) => told.some((subject) => namesStory(subject, id)));
  if (named.length === 1) return named[0] as Story;
  const criteria = named.length
    ? named.flatMap((story) => story.acceptanceCriteria)
    : told.map((subject) => `The change does what this says: ${subject}`);
  const checks = named.flatMap((story) => story.checks ?? []);
  return {
    id: name,
    title: "These commits",
    description: "",
    acceptanceCriteria: criteria,
    checks,
    priority: 1,
    status: "passed",
  };
}

/** As in a pull request, what only BASE has is no part of the change. */
async function rangeTarget(repo: Repo, range: string, stories: Story[]): Promise<Target> {
  const [from = "", commit = ""] = await Promise.all(
    range.split(/\.{2,3}/, 2).map(async (name) => {
      const found = name.startsWith("-") ? "" : await resolveCommit(repo, name || "HEAD");
      if (!found)
        throw new UserError(`git knows no commit "${name}". A shallow clone may lack it: git fetch --unshallow`);
      return found;
    }),
  );
  const base = await mergeBase(repo, from, commit);
  if (!base || base === commit)
    throw new UserError(`${range} holds no commits to verify. Give the older one first, as in main..HEAD.`);
  const inRange = splitLines(await git(repo, ["rev-list", `${base}..${commit}`, "--"]));
  const landed = [...(await commitsOfStories(repo, commit, stories)).values()];
  const justified = landed.flatMap((one) => (inRange.includes(one.commit) && one.review?.findings) || []);
  return { name: range, story: await storyOfRange(repo, range, base, commit, stories), base, commit, justified };
}

/** `unknown` are stories that have passed with no commit on record, such as imported ones. `tip` is where the backlog was read. */
export async function findTargets(
  repo: Repo,
  word: string | undefined,
): Promise<{ targets: Target[]; unknown: string[]; tip: string }> {
  const { prd, passes, revision } = await readState(repo.root);
  const tip = await resolveCommit(repo, revision);
  if (word?.includes("..")) return { targets: [await rangeTarget(repo, word, prd.userStories)], unknown: [], tip };
  const id = word === undefined ? undefined : findStoryId(word, prd.userStories);
  // The commit of a merge or a revert holds little that its agent wrote, so experiments on it would show nothing.
  const isWanted = (story: Story): boolean => (id ? story.id === id : !isMergeOrRevert(story));
  const stories = prd.userStories.filter((story) => story.status === "passed" && isWanted(story));
  if (!stories.length)
    throw new UserError(
      `${id ? `${id} has not` : "No story has"} passed. To verify other work, give its range: plop-ralph verify BASE..HEAD`,
    );

  const outdated = await outdatedPasses(repo, tip, stories);
  const targets = stories.flatMap((story): Target[] => {
    const { base, commit, review } = passes.get(story.id) ?? {};
    if (!base || !commit) return [];
    const justified = review?.findings.filter((finding) => finding.justified) ?? [];
    return [{ name: story.id, story, base, commit, justified, isOutdated: outdated.includes(story) }];
  });
  if (!targets.length)
    throw new UserError(
      `No commit is on record for ${id ?? "the stories that have passed"}. Give the range: plop-ralph verify BASE..HEAD`,
    );
  return {
    tip,
    targets,
    unknown: stories.map((story) => story.id).filter((id) => !targets.some(({ name }) => name === id)),
  };
}
