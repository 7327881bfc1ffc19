// What the Markdown and the HTML report both say. It is all raw text, which each escapes in its own way.

import { duration } from "../../../helpers/core/text.ts";
import { asFollowUp, type FollowUp } from "../../../helpers/history/follow-ups.ts";
import type { Totals } from "../../../helpers/history/totals.ts";
import { isAttempt } from "../../../helpers/history/totals.ts";
import type { Outcome } from "../../../helpers/history/types.ts";
import { safeOutput } from "../../../helpers/terminal/text.ts";
import { countOf, listOf } from "../../../helpers/text/wording.ts";
import { dollars, figures, STATUS_WORDS, tokenCount } from "../format.ts";
import type { AcceptanceReport, IterationReport, RunReport, StoryReport } from "./model.ts";

const OUTCOME_WORDS: Record<Outcome, string> = {
  passed: "passed",
  blocked: "blocked by the agent",
  "rate-limited": "rate limited",
  outage: "provider down",
  "agent-error": "agent error",
  timeout: "timed out",
  uncommitted: "work left uncommitted",
  "no-change": "nothing changed",
  "checks-failed": "checks failed",
  unfinished: "unfinished",
  interrupted: "interrupted",
  strayed: "left the branch",
  conflict: "conflicted with other work",
  findings: "weakened the tests",
  rejected: "sent back by the review",
  unreviewed: "the review gave no verdict",
  refused: "its commit was refused",
  proven: "proven, not landed",
};

const ENDING_WORDS: Record<RunReport["reason"], string> = {
  complete: "every story passed",
  unaccepted: "the feature was not accepted",
  "stop-requested": "stopped on request",
  "iteration-limit": "iteration limit",
  budget: "budget spent",
  "wait-limit": "waited too long",
  checks: "a check that no story could pass",
  "agent-errors": "repeated agent errors",
  login: "agent not logged in",
  credit: "agent out of credit",
  strayed: "left the branch",
  "needs-person": "needs a person",
  "blocked-streak": "three blocked in a row",
  deadline: "deadline",
  proven: "proven, not landed",
  signal: "interrupted",
  error: "error",
  running: "still running",
  crashed: "crashed",
  unknown: "on another host",
};

/** Titled values that are shown as code. */
export type Facts = [label: string, values: string[]][];

export const TOTALS_HEADINGS = ["Attempts", "Time", "Tokens", "Cost"];

export function totalsCells(totals: Totals): string[] {
  return [totals.iterations > 0 ? String(totals.attempts) : "", ...figures(totals)];
}

// A newer driver may write a word that is not in the tables.
function outcomeWords(outcome: Outcome): string {
  return OUTCOME_WORDS[outcome] ?? outcome;
}

export const RUN_HEADINGS = ["Ending", "Waited", "Passed", "Attempts", "On the clock", "Tokens", "Cost"];

export function endingWords(reason: RunReport["reason"]): string {
  return ENDING_WORDS[reason] ?? reason;
}

export function runCells(run: RunReport): string[] {
  const waited = waitedIn(run);
  return [
    endingWords(run.reason),
    waited > 0 ? duration(waited) : "",
    String(run.passed.length),
    ...totalsCells(run.totals),
  ];
}

export function waitedIn({ waits, reason, ended }: RunReport): number {
  return waits.reduce((sum, wait) => sum + waitSeconds(wait, reason, ended), 0);
}

/** The journal has how long a wait was to last. A stop cuts it short. */
export function waitSeconds(wait: RunReport["waits"][number], reason: RunReport["reason"], ended: string): number {
  const end = reason === "running" ? Date.now() : Date.parse(ended) + 1000;
  return Math.max(0, Math.min(wait.seconds, (end - Date.parse(wait.began)) / 1000));
}

/** A story's status, with what qualifies it. */
export function verdictOf({ status, proof, flags, waitsOn, iterations }: StoryReport): string {
  const last = iterations.at(-1);
  if (status === "passed") {
    if (!proof) return "passed, no proof on record";
    return flags?.length ? "passed, review it" : "passed";
  }
  if (status === "todo" && last?.outcome === "proven") return outcomeWords(last.outcome);
  if (status === "todo") return waitsOn.length > 0 ? `waits on ${listOf(waitsOn, "and", 4)}` : "to do";
  if (!last || last.outcome === "blocked" || last.outcome === "passed") return STATUS_WORDS[status];
  return `${STATUS_WORDS[status]}: ${outcomeWords(last.outcome)}`;
}

export function needsYou({ blocked, flags }: StoryReport): boolean {
  return blocked !== null || Boolean(flags?.length);
}

/** The command that shows what a flagged story changed. */
export function diffCommand({ flags, base, commit }: StoryReport): string | undefined {
  return base && flags?.length ? `git diff ${shortCommit(base)} ${shortCommit(commit)}` : undefined;
}

/** What was shown of a story that has passed, and who did the work. */
export function proofWords({ proof, builders, reviewer }: StoryReport): string {
  const shown = proof?.map((part) =>
    part === "reviewed" && reviewer ? `reviewed by ${reviewer}` : part.replaceAll("-", " "),
  );
  return [
    shown && `Proven: ${shown.join(", ") || "only that work was committed"}.`,
    builders.length && `Built by ${listOf(builders)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export interface Answer {
  text: string;
  holds: boolean | null;
  evidence: string | null;
}

/**
 * Each criterion and each reviewed finding, with the reviewer's answer if there is one, and then its concerns.
 * A concern is left out if it is among the follow-ups that the report lists.
 */
export function answersOf({ criteria, reviewedFindings, concerns }: StoryReport, listed: FollowUp[]): Answer[] {
  const unlisted = concerns.filter((concern) => !listed.some(({ text }) => text === asFollowUp(concern)));
  return [
    ...criteria.map(({ text, met, evidence }) => ({ text, holds: met, evidence })),
    ...reviewedFindings.map(({ kind, text, justified, evidence }) => ({
      text: `Finding, ${kind}: ${text}`,
      holds: justified,
      evidence,
    })),
    ...unlisted.map((text) => ({ text: `The reviewer's concern: ${text}`, holds: null, evidence: null })),
  ];
}

export function iterationTitle(iteration: IterationReport): string {
  const outcome = outcomeWords(iteration.outcome);
  return isAttempt(iteration) ? `Attempt ${iteration.attempt}: ${outcome}` : `Not counted: ${outcome}`;
}

export function acceptanceTitle({ unmet }: AcceptanceReport): string {
  if (!unmet) return "No verdict";
  return unmet.length > 0 ? `${countOf(unmet.length, "requirement")} not met` : "No gap found";
}

/** Of an iteration or an acceptance, as far as they are known. */
export function iterationFigures({
  agent,
  seconds,
  tokens,
  costUsd,
}: Pick<IterationReport, "agent" | "seconds" | "tokens" | "costUsd">): string {
  const parts = [
    agent,
    seconds !== null && duration(seconds),
    tokens && `${tokenCount(tokens)} tokens`,
    costUsd && dollars(costUsd),
  ];
  return parts.filter(Boolean).join(" · ");
}

export function iterationFacts(iteration: IterationReport): Facts {
  const { outcome, commit, files, restored, log, parked, leftovers, ignored } = iteration;
  // The journal lists no more than this.
  const count = files.length >= 200 ? "The first 200 files" : countOf(files.length, "file");
  const facts: [string, (string | null)[]][] = [
    ["Commit", outcome === "passed" ? [shortCommit(commit)] : []],
    [`${count} changed`, files],
    ["Put back", restored],
    ["New, and ignored by git", ignored],
    ["Log", [log]],
    ["Work parked at", [parked]],
    ["Leftovers set aside at", [leftovers]],
  ];
  return facts
    .map(([label, values]): Facts[number] => [label, values.filter((value): value is string => Boolean(value))])
    .filter(([, values]) => values.length > 0);
}

/** The output that says why an iteration failed: the check's, or else the agent's. */
export function evidenceOf({ failedCheck, agentTail, outcome, reason }: IterationReport): Evidence | undefined {
  const isInWords = ["conflict", "findings", "rejected", "unreviewed", "refused", "interrupted"].includes(outcome);
  if (reason && isInWords)
    return { lead: "Why", output: safeOutput([reason, failedCheck?.tail ?? agentTail].filter(Boolean).join("\n")) };
  if (!failedCheck) return agentTail ? { lead: "The agent's last words", output: safeOutput(agentTail) } : undefined;
  const { command, exitCode, tail } = failedCheck;
  return { command, lead: exitCode === null ? "timed out" : `exited ${exitCode}`, output: safeOutput(tail) };
}

export interface Evidence {
  /** When there is one, `lead` follows it. */
  command?: string;
  lead: string;
  output: string;
}

export function shortCommit(commit: string | null): string {
  return commit?.slice(0, 7) ?? "";
}
