// The checks on the story's commit, and the experiments that show what its tests prove. No agent is involved.

import { failedCheck } from "../../core/checks.ts";
import type { Range } from "../../proof/changes.ts";
import type { Evidence } from "../../proof/experiments.ts";
import { runExperiments } from "../../proof/experiments.ts";
import { describeFinding } from "../../proof/finding.ts";
import type { Plan } from "../../proof/plan.ts";
import { planProof } from "../../proof/plan.ts";
import { testPaths } from "../../proof/test-paths.ts";
import type { StepResult } from "../events.ts";
import { INTERRUPTED } from "../events.ts";
import { checkCommit, checksFor, experimenter, storyOnlyChecks } from "../lanes/checks.ts";
import type { Job } from "../ports.ts";
import { needsReview, stampOf } from "../proven.ts";
import { commitCandidate, failureOfCheck, landedBetween, mergeOnto } from "../queue/candidate.ts";
import type { Work } from "../work.ts";
import type { StepContext } from "./context.ts";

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

export function prove(context: StepContext, job: Job, work: Work): Promise<StepResult> {
  const checks = checksFor(job.controls, job.story);
  return context.lanes.use("check", job, async (lane) => {
    job.setPhase("checking");
    const merged = await mergeOnto(lane, work, job.tip);
    if ("outcome" in merged) return { kind: "failed", failure: merged };

    // The commit gets the trailers that an honest story ends with, so that mostly it can land as it is, checked once.
    const plan = await planFor(context, job, merged);
    const expected = { findings: plan.findings, wasRed: plan.oldCode !== undefined };
    const stamp = stampOf(expected, checks.commands.length > 0, needsReview(job.review, work, expected));
    const commit = await commitCandidate(context, job, work, merged, stamp);
    const results = await checkCommit(lane, commit, checks);
    const facts = { base: job.tip, commit, checks: results, checkRuns: 1 };

    const failed = failedCheck(results);
    if (failed) {
      // The failure is the story's own, unless its work passes on the tip that its agent saw.
      const others = await landedBetween(context.home, work.base, job.tip);
      if (others.length) facts.checkRuns++;
      const passesAlone = others.length > 0 && !failedCheck(await checkCommit(lane, work.commit, checks));
      const failure = job.interruption.aborted ? INTERRUPTED : failureOfCheck(failed, passesAlone ? others : []);
      return { kind: "failed", failure, facts };
    }

    if (plan.oldTests || plan.oldCode) job.setPhase("testing its tests");
    const tryChecks = experimenter(lane, checks.timeoutSeconds);
    const evidence = await runExperiments(context.home, plan, (variant, commands) => {
      facts.checkRuns++;
      return tryChecks(variant, commands);
    });
    if (job.interruption.aborted) return { kind: "failed", failure: INTERRUPTED };

    showEvidence(job, evidence);
    const proven = { work, evidence, candidate: { parent: job.tip, commit, stamp, checks: results } };
    return { kind: "proven", proven, facts: { ...facts, findings: evidence.findings } };
  });
}
