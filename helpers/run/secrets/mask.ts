// Hiding secrets in text, and in output that comes piece by piece. This is pure.

import type { OutputMask } from "../../core/context.ts";
import { escapeRegExp } from "../../text/escape-regexp.ts";
import { URL_WITH_PASSWORD } from "./find.ts";

const MASK = "***";
/** A line that is longer than this is passed on in parts. Each ends well before the last byte that has come. */
const LONGEST_LINE = 2 ** 20;
const OVERLAP = 2 ** 14;

/** An agent's events are JSON, which spells a control character out. */
const ESC = String.raw`(?:\x1b|\\u001[bB])`;
/** What a terminal does not show, and what is stripped from text later: colours, links and control characters. */
const CODES = new RegExp(
  [
    String.raw`${ESC}\[[0-?]*[ -/]*[@-~]`,
    String.raw`${ESC}\][^\x07\x1b\n]{0,2000}?(?:\x07|\\u0007|${ESC}\\{1,2})`,
    String.raw`${ESC}[()][A-Z\d]`,
    String.raw`[\x00-\x08\x0b-\x1f\x7f]|\\u00[01][\da-fA-F]`,
  ].join("|"),
  "g",
);

export function withoutCodes(text: string): string {
  return text.replace(CODES, "");
}

/** For each character that is no part of a code, its index in the text. */
function visibleIndexes(text: string): number[] {
  const indexes: number[] = [];
  let next = 0;
  for (const code of text.matchAll(CODES)) {
    while (next < code.index) indexes.push(next++);
    next += code[0].length;
  }
  while (next < text.length) indexes.push(next++);
  return indexes;
}

/**
 * Masks each match, after its first group if it has one. A match may have codes inside it, as from grep --color.
 * Those are kept, so that a colour still ends.
 */
function hide(text: string, pattern: RegExp): string {
  const visible = withoutCodes(text);
  let [result, done] = ["", 0];
  let indexes: number[] | undefined;
  for (const { 0: whole, 1: kept = "", index } of visible === text ? [] : visible.matchAll(pattern)) {
    indexes ??= visibleIndexes(text);
    const [start = 0, last = 0] = [indexes[index + kept.length], indexes[index + whole.length - 1]];
    result += text.slice(done, start) + MASK + (text.slice(start, last + 1).match(CODES) ?? []).join("");
    done = last + 1;
  }
  // A secret may also be inside a code, such as a link.
  return (result + text.slice(done)).replace(pattern, (_, kept) => (typeof kept === "string" ? kept : "") + MASK);
}

/** It matches each secret as it is, and as JSON or a URL would spell it. `encoding` is how the text was read. */
export function patternOf(secrets: string[], encoding: "utf8" | "latin1"): RegExp | undefined {
  const spellings = secrets.flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(Buffer.from(secret).toString()),
  ]);
  const alternatives = [...new Set(spellings)]
    .map((spelling) => Buffer.from(spelling).toString(encoding))
    .sort((one, other) => other.length - one.length)
    .map(escapeRegExp);
  return alternatives.length ? new RegExp(alternatives.join("|"), "g") : undefined;
}

export function withoutSecrets(text: string, pattern: RegExp | undefined): string {
  return pattern ? hide(text, pattern) : text;
}

export function masked(text: string, pattern: RegExp | undefined): string {
  return hide(withoutSecrets(text, pattern), URL_WITH_PASSWORD);
}

/** A secret may be split between two pieces, so the end of a line is waited for. Latin-1 gives every byte back as it was. */
export function newMask(pattern: RegExp | undefined): OutputMask {
  let pending = "";
  return (chunk) => {
    pending += chunk?.toString("latin1") ?? "";
    const hasLineEnd = !chunk || chunk.includes(10);
    if (!hasLineEnd && pending.length < LONGEST_LINE) return Buffer.alloc(0);
    const lineEnd = chunk ? pending.lastIndexOf("\n") + 1 : pending.length;
    const ready = masked(hasLineEnd ? pending.slice(0, lineEnd) : pending, pattern);
    const end = hasLineEnd ? ready.length : ready.length - OVERLAP;
    pending = hasLineEnd ? pending.slice(lineEnd) : ready.slice(Math.max(end, 0));
    return Buffer.from(ready.slice(0, Math.max(end, 0)), "latin1");
  };
}
