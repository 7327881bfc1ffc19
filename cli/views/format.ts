// How figures and states are worded, alike in the terminal, Markdown and HTML.

import type { Status } from "../../helpers/backlog/types.ts";
import type { TimeSplit } from "../../helpers/history/phases.ts";
import type { Sum, Totals } from "../../helpers/history/totals.ts";
import { countOf } from "../../helpers/text/wording.ts";

export const STATE_ORDER: Status[] = ["passed", "in_progress", "blocked", "todo"];

export const STATUS_WORDS: Record<Status, string> = {
  passed: "passed",
  in_progress: "in progress",
  blocked: "blocked",
  todo: "to do",
};

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return seconds > 0 && whole === 0 ? "<1s" : `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${twoDigits(whole % 60)}s`;
  const minutes = Math.round(whole / 60);
  return `${Math.floor(minutes / 60)}h ${twoDigits(minutes % 60)}m`;
}

export function tokenCount(tokens: number): string {
  if (tokens < 1000) return String(tokens);
  if (tokens < 999_500) return `${(tokens / 1e3).toFixed(tokens < 9950 ? 1 : 0)}k`;
  return tokens < 999_950_000 ? `${(tokens / 1e6).toFixed(1)}M` : `${(tokens / 1e9).toFixed(1)}B`;
}

export function dollars(amount: number): string {
  return `$${amount > 0 && amount < 0.01 ? Math.max(amount, 0.0001).toFixed(4) : amount.toFixed(2)}`;
}

/** Time, tokens and cost, for a table. A lower bound starts with ≥. With no iterations the cells are empty. */
export function figures({ iterations, seconds, tokens, costUsd }: Totals): [string, string, string] {
  if (iterations === 0) return ["", "", ""];
  return [figure(seconds, duration), figure(tokens, tokenCount), figure(costUsd, dollars)];
}

function figure({ known, missing }: Sum, format: (value: number) => string): string {
  return known === null ? "unknown" : `${missing > 0 ? "≥" : ""}${format(known)}`;
}

/** The totals as one sentence's worth: "2 attempts · 3m 10s · 41k tokens · at least $0.52". */
export function spending({ attempts, seconds, tokens, costUsd, review }: Totals): string {
  const phrase = (name: string, sum: Sum, format: (value: number) => string): string =>
    sum.known === null ? `${name} unknown` : figure(sum, format).replace("≥", "at least ");
  return [
    countOf(attempts, "attempt"),
    phrase("time", seconds, duration),
    phrase("tokens", tokens, (count) => `${tokenCount(count)} tokens`),
    phrase("cost", costUsd, dollars),
    review && reviewShare(review),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** What reviews took of the figures before it. Empty if the reviewer reported nothing. */
export function reviewShare({ tokens, costUsd }: { tokens: number | null; costUsd: number | null }): string {
  const parts = [tokens && `${tokenCount(tokens)} tokens`, costUsd && dollars(costUsd)].filter(Boolean);
  return parts.length ? `of which review ${parts.join(", ")}` : "";
}

/** Why a total is only a lower bound, if one is. */
export function gapsIn({ iterations, seconds, tokens, costUsd }: Totals): string | undefined {
  const gaps = Object.entries({ time: seconds, tokens, cost: costUsd })
    .filter(([, { known, missing }]) => known !== null && missing > 0)
    .map(([name, { missing }]) => `${name} for ${missing}`);
  return gaps.length > 0 ? `Not reported: ${gaps.join(", ")} of ${iterations} iterations.` : undefined;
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

/** In local time, as is `clock`. */
export function dayAndClock(time: string | number): string {
  const date = new Date(time);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())} ${clock(time)}`;
}

export function clock(time: string | number, withSeconds = false): string {
  const date = new Date(time);
  const parts = [date.getHours(), date.getMinutes(), ...(withSeconds ? [date.getSeconds()] : [])];
  return parts.map(twoDigits).join(":");
}

function twoDigits(value: number): string {
  return String(value).padStart(2, "0");
}

/** JSON.stringify leaves some controls raw that a terminal would obey. */
export function json(value: object, indent = 2): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value, null, indent).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escaped)}\n`;
}

export function describeSplit({ agent, checks, waiting }: TimeSplit): string {
  return `agents ${duration(agent)}, checks ${duration(checks)}, waiting ${duration(waiting)}`;
}
