// A story's one commit: its work on a parent, its status in prd.json and its trailers.

import { parsePrd } from "../../backlog/read.ts";
import type { Prd } from "../../backlog/types.ts";
import type { Context } from "../../core/context.ts";
import { PRD } from "../../core/paths.ts";
import { findStory, formatPrd, withNote, withStory } from "../../core/prd.ts";
import type { Authorship } from "../../git/commits.ts";
import { authorshipOf } from "../../git/commits.ts";
import { readBlob } from "../../git/objects.ts";
import { commitAsUser, ownMessage } from "../../git/own-commits.ts";
import { treeWithText } from "../../git/trees.ts";
import type { Range } from "../../proof/changes.ts";
import type { Acceptance } from "../../proof/review-trailers.ts";
import type { Stamp } from "../../proof/trailers.ts";
import { withTrailers } from "../../proof/trailers.ts";
import type { Failure } from "../events.ts";
import { moveOnto } from "../lanes/merge.ts";
import type { Job } from "../ports.ts";
import type { StepContext } from "../steps/context.ts";
import type { Work } from "../work.ts";
import { describeLanded } from "./landed.ts";

/** The story's work as one commit on top of `base`. */
export type Merged = Range;

export async function mergeOnto(
  { home, lanes }: StepContext,
  job: Job,
  work: Work,
  parent: string,
): Promise<Merged | Failure> {
  const moved = work.base === parent ? work : await lanes.use("merge", job, (lane) => moveOnto(lane, work, parent));
  if (!("conflicts" in moved)) return { base: parent, commit: moved.commit };
  return {
    outcome: "conflict",
    reason: `it conflicts with ${await describeLanded(home, work.base, parent, moved.conflicts)}`,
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
  return commitAsUser(home, [merged.base], tree, { message: stamped, env }, context.signsCommits);
}
