// A queued story's commit is made on top of what is ahead of it, and the checks run on that very commit.

import type { CheckResult } from "../../core/verdict.ts";
import type { Stamp } from "../../proof/trailers.ts";
import { describeRewriting, failureOfBase, failureOfCheck, rewrittenForStory } from "../checks/blame.ts";
import type { Checker, CheckRun } from "../checks/checker.ts";
import type { Failure, StepResult } from "../events.ts";
import type { Facts } from "../iteration.ts";
import { checksFor } from "../lanes/checks.ts";
import type { Job } from "../ports.ts";
import type { Candidate, Proven, RedTrial, Trial } from "../proven.ts";
import { stampOf } from "../proven.ts";
import { commitCandidate, mergeOnto } from "../queue/candidate.ts";
import { describeLanded } from "../queue/landed.ts";
import type { StepContext } from "./context.ts";
import { checkerFor, findingsInFlakes } from "./context.ts";

function ended(trial?: Trial, facts?: Facts): StepResult {
  return { kind: "trial-changed", trial, facts };
}

function stampFor(job: Job, { evidence, review }: Proven): Stamp {
  return stampOf(evidence, checksFor(job.controls, job.story).commands.length > 0, review?.findings.length);
}

function candidateOf(
  job: Job,
  proven: Proven,
  { parent, commit }: Pick<Candidate, "parent" | "commit">,
  checks: CheckResult[],
): Candidate {
  return { parent, commit, checks, stamp: stampFor(job, proven), hasReview: proven.review !== undefined };
}

/** A generated file can be right in each of two stories, and stale once they are merged. */
async function staleFiles(
  context: StepContext,
  checker: Checker,
  job: Job,
  { work }: Proven,
  parent: string,
  run: CheckRun,
): Promise<Failure | undefined> {
  const rewritten = await rewrittenForStory(checker, job, parent, run, context.alwaysRewritten);
  if (!rewritten.length) return undefined;
  const others = await describeLanded(context.home, work.base, parent);
  const reason = describeRewriting(rewritten);
  return others
    ? { outcome: "conflict", reason: `together with ${others}, ${reason}` }
    : { outcome: "checks-failed", reason };
}

export async function checkInQueue(
  context: StepContext,
  job: Job,
  proven: Proven,
  parent: string,
): Promise<StepResult> {
  const merged = await mergeOnto(context, job, proven.work, parent);
  if ("outcome" in merged) return ended({ parent, result: "refused", failure: merged });
  const commit = await commitCandidate(context, job, proven.work, merged, stampFor(job, proven), proven.review);
  await job.report({ kind: "trial-changed", trial: { parent, result: "checking", commit } });

  const checker = checkerFor(context, job);
  const run = await checker.runTwice({ commit, ...checksFor(job.controls, job.story) });
  const stale = run.failed ? undefined : await staleFiles(context, checker, job, proven, parent, run);
  if (job.interruption.aborted) return ended(undefined, checker.facts);
  if (run.failed) return ended({ parent, result: "red", commit, run }, checker.facts);
  if (stale) return ended({ parent, result: "refused", failure: stale }, checker.facts);

  // A new finding changes what the commit's trailers must say, so the story goes round once more.
  const { findings } = proven.evidence;
  const flaky = findings.some(({ kind }) => kind === "flaky-tests")
    ? []
    : findingsInFlakes(job, proven.work, checker.flakes);
  const candidate = candidateOf(job, proven, { parent, commit }, run.results);
  if (!flaky.length) return ended({ parent, result: "green", candidate }, checker.facts);
  const evidence = { ...proven.evidence, findings: [...findings, ...flaky] };
  return {
    kind: "proven",
    proven: { work: proven.work, review: proven.review, evidence, candidate },
    facts: checker.facts,
  };
}

/** For a story that is red at the head of the queue: other checks, the tip, or the story itself may be the cause. */
export async function investigate(context: StepContext, job: Job, proven: Proven, red: RedTrial): Promise<StepResult> {
  const { parent, commit } = red;
  const checker = checkerFor(context, job);
  const run = await checker.repeatAlone({ commit, ...checksFor(job.controls, job.story) }, red.run);
  const { failed, results } = run;
  const stale = failed ? undefined : await staleFiles(context, checker, job, proven, parent, run);
  const ofBase = failed && (await failureOfBase(checker, job, parent, failed));
  if (job.interruption.aborted) return ended(undefined, checker.facts);
  if (ofBase) return { kind: "failed", failure: ofBase, facts: checker.facts };
  if (stale) return ended({ parent, result: "refused", failure: stale }, checker.facts);
  const candidate = candidateOf(job, proven, red, results);
  if (!failed) return ended({ parent, result: "green", candidate }, checker.facts);

  // It has passed on an earlier parent, so whatever has come since is the other half of the cause.
  const others = await describeLanded(context.home, proven.candidate?.parent ?? proven.work.base, parent);
  const facts = { base: parent, commit, checks: results };
  return ended({ parent, result: "refused", failure: failureOfCheck(failed, others), facts }, checker.facts);
}
