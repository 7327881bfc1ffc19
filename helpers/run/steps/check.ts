// A queued story's commit is made on top of what is ahead of it, and the checks run on that very commit.

import { failedCheck } from "../../core/checks.ts";
import type { StepResult } from "../events.ts";
import type { Facts } from "../iteration.ts";
import { checkCommit, checksFor } from "../lanes/checks.ts";
import type { Job } from "../ports.ts";
import type { Proven, Trial } from "../proven.ts";
import { stampOf } from "../proven.ts";
import { commitCandidate, failureOfCheck, landedBetween, mergeOnto } from "../queue/candidate.ts";
import type { StepContext } from "./context.ts";

export function checkInQueue(context: StepContext, job: Job, proven: Proven, parent: string): Promise<StepResult> {
  const { work, evidence, review, candidate: earlier } = proven;
  const checks = checksFor(job.controls, job.story);
  const stamp = stampOf(evidence, checks.commands.length > 0, review !== undefined);
  const ended = (trial?: Trial, facts?: Facts): StepResult => ({ kind: "trial-changed", trial, facts });

  return context.lanes.use("check", job, async (lane) => {
    const merged = await mergeOnto(lane, work, parent);
    if ("outcome" in merged) return ended({ parent, result: "red", failure: merged });
    const commit = await commitCandidate(context, job, work, merged, stamp);
    await job.report({ kind: "trial-changed", trial: { parent, result: "checking", commit } });

    job.setPhase("checking");
    const results = await checkCommit(lane, commit, checks);
    if (job.interruption.aborted) return ended();
    const failed = failedCheck(results);
    if (!failed)
      return ended(
        { parent, result: "green", candidate: { parent, commit, stamp, checks: results } },
        { checkRuns: 1 },
      );

    // It has passed on an earlier parent, so whatever has come since is the other half of the cause.
    const failure = failureOfCheck(failed, await landedBetween(context.home, earlier?.parent ?? work.base, parent));
    return ended(
      { parent, result: "red", failure, facts: { base: parent, commit, checks: results } },
      { checkRuns: 1 },
    );
  });
}
