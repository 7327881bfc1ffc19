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

const FREE_OUTCOMES = new Set<Outcome>(["rate-limited", "outage", "agent-error", "interrupted", "strayed"]);

export function isAttempt({ outcome }: { outcome: Outcome }): boolean {
  return !FREE_OUTCOMES.has(outcome);
}

export function tokensOf({ usage }: IterationEvent): number | undefined {
  if (usage?.inputTokens === undefined && usage?.outputTokens === undefined) return undefined;
  return (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
}

export function noTotals(): Totals {
  const none = (): Sum => ({ known: 0, missing: 0 });
  return { iterations: 0, attempts: 0, seconds: none(), tokens: none(), costUsd: none() };
}

export function addIteration(totals: Totals, iteration: IterationEvent): void {
  const count = ++totals.iterations;
  if (isAttempt(iteration)) totals.attempts++;
  add(totals.seconds, iteration.seconds, count);
  add(totals.tokens, tokensOf(iteration), count);
  add(totals.costUsd, iteration.usage?.costUsd, count);
}

export function addUp(parts: Totals[]): Totals {
  const totals = noTotals();
  for (const part of parts.filter(({ iterations }) => iterations > 0)) {
    totals.iterations += part.iterations;
    totals.attempts += part.attempts;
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
  // Rounded, so that 0.1 and 0.2 make 0.3.
  sum.known = sum.missing === count ? null : Number.isInteger(known) ? known : Math.round(known * 1e8) / 1e8;
}
