// A story's one commit: its work on the branch's tip, its status in prd.json and its trailers, with the checks run on it.
import { writeFileSync } from "node:fs";
import { failedCheck } from "#core/checks.ts";
import { runChild } from "#core/child.ts";
import { changedBetween } from "#core/git.ts";
import { only } from "#core/paths.ts";
import { findStory, withNote, withStory } from "#core/prd.ts";
import { refuse } from "#core/refusal.ts";
import { indentedText } from "#core/text.ts";
import { describeFailure } from "#core/verdict.ts";
import { nameFiles } from "#core/work.ts";
import { type Stamp, withTrailers } from "../../helpers/proof/trailers.ts";
import { treeWithBacklog } from "./branch.ts";
import { checkCommit } from "./lanes/checks.ts";
import type { Lane } from "./lanes/index.ts";
import { checksFor, INTERRUPTED, type Result, type Run, type Task } from "./run.ts";
import type { Candidate } from "./stories.ts";
import { type Authorship, authorshipOfWork, commitAs, moveOnto, type Work } from "./work.ts";

/** The story's work as one commit on top of `tip`, and the backlog as it is there. */
export interface Merged {
  tip: string;
  prd: Run["backlog"]["prd"];
  commit: string;
}

const SIGNING_TIMEOUT_SECONDS = 60;

export function isResult(value: object): value is Result {
  return "outcome" in value;
}

export function mergeWithTip(run: Run, lane: Lane, work: Work): Merged | Result {
  const { tip, prd } = run.backlog;
  const moved = moveOnto(lane, work, tip);
  if ("commit" in moved) return { tip, prd, commit: moved.commit };
  return { outcome: "conflict", reason: `it conflicts with what has landed since, in ${nameFiles(moved.conflicts)}` };
}

export function authorshipFor(run: Run, work: Work, stamp: Stamp): Authorship {
  const { message, env } =
    work.commit === work.base
      ? { message: `chore(ralph): record ${stamp.story} as passed`, env: {} }
      : authorshipOfWork(run, work);
  return { message: withTrailers(message, stamp), env };
}

/** Signing may ask for a passphrase, so it gets no terminal, and a time limit. */
async function commitSigned(
  run: Run,
  task: Task,
  parent: string,
  tree: string,
  { message, env }: Authorship,
): Promise<string> {
  const stdinFile = `${run.stateFolder}/message-${task.lane}`;
  writeFileSync(stdinFile, message);
  const output = ["", ""];
  const { exitCode } = await runChild(
    { ...run, onChild: () => {} },
    {
      file: "git",
      args: ["commit-tree", "-S", tree, "-p", parent],
      env,
      stdinFile,
      timeoutSeconds: SIGNING_TIMEOUT_SECONDS,
      log: task.log,
      onOutput: (chunk, stream) => {
        output[stream] += chunk.toString();
      },
    },
  );
  const [commit = "", error] = output.map((text) => text.trim());
  if (exitCode === 0) return commit;
  refuse(
    `The commit of ${task.story.id} could not be signed:\n${indentedText(error || "It timed out.")}`,
    "Unlock the key, then run this again. The story's work is kept.",
  );
}

/** A failure is the story's own, unless its work passes on the tip that its agent saw. */
async function blameRedMerge(
  run: Run,
  task: Task,
  lane: Lane,
  work: Work,
  merged: Merged,
  failure: Result,
): Promise<Result> {
  const landedSince = only("work", changedBetween(run, work.base, merged.tip));
  if (!landedSince.length) return failure;
  task.event.checkRuns = (task.event.checkRuns ?? 0) + 1;
  if (failedCheck(await checkCommit(lane, work.commit, checksFor(run, task.story)))) return failure;
  return {
    outcome: "conflict",
    reason: `together with what has landed since, in ${nameFiles(landedSince)}, ${failure.reason}`,
    tail: failure.tail,
  };
}

/** Makes the commit, and runs the checks on that very commit. */
export async function checkCandidate(
  run: Run,
  task: Task,
  lane: Lane,
  merged: Merged,
  stamp: Stamp,
): Promise<Candidate | Result> {
  const { tip, prd } = merged;
  const state = run.stories.get(task.story);
  const work = state.work as Work;
  const story = withNote(findStory(prd, task.story.id) ?? task.story, state.notes ?? "");
  const tree = treeWithBacklog(run, merged.commit, withStory(prd, { ...story, status: "passed" }));
  const authorship = authorshipFor(run, work, stamp);
  const commit = run.signsCommits
    ? await commitSigned(run, task, tip, tree, authorship)
    : commitAs(run, tip, tree, authorship);

  task.setPhase("checking");
  const checks = await checkCommit(lane, commit, checksFor(run, task.story));
  Object.assign(task.event, { base: tip, commit, checks, checkRuns: (task.event.checkRuns ?? 0) + 1 });
  const failed = failedCheck(checks);
  const failure: Result | undefined = failed && {
    outcome: "checks-failed",
    reason: describeFailure(failed),
    tail: failed.tail,
  };
  const result =
    failure && !task.interruption.aborted ? await blameRedMerge(run, task, lane, work, merged, failure) : failure;
  if (task.interruption.aborted) return INTERRUPTED;
  if (result) return result;
  const candidate = { commit, tip, message: authorship.message, checks };
  run.stories.update(task.story, { candidate });
  return candidate;
}
