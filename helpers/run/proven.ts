// What has been shown of a story's work, and the commits that are made of it. This is pure.

import { isDeepStrictEqual } from "node:util";
import { isMergeOrRevert } from "../backlog/merge-or-revert.ts";
import type { ReviewMode, Story } from "../backlog/types.ts";
import type { CheckResult } from "../core/verdict.ts";
import type { Review } from "../history/types.ts";
import type { Range } from "../proof/changes.ts";
import type { Evidence } from "../proof/experiments.ts";
import type { Proof } from "../proof/finding.ts";
import type { Stamp } from "../proof/trailers.ts";
import type { CheckRun } from "./checks/checker.ts";
import type { Failure } from "./events.ts";
import type { Facts } from "./iteration.ts";
import type { Answers } from "./steps/review-form.ts";
import type { Work } from "./work.ts";

/** The story as one commit, with its status and its trailers, on which the checks have passed. */
export interface Candidate {
  parent: string;
  commit: string;
  stamp: Stamp;
  checks: CheckResult[];
  /** Its trailers hold the reviewer's evidence. */
  hasReview?: boolean;
}

export interface Proven {
  work: Work;
  evidence: Evidence;
  /** The last that passed the checks. Only a story from an earlier release can lack one. */
  candidate?: Candidate;
  /** Set once a reviewer has accepted it. */
  review?: Review;
  /** A run with --no-land has left the candidate under its documented ref. */
  isLeftUnderRef?: true;
}

/** A review that sent the story back, and the work that it judged. */
export interface Rejection extends Range {
  answers: Answers;
}

/** It has failed twice. Whose fault that is has not been found out yet. */
export interface RedTrial {
  parent: string;
  commit: string;
  run: CheckRun;
}

/** A queued story's commit on top of `parent`, which is the tip or the commit of a story ahead of it. */
export type Trial = { parent: string } & (
  | { result: "merging" }
  | { result: "checking" | "investigating"; commit: string }
  | { result: "green"; candidate: Candidate }
  | ({ result: "red" } & RedTrial)
  | { result: "refused"; failure: Failure; facts?: Facts }
);

export function isUnderWay(trial: Trial | undefined): boolean {
  return trial !== undefined && ["merging", "checking", "investigating"].includes(trial.result);
}

export function needsReview(mode: ReviewMode, story: Story, { work, evidence }: Proven): boolean {
  const isInDoubt = evidence.findings.length > 0 || work.isAlreadyDone === true || isMergeOrRevert(story);
  return mode === "always" || (mode === "doubt" && isInDoubt);
}

/** Of a merge or a revert, the reviewer is shown only what the agent did. */
export function reviewedRange(story: Story, { work, candidate }: Proven): Range {
  if (candidate && !isMergeOrRevert(story)) return { base: candidate.parent, commit: candidate.commit };
  return { base: work.base, commit: work.commit };
}

/** What a commit's trailers say. `reviewed` is how many findings a reviewer justified, and the others are flags. */
export function stampOf({ findings, wasRed }: Evidence, hasChecks: boolean, reviewed: number | undefined): Stamp {
  const shown: [Proof, boolean][] = [
    ["checks", hasChecks],
    ["red-before-green", wasRed],
    ["reviewed", reviewed !== undefined],
  ];
  return { proof: shown.filter(([, holds]) => holds).map(([proof]) => proof), flags: findings.slice(reviewed) };
}

/** A commit that has been checked serves again, if its trailers are true and whole. */
export function reusableTrial({ evidence, review, candidate }: Proven): Trial | undefined {
  if (!candidate || (review && !candidate.hasReview)) return undefined;
  const isTrue = isDeepStrictEqual(
    candidate.stamp,
    stampOf(evidence, candidate.checks.length > 0, review?.findings.length),
  );
  return isTrue ? { parent: candidate.parent, result: "green", candidate } : undefined;
}
