// progress.txt lives in the user's checkout. Each lane gets a copy, and what an agent adds to that is brought home.

import { writeFileSync } from "node:fs";
import { END_OF_PATTERNS } from "../../core/brief.ts";
import { at } from "../../core/context.ts";
import { makeRunsFolder, readText, remove, replaceFile } from "../../core/files.ts";
import { PATTERNS_HEADING, PROGRESS } from "../../core/paths.ts";
import type { Lane } from "./index.ts";

function linesOf(text: string): string[] {
  return text ? text.replace(/\n$/, "").split("\n") : [];
}

/** The index of the first line after the patterns. */
function endOfPatterns(lines: string[]): number {
  const start = lines.findIndex((line) => line.trim() === PATTERNS_HEADING) + 1;
  const end = lines.findIndex((line, index) => index >= start && END_OF_PATTERNS.test(line));
  return start && (end < 0 ? lines.length : end);
}

/** Adds to `shared` the lines that `after` has and `before` lacks. No agent can take a line away from the others. */
export function withAdditions(shared: string, before: string, after: string): string {
  const lines = linesOf(shared);
  if (after.startsWith(before)) lines.push(...linesOf(after.slice(before.length)));
  else {
    const [known, written] = [new Set(linesOf(before)), linesOf(after)];
    const isNew = (line: string): boolean => !known.has(line) && line.trim() !== "";
    const boundary = endOfPatterns(written);
    lines.splice(endOfPatterns(lines), 0, ...written.slice(0, boundary).filter(isNew));
    lines.push(...written.slice(boundary).filter(isNew));
  }
  return lines.map((line) => `${line}\n`).join("");
}

export function lendProgress(lane: Lane): string {
  const text = readText(at(lane.home, PROGRESS)) || `${PATTERNS_HEADING}\n`;
  remove(at(lane, PROGRESS));
  for (const file of [at(lane, PROGRESS), `${lane.stateFolder}/progress.txt`]) writeFileSync(file, text);
  return text;
}

export function bringProgressHome(lane: Lane): void {
  const lent = `${lane.stateFolder}/progress.txt`;
  const [before, after] = [readText(lent), lane.secrets.mask(readText(at(lane, PROGRESS)))];
  if (before && after && after !== before) {
    const shared = at(lane.home, PROGRESS);
    replaceFile(shared, withAdditions(readText(shared) || before, before, after), {
      scratchFolder: makeRunsFolder(lane.home.root),
    });
  }
  remove(lent);
}
