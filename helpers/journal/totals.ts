import type { IterationEvent, Outcome } from "./types.ts";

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
}

const FREE_OUTCOMES = new Set<Outcome>(["rate-limited", "agent-error", "interrupted", "strayed"]);

export function isAttempt({ outcome }: { outcome: Outcome }): boolean {
  return !FREE_OUTCOMES.has(outcome);
}

export function tokensOf({ usage }: IterationEvent): number | undefined {
  if (usage?.inputTokens === undefined && usage?.outputTokens === undefined) return undefined;
  return (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
}

export function totalsOf(iterations: IterationEvent[]): Totals {
  return addUp(iterations.map(totalsOfOne));
}

function totalsOfOne(iteration: IterationEvent): Totals {
  return {
    iterations: 1,
    attempts: isAttempt(iteration) ? 1 : 0,
    seconds: sumOfOne(iteration.seconds),
    tokens: sumOfOne(tokensOf(iteration)),
    costUsd: sumOfOne(iteration.usage?.costUsd),
  };
}

function sumOfOne(figure: number | undefined): Sum {
  return figure === undefined ? { known: null, missing: 1 } : { known: figure, missing: 0 };
}

export function addUp(parts: Totals[]): Totals {
  const total = { iterations: 0, attempts: 0, seconds: sumOfOne(0), tokens: sumOfOne(0), costUsd: sumOfOne(0) };
  for (const part of parts) {
    total.iterations += part.iterations;
    total.attempts += part.attempts;
    add(total.seconds, part.seconds);
    add(total.tokens, part.tokens);
    add(total.costUsd, part.costUsd);
  }
  for (const sum of [total.seconds, total.tokens, total.costUsd]) {
    // Rounded, so that 0.1 and 0.2 make 0.3.
    sum.known = sum.missing > 0 && sum.missing === total.iterations ? null : Math.round((sum.known ?? 0) * 1e8) / 1e8;
  }
  return total;
}

function add(sum: Sum, part: Sum): void {
  sum.known = (sum.known ?? 0) + (part.known ?? 0);
  sum.missing += part.missing;
}
