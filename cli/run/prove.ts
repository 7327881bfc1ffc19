// The second step of an attempt: the checks, the findings about the story's tests, and the review.
import { indented } from "#core/text.ts";
import type { ReviewMode } from "../../helpers/prd/types.ts";
import type { Range } from "../../helpers/proof/changes.ts";
import { type Evidence, runExperiments } from "../../helpers/proof/experiments.ts";
import { describeFinding, type Finding, isWeakening, type Proof } from "../../helpers/proof/finding.ts";
import { type Plan, planProof } from "../../helpers/proof/plan.ts";
import { testPaths } from "../../helpers/proof/test-paths.ts";
import { checkCandidate, isResult, mergeWithTip } from "./candidate.ts";
import { experimenter, onlyTheStorys } from "./lanes/checks.ts";
import type { Lane } from "./lanes/index.ts";
import type { Subject } from "./review/ask.ts";
import { reviewInRun } from "./review/in-run.ts";
import { checksFor, INTERRUPTED, type Result, type Run, settingsNow, type Task } from "./run.ts";
import type { Assessment } from "./stories.ts";
import type { Work } from "./work.ts";

function needsReview(mode: ReviewMode, findings: Finding[]): boolean {
  return mode === "always" || (mode === "doubt" && findings.length > 0);
}

/** What the story will have to show if its review, where it gets one, accepts it. */
function assess(mode: ReviewMode, { commands }: Plan, { findings, wasRed }: Evidence): Assessment {
  const isReviewed = needsReview(mode, findings);
  const shown: [Proof, boolean][] = [
    ["checks", commands.length > 0],
    ["red-before-green", wasRed],
    ["reviewed", isReviewed],
  ];
  return {
    findings,
    flags: isReviewed ? [] : findings,
    proof: shown.filter(([, holds]) => holds).map(([proof]) => proof),
  };
}

function planFor(run: Run, { story }: Task, { base, commit }: Range): Plan {
  const { commands } = checksFor(run, story);
  const isTest = testPaths(settingsNow(run).testPaths);
  const plan = planProof(run, { base, commit, commands }, isTest, onlyTheStorys(run.backlog.controls.checks, story));
  if (!commands.length) return { ...plan, oldTests: undefined, oldCode: undefined };
  // Checks that were red without the story are red without its code too, which says nothing of its tests.
  return run.redCheck ? { ...plan, oldCode: undefined } : plan;
}

function hasExperiments({ oldTests, oldCode }: Plan): boolean {
  return oldTests !== undefined || oldCode !== undefined;
}

/** Merges the planned work with the tip, and runs the checks and the experiments on that. */
async function gatherEvidence(run: Run, task: Task, lane: Lane, work: Work, asBuilt: Plan): Promise<Subject | Result> {
  const merged = mergeWithTip(run, lane, work);
  if (isResult(merged)) return merged;
  const range = { base: merged.tip, commit: merged.commit };
  const plan = range.base === asBuilt.base ? asBuilt : planFor(run, task, range);

  // The commit gets the trailers that an honest story ends with, so that mostly it can land as it is, checked once.
  const expected = assess(task.review, plan, { findings: plan.findings, wasRed: plan.oldCode !== undefined });
  const candidate = await checkCandidate(run, task, lane, merged, { story: task.story.id, ...expected });
  if (isResult(candidate)) return candidate;

  if (hasExperiments(plan)) task.setPhase("testing its tests");
  const tryChecks = experimenter(lane, checksFor(run, task.story).timeoutSeconds);
  const evidence = await runExperiments(run, plan, (commit, commands) => {
    task.event.checkRuns = (task.event.checkRuns ?? 0) + 1;
    return tryChecks(commit, commands);
  });
  return task.interruption.aborted ? INTERRUPTED : { ...range, evidence };
}

function refuseUnexplained({ findings, brokenOutput }: Evidence): Result | undefined {
  const weakenings = findings.filter(isWeakening);
  if (!weakenings.length) return undefined;
  const list = indented(weakenings.map((finding) => `${finding.kind}: ${describeFinding(finding)}`));
  return {
    outcome: "findings",
    reason: `it weakened the tests or checks, and gave no reason\n${list}`,
    tail: brokenOutput,
    advice:
      'Put the tests and checks back, and mend the code. Only if the story itself calls for the change, say why with mark --note "<why>".',
  };
}

/** Whether an earlier run has proven the work as far as this one asks. */
export function isProven(run: Run, { story, review }: Task): boolean {
  const { assessment } = run.stories.get(story);
  if (!assessment) return false;
  return assessment.proof.includes("reviewed") || !needsReview(review, assessment.findings);
}

/** Gives nothing if the story may land. */
export async function prove(run: Run, task: Task): Promise<Result | undefined> {
  const { work, explained } = run.stories.get(task.story);
  const plan = planFor(run, task, work as Work);
  // With nothing to do between them, the landing's run of the checks is the only one that is needed.
  const subject =
    hasExperiments(plan) || needsReview(task.review, plan.findings)
      ? await run.lanes.use("check", task, (lane) => gatherEvidence(run, task, lane, work as Work, plan))
      : { ...plan, evidence: { findings: plan.findings, wasRed: false } };
  if (isResult(subject)) return subject;
  const { evidence } = subject;
  const { findings, wasRed } = evidence;
  task.event.findings = findings;
  if (wasRed) task.terminal.say("  red before green: its tests fail without its code", "green");
  for (const finding of findings)
    task.terminal.say(`  finding, ${finding.kind}: ${describeFinding(finding)}`, "yellow");

  const { review } = task;
  const assessment = assess(review, plan, evidence);
  const setback = needsReview(review, findings)
    ? await reviewInRun(run, task, subject)
    : explained
      ? undefined
      : refuseUnexplained(evidence);
  if (!setback) run.stories.update(task.story, { assessment: { ...assessment, review: task.event.review } });
  return setback;
}
