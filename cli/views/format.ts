// How figures and states are worded, alike in the terminal, Markdown and HTML.

import type { Status } from "../../helpers/backlog/types.ts";
import { duration } from "../../helpers/core/text.ts";
import type { TimeSplit } from "../../helpers/history/phases.ts";
import { type Sum, type Totals, wholeSpending } from "../../helpers/history/totals.ts";

export const STATE_ORDER: Status[] = ["passed", "in_progress", "blocked", "todo"];

export const STATUS_WORDS: Record<Status, string> = {
  passed: "passed",
  in_progress: "in progress",
  blocked: "blocked",
  todo: "to do",
};

export function tokenCount(tokens: number): string {
  if (tokens < 1000) return String(tokens);
  if (tokens < 999_500) return `${(tokens / 1e3).toFixed(tokens < 9950 ? 1 : 0)}k`;
  return tokens < 999_950_000 ? `${(tokens / 1e6).toFixed(1)}M` : `${(tokens / 1e9).toFixed(1)}B`;
}

export function dollars(amount: number): string {
  return `$${amount > 0 && amount < 0.01 ? Math.max(amount, 0.0001).toFixed(4) : amount.toFixed(2)}`;
}

/** Empty if nothing is known. A lower bound starts with `atLeast`. */
function amount({ known, missing }: Sum, format: (value: number) => string, atLeast: string): string {
  if (known === null || (known === 0 && missing > 0)) return "";
  return `${missing > 0 ? atLeast : ""}${format(known)}`;
}

/** An agent that reports no tokens, or no cost, did not work for nothing. So a zero is left out too. */
function amounts(totals: Totals, atLeast: string): [time: string, tokens: string, cost: string] {
  const { tokens, costUsd } = wholeSpending(totals);
  return [
    amount(totals.clockSeconds ?? totals.seconds, duration, atLeast),
    tokens.known ? amount(tokens, tokenCount, atLeast) : "",
    costUsd.known ? amount(costUsd, dollars, atLeast) : "",
  ];
}

/** Time, tokens and cost, as cells of a table. A cell is empty if its figure is not known. */
export function figures(totals: Totals): [time: string, tokens: string, cost: string] {
  return totals.iterations > 0 || totals.clockSeconds ? amounts(totals, "≥") : ["", "", ""];
}

export function hasFigures({ iterations, acceptance }: Totals): boolean {
  return iterations > 0 || acceptance !== undefined;
}

export interface NamedFigure {
  value: string;
  name: string;
  note?: string;
}

/** The figures that are known, under the names that every view gives them. */
export function namedFigures(totals: Totals): NamedFigure[] {
  const { attempts, iterations, clockSeconds, review, acceptance } = totals;
  const [time, tokens, cost] = amounts(totals, "at least ");
  const uncounted = iterations > attempts ? `+${iterations - attempts} not counted` : "";
  const shares = (format: (value: number) => string, reviews?: number, accepting?: number | null): string => {
    const parts = [reviews && `reviews ${format(reviews)}`, accepting && `acceptance ${format(accepting)}`];
    return reviews || accepting ? `of which ${parts.filter(Boolean).join(", ")}` : "";
  };
  return [
    { value: String(attempts), name: attempts === 1 ? "attempt" : "attempts", note: uncounted },
    { value: time, name: clockSeconds ? "on the clock" : "" },
    { value: tokens, name: "tokens", note: cost ? "" : shares(tokenCount, review?.tokens, acceptance?.tokens.known) },
    { value: cost, name: "spent", note: shares(dollars, review?.costUsd, acceptance?.costUsd.known) },
  ].filter(({ value }) => value);
}

/** The totals on one line: "2 attempts · 3m 10s on the clock · 41k tokens · at least $0.52 spent". */
export function spending(totals: Totals): string {
  return namedFigures(totals)
    .map(({ value, name, note }) => [value, name, note && `(${note})`].filter(Boolean).join(" "))
    .join(" · ");
}

/** Why the tokens or the cost are only a lower bound, if they are. */
export function gapsIn(totals: Totals): string | undefined {
  const { tokens, costUsd } = wholeSpending(totals);
  const partial = Object.entries({ tokens, cost: costUsd }).filter(([, { known, missing }]) => known && missing > 0);
  if (partial.length === 0) return undefined;
  return `Not every call of an agent reported its ${partial.map(([name]) => name).join(" and ")}.`;
}

/** Gives a filter for a table's cells, which drops each column that is empty in all of these rows. */
export function filledColumns(rows: string[][]): <Cell>(cells: Cell[]) => Cell[] {
  return (cells) => cells.filter((_, column) => rows.some((row) => row[column]));
}

export function storyCount(counts: Record<Status, number>): number {
  return STATE_ORDER.reduce((sum, status) => sum + counts[status], 0);
}

/** "5 of 9 passed · 1 blocked · 3 to do" */
export function progress(counts: Record<Status, number>): string {
  const rest = STATE_ORDER.slice(1).filter((status) => counts[status] > 0);
  const others = rest.map((status) => `${counts[status]} ${STATUS_WORDS[status]}`);
  return [`${counts.passed} of ${storyCount(counts)} passed`, ...others].join(" · ");
}

export function secondsAgo(time: string): number {
  return Math.max(0, Math.floor((Date.now() - Date.parse(time)) / 1000));
}

/** In local time, as is `clock`. */
export function dayAndClock(time: string | number): string {
  const date = new Date(time);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())} ${clock(time)}`;
}

export function clock(time: string | number): string {
  const date = new Date(time);
  return `${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())}`;
}

function twoDigits(value: number): string {
  return String(value).padStart(2, "0");
}

/** JSON.stringify leaves some controls raw that a terminal would obey. */
export function json(value: object, indent = 2): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value, null, indent).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escaped)}\n`;
}

export function describeSplit({ agent, checks, waiting }: TimeSplit, format = duration): string {
  return `agents ${format(agent)}, checks ${format(checks)}, waiting ${format(waiting)}`;
}
