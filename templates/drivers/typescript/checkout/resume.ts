// Picking up the story that an earlier run left, after whatever a person has done since.
import { readyStories } from "../../../../helpers/core/decide.ts";
import type { DriversStory } from "../../../../helpers/core/driver-state.ts";
import { findStory } from "../../../../helpers/core/prd.ts";
import type { Prd, Story } from "../../../../helpers/core/types.ts";
import { git, isAncestor, tryGit } from "../core/git.ts";
import { type Checkout, lookAtTree } from "./checkout.ts";
import { pickedBackCommit, rebasedCommits } from "./ownership.ts";
import { describeParking, setAside } from "./parking.ts";
import { closeIteration, commitControlFiles } from "./recovery.ts";

export function freshStoryState({ id, title }: { id: string; title: string }, head: string): DriversStory {
  return { id, title, attempts: 0, base: head, commits: [] };
}

/** After a rebase the story's commits have new names. After a reset or on a new branch they are gone. */
function followHistory(checkout: Checkout, story: DriversStory): DriversStory {
  const { head } = checkout.tree;
  const { left } = checkout.state.current;
  if (isAncestor(checkout, left?.head ?? story.base, head))
    return story.commits?.length ? story : { ...story, base: head };
  const baseExists = tryGit(checkout, ["cat-file", "-e", story.base]).ok;
  const commits = baseExists ? rebasedCommits(checkout, story.commits ?? [], story.base, head) : [];
  if (!commits.length) return freshStoryState(story, head);
  return { ...story, commits, base: git(checkout, ["rev-parse", `${commits.at(-1)}^`]) };
}

/** A new title on a story in progress is an edit. On any other it is a new backlog that uses the id again. */
function isStillNext(prd: Prd, story: DriversStory): boolean {
  const [next] = readyStories(prd.userStories);
  return next?.id === story.id && (next.title === story.title || next.status === "in_progress");
}

/** The story was blocked, removed or overtaken by hand. Its unproven work must not break the next one. */
function parkLeftStory(checkout: Checkout, { id, title, base, commits = [] }: DriversStory): void {
  if (!commits.length && !checkout.tree.work.length) return;
  const parked = setAside(checkout, "parked", id, base, commits);
  for (const line of describeParking(id, parked)) checkout.terminal.print(line, "yellow");
  const story = findStory(checkout.backlog.load(), id);
  if (!parked.ref || story?.title !== title) return;
  checkout.backlog.setStatus(id, story.status, `Its work is parked at ${parked.ref}`);
  lookAtTree(checkout);
  commitControlFiles(checkout, `note where the work of ${id} is`);
}

export function resumeStory(checkout: Checkout, prd: Prd): void {
  const { story: saved } = checkout.state.current;
  if (!saved) return;
  const story = followHistory(checkout, saved);
  const now = findStory(prd, story.id);
  if (now && isStillNext(prd, story)) {
    const retitled = { title: now.title, attempts: 0, feedback: undefined };
    closeIteration(checkout, { story: now.title === story.title ? story : { ...story, ...retitled } });
    return;
  }
  // A person who marks a story passed vouches for its work.
  if (now?.status !== "passed") parkLeftStory(checkout, story);
  closeIteration(checkout, { story: undefined });
}

/** Parked work that is back on the branch is the story's again: it counts towards a pass, and is parked on a block. */
export function adoptPickedBackWork(checkout: Checkout, story: Story): void {
  const commit = story.notes?.includes(`refs/ralph/parked/${story.id}-`) && pickedBackCommit(checkout, story.id);
  const begun = checkout.state.current.story ?? freshStoryState(story, checkout.tree.head);
  const { commits = [] } = begun;
  if (!commit || commits.includes(commit)) return;
  const base = commits.length ? begun.base : git(checkout, ["rev-parse", `${commit}^`]);
  checkout.state.save({ story: { ...begun, base, commits: [commit, ...commits] } });
}
