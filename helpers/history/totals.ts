import type { IterationEvent, Outcome, Usage } from "./types.ts";

/** A sum over iterations, some of which may not have reported the figure. */
export interface Sum {
  /** Null when none of them reported it. */
  known: number | null;
  /** How many did not. Unless this is 0, `known` is a lower bound. */
  missing: number;
}

export interface Totals {
  iterations: number;
  /** The iterations that count towards blocking a story. */
  attempts: number;
  seconds: Sum;
  tokens: Sum;
  costUsd: Sum;
  /** The part of the above that reviews took. Left out if there were none. */
  review?: { tokens: number; costUsd: number };
}

const FREE_OUTCOMES = new Set<Outcome>(["rate-limited", "outage", "agent-error", "interrupted", "strayed", "proven"]);

export function isAttempt({ outcome, free }: { outcome: Outcome; free?: boolean }): boolean {
  return !free && !FREE_OUTCOMES.has(outcome);
}

export function tokensIn(usage: Usage | undefined): number | undefined {
  if (usage?.inputTokens === undefined && usage?.outputTokens === undefined) return undefined;
  return (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
}

/** The builder's and the reviewer's together. An iteration of `run` that started no builder is known to have cost nothing for one. */
export function spendingOf({ usage, review, lane, agent }: IterationEvent): { tokens?: number; costUsd?: number } {
  const nothing = lane !== undefined && agent === undefined ? 0 : undefined;
  const sum = (built = nothing, reviewed?: number): number | undefined =>
    reviewed === undefined ? built : rounded((built ?? 0) + reviewed);
  return {
    tokens: sum(tokensIn(usage), tokensIn(review?.usage)),
    costUsd: sum(usage?.costUsd, review?.usage?.costUsd),
  };
}

/** So that 0.1 and 0.2 make 0.3. */
function rounded(figure: number): number {
  return Number.isInteger(figure) ? figure : Math.round(figure * 1e8) / 1e8;
}

function addReview(totals: Totals, tokens = 0, costUsd = 0): void {
  totals.review = {
    tokens: (totals.review?.tokens ?? 0) + tokens,
    costUsd: rounded((totals.review?.costUsd ?? 0) + costUsd),
  };
}

export function noTotals(): Totals {
  const none = (): Sum => ({ known: 0, missing: 0 });
  return { iterations: 0, attempts: 0, seconds: none(), tokens: none(), costUsd: none() };
}

export function addIteration(totals: Totals, iteration: IterationEvent): void {
  const count = ++totals.iterations;
  if (isAttempt(iteration)) totals.attempts++;
  add(totals.seconds, iteration.seconds, count);
  const { tokens, costUsd } = spendingOf(iteration);
  add(totals.tokens, tokens, count);
  add(totals.costUsd, costUsd, count);
  if (iteration.review) addReview(totals, tokensIn(iteration.review.usage), iteration.review.usage?.costUsd);
}

export function addUp(parts: Totals[]): Totals {
  const totals = noTotals();
  for (const part of parts.filter(({ iterations }) => iterations > 0)) {
    totals.iterations += part.iterations;
    totals.attempts += part.attempts;
    if (part.review) addReview(totals, part.review.tokens, part.review.costUsd);
    for (const name of ["seconds", "tokens", "costUsd"] as const) {
      add(totals[name], part[name].known ?? undefined, totals.iterations, part[name].missing);
    }
  }
  return totals;
}

/** `count` is how many iterations the sum covers afterwards. */
function add(sum: Sum, figure: number | undefined, count: number, missing = figure === undefined ? 1 : 0): void {
  sum.missing += missing;
  const known = (sum.known ?? 0) + (figure ?? 0);
  sum.known = sum.missing === count ? null : rounded(known);
}
