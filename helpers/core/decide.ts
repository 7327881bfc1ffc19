// What comes next: a story, a wait or the end. This is pure.
import type { Fault } from "./blame.ts";
import type { Settings, Story } from "./types.ts";
import type { Outcome } from "./verdict.ts";

/** What one run has used so far. */
export interface Tally {
  iterations: number;
  tokens: number;
  costUsd: number;
  blockedInARow: number;
  errorsInARow: number;
  /** These two count since the agent last worked. */
  waits: number;
  waitedSeconds: number;
}

export interface Situation {
  allPassed: boolean;
  hasReadyStory: boolean;
  stopRequested: boolean;
  /** The most iterations for this run. */
  limit: number;
  settings: Settings;
  tally: Tally;
}

export type Halt = "complete" | "stop-requested" | "needs-person" | "blocked-streak" | "budget" | "iteration-limit";
export type GivingUp = "login" | "credit" | "agent-errors" | "wait-limit";
export type Retry = { kind: "wait"; seconds: number } | { kind: "end"; reason: GivingUp };

const LONGEST_STREAK = 3;
const LONGEST_BACKOFF_SECONDS = 900;
const PROVIDERS_OUTCOMES: Outcome[] = ["rate-limited", "outage"];

export function emptyTally(): Tally {
  return { iterations: 0, tokens: 0, costUsd: 0, blockedInARow: 0, errorsInARow: 0, waits: 0, waitedSeconds: 0 };
}

/** The stories that can start, in the order to take them: one in progress, then by priority and place in the file. */
export function readyStories(stories: Story[]): Story[] {
  const passed = new Set(stories.filter((story) => story.status === "passed").map((story) => story.id));
  const unblocked = stories.filter(
    ({ status, dependsOn = [] }) => status === "todo" && dependsOn.every((id) => passed.has(id)),
  );
  const inProgress = stories.filter((story) => story.status === "in_progress");
  return [...inProgress, ...unblocked.sort((one, other) => one.priority - other.priority)];
}

export function spentBudget(
  settings: Settings,
  tally: Pick<Tally, "costUsd" | "tokens">,
): "budgetUsd" | "budgetTokens" | undefined {
  if (tally.costUsd >= (settings.budgetUsd ?? Infinity)) return "budgetUsd";
  return tally.tokens >= (settings.budgetTokens ?? Infinity) ? "budgetTokens" : undefined;
}

export function decide({ allPassed, hasReadyStory, stopRequested, limit, settings, tally }: Situation): Halt | "go" {
  if (allPassed) return "complete";
  if (stopRequested) return "stop-requested";
  if (!hasReadyStory) return "needs-person";
  if (tally.blockedInARow >= LONGEST_STREAK) return "blocked-streak";
  if (spentBudget(settings, tally)) return "budget";
  if (tally.iterations >= limit) return "iteration-limit";
  return "go";
}

export function needsRetry(outcome: Outcome): boolean {
  return outcome === "agent-error" || PROVIDERS_OUTCOMES.includes(outcome);
}

/** `advanced` says that the agent changed the story's work, even if it was then cut off. */
export function countIteration(tally: Tally, outcome: Outcome, blocked: boolean, advanced = false): Tally {
  const isStalled = needsRetry(outcome) && !advanced;
  return {
    ...tally,
    iterations: tally.iterations + (PROVIDERS_OUTCOMES.includes(outcome) ? 0 : 1),
    blockedInARow: outcome === "passed" ? 0 : tally.blockedInARow + (blocked ? 1 : 0),
    errorsInARow: outcome === "agent-error" ? tally.errorsInARow + 1 : 0,
    waits: isStalled ? tally.waits : 0,
    waitedSeconds: isStalled ? tally.waitedSeconds : 0,
  };
}

export function countWait(tally: Tally, seconds: number): Tally {
  return { ...tally, waits: tally.waits + 1, waitedSeconds: tally.waitedSeconds + seconds };
}

export function backoffSeconds(first: number, waitsSoFar: number): number {
  return Math.min(first * 2 ** waitsSoFar, LONGEST_BACKOFF_SECONDS);
}

/** After a fault that was not the story's. `resetSeconds` is the time until a limit resets, if the agent gave one. */
export function decideRetry(fault: Fault, resetSeconds: number | undefined, settings: Settings, tally: Tally): Retry {
  if (fault === "login" || fault === "credit") return { kind: "end", reason: fault };
  if (tally.errorsInARow >= LONGEST_STREAK) return { kind: "end", reason: "agent-errors" };
  const remaining = settings.maxWaitSeconds - tally.waitedSeconds;
  if (remaining < Math.max(resetSeconds ?? 0, 0.001)) return { kind: "end", reason: "wait-limit" };

  const backoff = backoffSeconds(settings.retrySeconds, tally.waits);
  // A reset time that did not hold the first time is not trusted to be long enough.
  const wanted = resetSeconds === undefined ? backoff : Math.max(resetSeconds + 1, tally.waits ? backoff : 0);
  return { kind: "wait", seconds: Math.round(Math.min(wanted, remaining) * 1000) / 1000 };
}
