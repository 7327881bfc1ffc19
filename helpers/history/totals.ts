// Adding up attempts, time, tokens and cost. This is pure.

import { tokensOf } from "../agents/budget.ts";
import type { AcceptanceEvent, IterationEvent, Outcome, Usage } from "./types.ts";

/** A sum of figures, some of which may not have been reported. */
export interface Sum {
  /** Null when none was reported. */
  known: number | null;
  /** How many were not, or only in part. Unless this is 0, `known` is a lower bound. */
  missing: number;
}

export interface Spending {
  tokens: Sum;
  costUsd: Sum;
}

/** `seconds`, `tokens` and `costUsd` are sums over the iterations. */
export interface Totals extends Spending {
  iterations: number;
  /** The iterations that count towards blocking a story. */
  attempts: number;
  seconds: Sum;
  /** The part of the tokens and the cost that reviews took. Left out if there were none. */
  review?: { tokens: number; costUsd: number };
  /** Only for runs: how long they lasted. A run that has not ended counts up to its last event, and as missing. */
  clockSeconds?: Sum;
  /** Only for runs: what their acceptances took, on top of the iterations. Left out if there were none. */
  acceptance?: Spending;
}

const FREE_OUTCOMES = new Set<Outcome>(["rate-limited", "outage", "agent-error", "interrupted", "strayed", "proven"]);
const ZERO: Sum = { known: 0, missing: 0 };

export function isAttempt({ outcome, free }: { outcome: Outcome; free?: boolean }): boolean {
  return !free && !FREE_OUTCOMES.has(outcome);
}

export function tokensIn(usage: Usage | undefined): number | undefined {
  if (usage?.inputTokens === undefined && usage?.outputTokens === undefined) return undefined;
  return tokensOf(usage);
}

/** So that 0.1 and 0.2 make 0.3. */
function rounded(figure: number): number {
  return Number.isInteger(figure) ? figure : Math.round(figure * 1e8) / 1e8;
}

export function sumOf(figure: number | null | undefined): Sum {
  return typeof figure === "number" ? { known: figure, missing: 0 } : { known: null, missing: 1 };
}

export function addSums(sums: Sum[]): Sum {
  let known: number | null = sums.length > 0 ? null : 0;
  let missing = 0;
  for (const sum of sums) {
    if (sum.known !== null) known = rounded((known ?? 0) + sum.known);
    missing += sum.missing;
  }
  return { known, missing };
}

function addSpending(parts: Spending[]): Spending {
  return { tokens: addSums(parts.map(({ tokens }) => tokens)), costUsd: addSums(parts.map(({ costUsd }) => costUsd)) };
}

function spendingOfCall(usage: Usage | undefined): Spending {
  return { tokens: sumOf(tokensIn(usage)), costUsd: sumOf(usage?.costUsd) };
}

/** The builder's and the reviewer's together. */
export function spendingOf({ usage, review, lane, agent, phases = [] }: IterationEvent): Spending {
  // An iteration of `run` can take over a build or a review from an earlier one, where it was counted.
  const hadBuilder = lane === undefined || agent !== undefined;
  const hadReviewer = review?.usage !== undefined || (review && phases.some(({ phase }) => phase === "reviewing"));
  const calls = [...(hadBuilder ? [usage] : []), ...(hadReviewer ? [review?.usage] : [])];
  const { tokens, costUsd } = addSpending(calls.map(spendingOfCall));
  const countedOnce = ({ known, missing }: Sum): Sum => ({ known, missing: Math.min(missing, 1) });
  return { tokens: countedOnce(tokens), costUsd: countedOnce(costUsd) };
}

export function noTotals(): Totals {
  return { iterations: 0, attempts: 0, seconds: ZERO, tokens: ZERO, costUsd: ZERO };
}

export function totalsOf(iteration: IterationEvent): Totals {
  const { review, seconds } = iteration;
  return {
    iterations: 1,
    attempts: isAttempt(iteration) ? 1 : 0,
    seconds: sumOf(seconds),
    ...spendingOf(iteration),
    review: review && { tokens: tokensIn(review.usage) ?? 0, costUsd: review.usage?.costUsd ?? 0 },
  };
}

/** Adds up the figures of iterations. */
export function addUp(all: Totals[]): Totals {
  const parts = all.filter(({ iterations }) => iterations > 0);
  const total = (figureOf: (part: Totals) => number | undefined): number =>
    rounded(parts.reduce((sum, part) => sum + (figureOf(part) ?? 0), 0));
  const totals: Totals = {
    iterations: total(({ iterations }) => iterations),
    attempts: total(({ attempts }) => attempts),
    seconds: addSums(parts.map(({ seconds }) => seconds)),
    ...addSpending(parts),
  };
  if (parts.some(({ review }) => review))
    totals.review = { tokens: total(({ review }) => review?.tokens), costUsd: total(({ review }) => review?.costUsd) };
  return totals;
}

export interface RunFigures {
  /** The times of its first and last events. */
  first: string;
  last: string;
  end?: { seconds: number };
  acceptances: AcceptanceEvent[];
  /** Of its iterations alone. */
  iterationTotals: Totals;
}

/** The one source of the figures that a run's summary, `status` and the reports give, for one run or for all. */
export function totalsOfRuns(runs: RunFigures[]): Totals {
  const totals = addUp(runs.map(({ iterationTotals }) => iterationTotals));
  totals.clockSeconds = addSums(runs.map(lengthOf));
  const acceptances = runs.flatMap((run) => run.acceptances);
  if (acceptances.length > 0) totals.acceptance = addSpending(acceptances.map(({ usage }) => spendingOfCall(usage)));
  return totals;
}

function lengthOf({ first, last, end }: RunFigures): Sum {
  if (end) return sumOf(end.seconds);
  return { known: Math.max(0, Date.parse(last) - Date.parse(first)) / 1000, missing: 1 };
}

/** What the builders, the reviewers and the acceptances took together. */
export function wholeSpending(totals: Totals): Spending {
  return addSpending(totals.acceptance ? [totals, totals.acceptance] : [totals]);
}
