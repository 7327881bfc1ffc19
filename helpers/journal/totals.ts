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
  return {
    iterations: iterations.length,
    attempts: iterations.filter(isAttempt).length,
    seconds: sum(iterations, (iteration) => iteration.seconds),
    tokens: sum(iterations, tokensOf),
    costUsd: sum(iterations, (iteration) => iteration.usage?.costUsd),
  };
}

function sum(iterations: IterationEvent[], figureOf: (iteration: IterationEvent) => number | undefined): Sum {
  let known = 0;
  let missing = 0;
  for (const iteration of iterations) {
    const figure = figureOf(iteration);
    if (figure === undefined) missing++;
    else known += figure;
  }
  // Rounded, so that 0.1 and 0.2 make 0.3.
  return { known: missing > 0 && missing === iterations.length ? null : Math.round(known * 1e8) / 1e8, missing };
}
