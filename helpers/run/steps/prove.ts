// The checks on the story's commit, and the experiments that show what its tests prove. No agent is involved.

import { isMergeOrRevert } from "../../backlog/merge-or-revert.ts";
import { filesOf } from "../../core/git-output.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { nameFiles } from "../../core/work.ts";
import type { Range } from "../../proof/changes.ts";
import type { Evidence } from "../../proof/experiments.ts";
import { describeRed, runExperiments } from "../../proof/experiments.ts";
import { describeFinding } from "../../proof/finding.ts";
import type { Plan } from "../../proof/plan.ts";
import { mayShowRed, planProof, withoutExperiments } from "../../proof/plan.ts";
import { testPaths } from "../../proof/test-paths.ts";
import { describeRewriting, failureOfBase, failureOfCheck, rewrittenForStory } from "../checks/blame.ts";
import type { Checker } from "../checks/checker.ts";
import type { Failure, StepResult } from "../events.ts";
import { INTERRUPTED } from "../events.ts";
import type { Facts } from "../iteration.ts";
import { failureWithoutStory, refuseBrokenHook } from "../lanes/broken-hook.ts";
import { checksFor, storyOnlyChecks } from "../lanes/checks.ts";
import type { Lane } from "../lanes/index.ts";
import type { Job } from "../ports.ts";
import { stampOf } from "../proven.ts";
import { commitCandidate, mergeOnto } from "../queue/candidate.ts";
import { describeLanded } from "../queue/landed.ts";
import type { Work } from "../work.ts";
import { withChanges } from "../work-commits.ts";
import type { StepContext } from "./context.ts";
import { checkerFor, findingsInFlakes } from "./context.ts";
import { secretIn, vet } from "./vet.ts";

async function planFor({ home }: StepContext, { controls, story }: Job, { base, commit }: Range): Promise<Plan> {
  const { commands } = checksFor(controls, story);
  const isTest = testPaths(controls.prd.loop?.testPaths);
  const plan = await planProof(home, { base, commit, commands }, isTest, storyOnlyChecks(controls.checks, story));
  return isMergeOrRevert(story) ? withoutExperiments(plan) : plan;
}

function showEvidence({ terminal }: Job, evidence: Evidence): void {
  const { findings, wasRed } = evidence;
  const red = describeRed(evidence);
  if (red) terminal.print(`  ${red}`, wasRed ? "green" : "dim");
  for (const finding of findings) terminal.print(`  finding, ${finding.kind}: ${describeFinding(finding)}`, "yellow");
}

/** A hook that cannot run without the story either ends the run. With `mayMove`, it first gets a try on a newer tip. */
async function vetWork(context: StepContext, job: Job, work: Work, mayMove: boolean): Promise<Work | Failure> {
  const inLane = <Value>(act: (lane: Lane) => Promise<Value>): Promise<Value> =>
    context.lanes.use("build", job, act, { number: job.lane });
  const vetted = await inLane((lane) => vet(lane, work, context.flags.push === true));
  if (!("outcome" in vetted)) return vetted;
  const { hook, ...failure } = vetted;

  // Where the checks were red from the start, the missing program may be what this story has to add.
  const broken = hook && !job.redCheck && (await inLane((lane) => failureWithoutStory(lane, work.base, hook)));
  if (job.interruption.aborted) return INTERRUPTED;
  if (!broken) {
    for (const line of (failure.tail ?? "").split("\n").filter(Boolean).slice(-10))
      job.terminal.print(`    ${line}`, "dim");
    return failure;
  }
  if (!mayMove || work.base === job.tip) refuseBrokenHook(job.log, broken);

  // The user may have fixed the hook with a commit.
  const merged = await mergeOnto(context, job, work, job.tip);
  if ("outcome" in merged) return merged;
  return vetWork(context, job, { ...work, base: merged.base, commit: merged.commit }, false);
}

export async function prove(context: StepContext, job: Job, work: Work): Promise<StepResult> {
  job.setPhase("checking");
  const vetted = await vetWork(context, job, work, true);
  if ("outcome" in vetted) return { kind: "failed", failure: vetted };
  return checkWork(context, job, checkerFor(context, job), vetted, true);
}

/** With `mayFold`, what the checks change in tracked files becomes part of the work, which is then checked once more. */
async function checkWork(
  context: StepContext,
  job: Job,
  checker: Checker,
  work: Work,
  mayFold: boolean,
): Promise<StepResult> {
  const { tip } = job;
  const checks = checksFor(job.controls, job.story);
  const merged = await mergeOnto(context, job, work, tip);
  if ("outcome" in merged) return { kind: "failed", failure: merged };

  // The commit gets the trailers that an honest story ends with, so that with no review it can mostly land as it is.
  const plan = await planFor(context, job, merged);
  const expected = { findings: plan.findings, wasRed: mayShowRed(plan) };
  const stamp = stampOf(expected, checks.commands.length > 0, undefined);
  const commit = await commitCandidate(context, job, work, merged, stamp);

  const run = await checker.settle({ commit, ...checks });
  const { results, failed } = run;
  const facts = (): Facts => ({ base: tip, commit, checks: results, ...checker.facts });
  if (failed)
    return { kind: "failed", failure: await findCause(context, checker, job, work, merged, failed), facts: facts() };

  const rewritten = await rewrittenForStory(checker, job, tip, run, context.alwaysRewritten);
  if (rewritten.length && !mayFold)
    return {
      kind: "failed",
      failure: { outcome: "checks-failed", reason: describeRewriting(rewritten) },
      facts: facts(),
    };
  if (rewritten.length) {
    job.terminal.print(
      `  The checks changed ${nameFiles(filesOf(rewritten))}. That is now part of the story.`,
      "yellow",
    );
    const folded = await withChanges(context.home, { ...work, base: merged.base, commit: merged.commit }, rewritten);
    const leak = await secretIn({ home: context.home, secrets: context.lanes.secrets }, folded);
    return leak ? { kind: "failed", failure: leak, facts: facts() } : checkWork(context, job, checker, folded, false);
  }

  plan.findings.push(...findingsInFlakes(job, work, checker.flakes));
  const evidence = await runExperiments(context.home, plan, results, ({ mustBeSure, ...experiment }) => {
    const timeoutSeconds = Math.min(experiment.timeoutSeconds, checks.timeoutSeconds);
    const order = { ...experiment, timeoutSeconds, variantOf: commit };
    return mustBeSure ? checker.settle(order) : checker.runOnce(order);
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
  merged: Range,
  failed: CheckResult,
): Promise<Failure> {
  const ofBase = await failureOfBase(checker, job, job.tip, failed);
  if (ofBase) return ofBase;
  const others = await describeLanded(home, work.base, merged.base);
  const alone = others && (await checker.settle({ commit: work.commit, ...checksFor(job.controls, job.story) }));
  if (job.interruption.aborted) return INTERRUPTED;
  return failureOfCheck(failed, alone && !alone.failed ? others : undefined);
}
