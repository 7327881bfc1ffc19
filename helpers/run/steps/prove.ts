// The checks on the story's commit, and the experiments that show what its tests prove. No agent is involved.

import type { CheckResult } from "../../core/verdict.ts";
import type { Range } from "../../proof/changes.ts";
import type { Evidence } from "../../proof/experiments.ts";
import { runExperiments } from "../../proof/experiments.ts";
import { describeFinding } from "../../proof/finding.ts";
import type { Plan } from "../../proof/plan.ts";
import { planProof } from "../../proof/plan.ts";
import { testPaths } from "../../proof/test-paths.ts";
import { failureOfBase, failureOfCheck } from "../checks/blame.ts";
import type { Checker } from "../checks/checker.ts";
import type { Failure, StepResult } from "../events.ts";
import { INTERRUPTED } from "../events.ts";
import type { Facts } from "../iteration.ts";
import { checksFor, storyOnlyChecks } from "../lanes/checks.ts";
import type { Job } from "../ports.ts";
import { needsReview, stampOf } from "../proven.ts";
import { commitCandidate, mergeOnto } from "../queue/candidate.ts";
import { describeLanded } from "../queue/landed.ts";
import type { Work } from "../work.ts";
import type { StepContext } from "./context.ts";
import { checkerFor, findingsInFlakes } from "./context.ts";

async function planFor({ home }: StepContext, { controls, story, redCheck }: Job, range: Range): Promise<Plan> {
  const { commands } = checksFor(controls, story);
  const isTest = testPaths(controls.prd.loop?.testPaths);
  const plan = await planProof(home, { ...range, commands }, isTest, storyOnlyChecks(controls.checks, story));
  if (!commands.length) return { ...plan, oldTests: undefined, oldCode: undefined };
  // Checks that were red without the story are red without its code too, which says nothing of its tests.
  return redCheck ? { ...plan, oldCode: undefined } : plan;
}

function showEvidence({ terminal }: Job, { findings, wasRed }: Evidence): void {
  if (wasRed) terminal.print("  red before green: its tests fail without its code", "green");
  for (const finding of findings) terminal.print(`  finding, ${finding.kind}: ${describeFinding(finding)}`, "yellow");
}

export async function prove(context: StepContext, job: Job, work: Work): Promise<StepResult> {
  const { tip } = job;
  const checks = checksFor(job.controls, job.story);
  job.setPhase("checking");
  const merged = await mergeOnto(context, job, work, tip);
  if ("outcome" in merged) return { kind: "failed", failure: merged };

  // The commit gets the trailers that an honest story ends with, so that mostly it can land as it is, checked once.
  const plan = await planFor(context, job, merged);
  const expected = { findings: plan.findings, wasRed: plan.oldCode !== undefined };
  const reviewed = needsReview(job.review, work, expected) ? plan.findings.length : undefined;
  const stamp = stampOf(expected, checks.commands.length > 0, reviewed);
  const commit = await commitCandidate(context, job, work, merged, stamp);

  const checker = checkerFor(context, job);
  const { results, failed } = await checker.settle({ commit, ...checks });
  const facts = (): Facts => ({ base: tip, commit, checks: results, ...checker.facts });
  if (failed) return { kind: "failed", failure: await findCause(context, checker, job, work, failed), facts: facts() };

  plan.findings.push(...findingsInFlakes(job, work, checker.flakes));
  const evidence = await runExperiments(context.home, plan, async (variant, commands, mustBeSure) => {
    const order = { ...checks, commands, commit: variant, variantOf: commit };
    return (await (mustBeSure ? checker.settle(order) : checker.runOnce(order))).failed;
  });
  if (job.interruption.aborted) return { kind: "failed", failure: INTERRUPTED, facts: checker.facts };

  showEvidence(job, evidence);
  const proven = { work, evidence, candidate: { parent: tip, commit, stamp, checks: results } };
  return { kind: "proven", proven, facts: { ...facts(), findings: evidence.findings } };
}

/** The failure is the story's own, unless the tip has it too, or the work passes on the tip that its agent saw. */
async function findCause(
  { home }: StepContext,
  checker: Checker,
  job: Job,
  work: Work,
  failed: CheckResult,
): Promise<Failure> {
  const ofBase = await failureOfBase(checker, job, job.tip, failed);
  if (ofBase) return ofBase;
  const others = await describeLanded(home, work.base, job.tip);
  const alone = others && (await checker.settle({ commit: work.commit, ...checksFor(job.controls, job.story) }));
  if (job.interruption.aborted) return INTERRUPTED;
  return failureOfCheck(failed, alone && !alone.failed ? others : undefined);
}
