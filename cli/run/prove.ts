// The second step of an attempt: the checks, the findings about the story's tests, and the review.
import { indented } from "#core/text.ts";
import type { ReviewMode } from "../../helpers/prd/types.ts";
import { type Evidence, runExperiments } from "../../helpers/proof/experiments.ts";
import { describeFinding, type Finding, isWeakening, type Proof } from "../../helpers/proof/finding.ts";
import { planProof } from "../../helpers/proof/plan.ts";
import { testPaths } from "../../helpers/proof/test-paths.ts";
import { checkCandidate, isResult, type Merged, mergeWithTip } from "./candidate.ts";
import { experimenter, onlyTheStorys } from "./lanes/checks.ts";
import type { Lane } from "./lanes/index.ts";
import { reviewInRun } from "./review/in-run.ts";
import { checksFor, INTERRUPTED, type Result, type Run, settingsNow, type Task } from "./run.ts";
import type { Assessment } from "./stories.ts";
import type { Work } from "./work.ts";

function needsReview(mode: ReviewMode, findings: Finding[]): boolean {
  return mode === "always" || (mode === "doubt" && findings.length > 0);
}

/** What the story will have to show if its review, where it gets one, accepts it. */
function assess(mode: ReviewMode, hasChecks: boolean, { findings, wasRed }: Evidence): Assessment {
  const isReviewed = needsReview(mode, findings);
  const shown: [Proof, boolean][] = [
    ["checks", hasChecks],
    ["red-before-green", wasRed],
    ["reviewed", isReviewed],
  ];
  return {
    findings,
    flags: isReviewed ? [] : findings,
    proof: shown.filter(([, holds]) => holds).map(([proof]) => proof),
  };
}

async function gatherEvidence(
  run: Run,
  task: Task,
  lane: Lane,
  work: Work,
): Promise<(Evidence & { merged: Merged }) | Result> {
  const merged = mergeWithTip(run, lane, work);
  if (isResult(merged)) return merged;
  const settings = settingsNow(run);
  const checks = checksFor(run, task.story);
  const hasChecks = checks.commands.length > 0;
  const planned = planProof(
    run,
    { base: merged.tip, commit: merged.commit, commands: checks.commands },
    testPaths(settings.testPaths),
    onlyTheStorys(run.backlog.controls.checks, task.story),
  );
  // Checks that were red without the story are red without its code too, which says nothing of its tests.
  const plan = {
    ...planned,
    oldTests: hasChecks ? planned.oldTests : undefined,
    oldCode: hasChecks && !run.redCheck ? planned.oldCode : undefined,
  };
  const hasExperiments = plan.oldTests !== undefined || plan.oldCode !== undefined;
  // With nothing to do between them, the landing's run of the checks is the only one that is needed.
  if (!hasExperiments && !needsReview(task.review, plan.findings))
    return { findings: plan.findings, wasRed: false, merged };

  // The commit gets the trailers that an honest story ends with, so that mostly it can land as it is, checked once.
  const expected = assess(task.review, hasChecks, { findings: plan.findings, wasRed: plan.oldCode !== undefined });
  const candidate = await checkCandidate(run, task, lane, merged, { story: task.story.id, ...expected });
  if (isResult(candidate)) return candidate;

  if (hasExperiments) task.setPhase("testing its tests");
  const evidence = await runExperiments(run, plan, (commit, commands) => {
    task.event.checkRuns = (task.event.checkRuns ?? 0) + 1;
    return experimenter(lane, checks.timeoutSeconds)(commit, commands);
  });
  return task.interruption.aborted ? INTERRUPTED : { ...evidence, merged };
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
  const evidence = await run.lanes.use("check", task, (lane) => gatherEvidence(run, task, lane, work as Work));
  if (isResult(evidence)) return evidence;
  const { findings, wasRed, merged } = evidence;
  task.event.findings = findings;
  if (wasRed) task.terminal.say("  red before green: its tests fail without its code", "green");
  for (const finding of findings)
    task.terminal.say(`  finding, ${finding.kind}: ${describeFinding(finding)}`, "yellow");

  const { review } = task;
  const assessment = assess(review, checksFor(run, task.story).commands.length > 0, evidence);
  const setback = needsReview(review, findings)
    ? await reviewInRun(run, task, { base: merged.tip, commit: merged.commit, evidence })
    : explained
      ? undefined
      : refuseUnexplained(evidence);
  if (!setback) run.stories.update(task.story, { assessment: { ...assessment, review: task.event.review } });
  return setback;
}
