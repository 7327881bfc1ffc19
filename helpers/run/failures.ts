// The words for a failed attempt: in the journal, for the next agent, and in a blocked story's notes. This is pure.

import { NOTES } from "../backlog/notes.ts";
import { formatFeedback } from "../core/brief.ts";
import { indented, oneLine } from "../core/text.ts";
import type { CheckResult } from "../core/verdict.ts";
import { describeFailure } from "../core/verdict.ts";
import { nameFiles } from "../core/work.ts";
import type { Evidence } from "../proof/experiments.ts";
import { describeFinding, isWeakening } from "../proof/finding.ts";
import { withoutFullStop } from "../text/wording.ts";
import type { Failure } from "./events.ts";
import type { Iteration } from "./iteration.ts";
import type { Answers } from "./steps/review-form.ts";
import { objections } from "./steps/review-form.ts";
import type { Past } from "./story.ts";

export const NO_WORK: Failure = { outcome: "no-change", reason: "it was marked passed with no work behind it" };

export const CHANGED_FEEDBACK = "the story was changed while you worked on it. Read it afresh.";

export function rejectionIn(answers: Answers): Failure | undefined {
  const reasons = objections(answers).map(oneLine);
  return reasons.length
    ? { outcome: "rejected", reason: `the reviewer sent it back\n${indented(reasons)}` }
    : undefined;
}

export function unexplainedWeakening({ findings, brokenOutput }: Evidence): Failure | undefined {
  const weakenings = findings.filter(isWeakening);
  if (!weakenings.length) return undefined;
  const list = indented(weakenings.map((finding) => `${finding.kind}: ${describeFinding(finding)}`));
  return {
    outcome: "findings",
    reason: `it weakened the tests or checks, and gave no reason\n${list}`,
    tail: brokenOutput,
    advice:
      'Put the tests and checks back, and fix the code. Only if the story itself calls for the change, say why with mark --note "<why>".',
  };
}

export function feedbackFor({ outcome, reason, tail, advice }: Failure, iteration: Iteration | undefined): string {
  const ignored = outcome === "checks-failed" && iteration?.facts.ignored;
  const hint =
    ignored && `The checks run on your commit alone, which lacks these, since git ignores them: ${nameFiles(ignored)}`;
  return [formatFeedback(withoutFullStop(reason), tail), advice, hint].filter(Boolean).join("\n\n");
}

export function brokenFeedback(check: CheckResult): string {
  return formatFeedback(`it had passed, but after later work ${describeFailure(check)}`, check.tail);
}

export function blockingNote({ attempts, notes }: Past, { outcome, reason }: Failure, parked?: string): string {
  const inOneSentence = withoutFullStop(reason.replace(/\n\s*/, ". ").replace(/\.?\n\s*/g, "; "));
  const byAgent = notes ? "" : "Blocked by the agent, which gave no reason.";
  const cause = outcome === "blocked" ? byAgent : `Blocked after attempt ${attempts + 1}: ${inOneSentence}.`;
  return [cause, parked && NOTES.parked(parked)].filter(Boolean).join(" ");
}

export function contradictionNote(check: CheckResult, passes: number): string {
  return `Blocked after it had passed ${passes} times: after later work ${describeFailure(check)}. Another story may contradict it.`;
}
