// A story's one commit: its work on a parent, its status in prd.json and its trailers.

import { isMergeOrRevert } from "../../backlog/merge-or-revert.ts";
import { parsePrd } from "../../backlog/read.ts";
import type { Prd } from "../../backlog/types.ts";
import type { Context } from "../../core/context.ts";
import { PRD } from "../../core/paths.ts";
import { findStory, formatPrd, withNote, withStory } from "../../core/prd.ts";
import { oneLine } from "../../core/text.ts";
import { describeError, UserError } from "../../core/user-error.ts";
import type { Authorship } from "../../git/commits.ts";
import { authorshipOf } from "../../git/commits.ts";
import { readBlob } from "../../git/objects.ts";
import { commitAsUser, ownMessage } from "../../git/own-commits.ts";
import { changedBetween } from "../../git/refs.ts";
import { treeWithText } from "../../git/trees.ts";
import type { Range } from "../../proof/changes.ts";
import type { Acceptance } from "../../proof/review-trailers.ts";
import type { Stamp } from "../../proof/trailers.ts";
import { withTrailers } from "../../proof/trailers.ts";
import { withoutFullStop } from "../../text/wording.ts";
import type { Failure } from "../events.ts";
import { moveOnto } from "../lanes/merge.ts";
import type { StartingPoint } from "../lanes/merge-or-revert.ts";
import { mergeOrRevert, startAt } from "../lanes/merge-or-revert.ts";
import type { Job } from "../ports.ts";
import type { StepContext } from "../steps/context.ts";
import type { Work } from "../work.ts";
import { describeLanded } from "./landed.ts";

/** The story's work as one commit on top of `base`, and the parents that it lands on. */
export type Merged = Range & Pick<StartingPoint, "parents">;

/** What a story is built on. For most that is `parent`. For a merge or a revert, git has already done what it can. */
export async function startOf({ lanes }: StepContext, job: Job, parent: string): Promise<StartingPoint | Failure> {
  const { story } = job;
  if (!isMergeOrRevert(story)) return startAt(parent);
  try {
    return await lanes.use("merge", job, (lane) => mergeOrRevert(lane, parent, story));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { outcome: "refused", reason: withoutFullStop(oneLine(describeError(error))), needsPerson: true };
  }
}

export async function mergeOnto(context: StepContext, job: Job, work: Work, parent: string): Promise<Merged | Failure> {
  const { home, lanes } = context;
  const start = await startOf(context, job, parent);
  if ("outcome" in start) return start;
  const { commit: base, parents } = start;
  if (work.base === base) return { base, parents, commit: work.commit };

  // The agent has resolved only the conflicts that it was shown.
  const changedSince = start.conflicts.length ? await changedBetween(home, work.base, base) : [];
  const conflicts = start.conflicts.filter((file) => changedSince.includes(file));
  const moved = conflicts.length ? { conflicts } : await lanes.use("merge", job, (lane) => moveOnto(lane, work, base));
  if ("commit" in moved) return { base, parents, commit: moved.commit };
  return {
    outcome: "conflict",
    reason: `it conflicts with ${await describeLanded(home, work.base, base, moved.conflicts)}`,
  };
}

/** The backlog with this story passed. On top of another queued story, that one has passed in it too. */
async function backlogAfter(home: Context, { story, past, tip, controls }: Job, parent: string): Promise<Prd> {
  const prd = parent === tip ? controls.prd : parsePrd((await readBlob(home, `${parent}:${PRD}`)) as Buffer);
  return withStory(prd, { ...withNote(findStory(prd, story.id) ?? story, past.notes ?? ""), status: "passed" });
}

export async function commitCandidate(
  context: StepContext,
  job: Job,
  work: Work,
  merged: Merged,
  stamp: Stamp,
  review?: Acceptance,
): Promise<string> {
  const { home } = context;
  const { id } = job.story;
  const own = async (): Promise<Authorship> => ({ message: await ownMessage(home, `record ${id} as passed`), env: {} });
  const [prd, { message, env }] = await Promise.all([
    backlogAfter(home, job, merged.base),
    work.commit === work.base ? own() : authorshipOf(home, work.commit),
  ]);
  const [tree, stamped] = await Promise.all([
    treeWithText(home, merged.commit, PRD, formatPrd(prd)),
    withTrailers(home, message, job.story, stamp, review),
  ]);
  return commitAsUser(home, merged.parents, tree, { message: stamped, env }, context.signsCommits);
}
