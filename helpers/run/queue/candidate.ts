// A story's one commit: its work on a parent, its status in prd.json and its trailers.

import { writeFileSync } from "node:fs";
import { parsePrd } from "../../backlog/read.ts";
import type { Prd } from "../../backlog/types.ts";
import { runChild } from "../../core/child.ts";
import type { Context } from "../../core/context.ts";
import { remove } from "../../core/files.ts";
import { PRD } from "../../core/paths.ts";
import { findStory, formatPrd, withNote, withStory } from "../../core/prd.ts";
import { indentedText } from "../../core/text.ts";
import { refuse } from "../../core/user-error.ts";
import type { Authorship } from "../../git/commits.ts";
import { authorshipOf, commitAs } from "../../git/commits.ts";
import { readBlob } from "../../git/objects.ts";
import { treeWithText } from "../../git/trees.ts";
import type { Range } from "../../proof/changes.ts";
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

const SIGNING_TIMEOUT_SECONDS = 60;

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

/** Signing may ask for a passphrase, so it gets no terminal, and a time limit. */
async function commitSigned(
  home: Context,
  job: Job,
  parent: string,
  tree: string,
  { message, env }: Authorship,
): Promise<string> {
  const stdinFile = `${home.stateFolder}/message-${job.story.id}`;
  writeFileSync(stdinFile, message);
  const output = ["", ""];
  const { exitCode } = await runChild(
    { ...home, onChild() {} },
    {
      ...{ file: "git", args: ["commit-tree", "-S", tree, "-p", parent], env, stdinFile },
      timeoutSeconds: SIGNING_TIMEOUT_SECONDS,
      log: job.log,
      onOutput(chunk, stream) {
        output[stream] += chunk.toString();
      },
    },
  );
  remove(stdinFile);
  const [commit = "", error] = output.map((text) => text.trim());
  if (exitCode === 0) return commit;
  refuse(
    `The commit of ${job.story.id} could not be signed:\n${indentedText(error || "It timed out.")}`,
    "Unlock the key, then run this again. The story's work is kept.",
  );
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
): Promise<string> {
  const { home } = context;
  const { id } = job.story;
  const own = { message: `chore(ralph): record ${id} as passed`, env: {} };
  const [prd, { message, env }] = await Promise.all([
    backlogAfter(home, job, merged.base),
    work.commit === work.base ? own : authorshipOf(home, work.commit),
  ]);
  const [tree, stamped] = await Promise.all([
    treeWithText(home, merged.commit, PRD, formatPrd(prd)),
    withTrailers(home, message, id, stamp),
  ]);
  const authorship = { message: stamped, env };
  return context.signsCommits
    ? commitSigned(home, job, merged.base, tree, authorship)
    : commitAs(home, merged.base, tree, authorship);
}
