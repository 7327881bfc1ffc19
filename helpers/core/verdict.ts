// What an attempt came to, from the facts about it. This is pure.
import type { Fault } from "./blame.ts";
import type { Status } from "./types.ts";

export type Outcome =
  | "passed"
  | "blocked"
  | "rate-limited"
  | "outage"
  | "agent-error"
  | "timeout"
  | "uncommitted"
  | "no-change"
  | "checks-failed"
  | "unfinished";

export interface CheckResult {
  command: string;
  /** Left out when the check timed out. */
  exitCode?: number;
  timedOut?: true;
  seconds: number;
  /** The end of a failed check's output. */
  tail?: string;
}

export interface AttemptFacts {
  /** What the agent left its story marked as. */
  status: Status;
  fault?: Fault;
  timedOut: boolean;
  /** The story has committed work, from this attempt or an earlier one. */
  hasWork: boolean;
  /** Why some of the work is in no commit, if some is not. */
  uncommitted?: string;
  failedCheck?: CheckResult;
}

export interface Verdict {
  outcome: Outcome;
  /** In words that follow "failed: ". Empty for a pass. */
  reason: string;
}

const FAILED_ATTEMPTS: Outcome[] = ["timeout", "uncommitted", "no-change", "checks-failed", "unfinished"];

export function costsAnAttempt(outcome: Outcome): boolean {
  return FAILED_ATTEMPTS.includes(outcome);
}

export function describeFailure({ command, timedOut, exitCode }: CheckResult): string {
  return `the check \`${command}\` ${timedOut ? "timed out" : `exited ${exitCode}`}`;
}

/** Only the checks now stand between this attempt and a pass. */
export function isReadyForChecks({ status, hasWork, uncommitted }: AttemptFacts): boolean {
  return status === "passed" && hasWork && !uncommitted;
}

/** The first row that applies decides. */
export function verdict(facts: AttemptFacts): Verdict {
  const { status, fault, uncommitted, failedCheck } = facts;
  if (status === "blocked") return { outcome: "blocked", reason: "the agent marked it blocked" };
  if (isReadyForChecks(facts) && !failedCheck) return { outcome: "passed", reason: "" };
  if (fault === "limit") return { outcome: "rate-limited", reason: "the agent hit a rate or usage limit" };
  if (fault === "outage") return { outcome: "outage", reason: "the agent's provider is down or out of reach" };
  if (fault && fault !== "story") return { outcome: "agent-error", reason: "the agent could not work" };
  if (facts.timedOut) return { outcome: "timeout", reason: "the agent ran out of time" };
  if (uncommitted) return { outcome: "uncommitted", reason: uncommitted };
  if (failedCheck) return { outcome: "checks-failed", reason: describeFailure(failedCheck) };
  if (status === "passed") return { outcome: "no-change", reason: "it was marked passed with no work behind it" };
  if (fault) return { outcome: "unfinished", reason: "the agent ended with an error" };
  return { outcome: "unfinished", reason: "the agent ended without marking it passed" };
}
