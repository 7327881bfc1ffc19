// Hiding secrets in text, and in output that comes piece by piece. This is pure.

import type { OutputMask } from "../../core/context.ts";
import { URL_WITH_PASSWORD } from "./find.ts";

const MASK = "***";
/** A line that is longer than this is passed on in parts. Each ends well before the last byte that has come. */
const LONGEST_LINE = 2 ** 20;
const OVERLAP = 2 ** 14;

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
    .map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return alternatives.length ? new RegExp(alternatives.join("|"), "g") : undefined;
}

export function withoutSecrets(text: string, pattern: RegExp | undefined): string {
  return pattern ? text.replace(pattern, MASK) : text;
}

export function masked(text: string, pattern: RegExp | undefined): string {
  return withoutSecrets(text, pattern).replace(URL_WITH_PASSWORD, `$1${MASK}`);
}

/** A secret may be split between two pieces, so the end of a line is waited for. Latin-1 gives every byte back as it was. */
export function newMask(pattern: RegExp | undefined): OutputMask {
  let pending = "";
  return (chunk) => {
    pending += chunk?.toString("latin1") ?? "";
    const hasLineEnd = !chunk || chunk.includes(10) || chunk.includes(13);
    if (!hasLineEnd && pending.length < LONGEST_LINE) return Buffer.alloc(0);
    const lineEnd = chunk ? Math.max(pending.lastIndexOf("\n"), pending.lastIndexOf("\r")) + 1 : pending.length;
    const ready = masked(hasLineEnd ? pending.slice(0, lineEnd) : pending, pattern);
    const end = hasLineEnd ? ready.length : ready.length - OVERLAP;
    pending = hasLineEnd ? pending.slice(lineEnd) : ready.slice(Math.max(end, 0));
    return Buffer.from(ready.slice(0, Math.max(end, 0)), "latin1");
  };
}
