// What a builder or a reviewer noticed outside its story. It is shown to the user, and never built unasked.

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Prd } from "../backlog/types.ts";
import { makeRunsFolder, parseJson, readText } from "../core/files.ts";
import { RUNS } from "../core/paths.ts";
import { asLine } from "../plan/plan-form.ts";

/** An agent adds a line to this file for each. */
export const FOLLOW_UPS_IN_LANE = `${RUNS}/follow-ups.txt`;
const STORE = `${RUNS}/follow-ups.jsonl`;
const MOST_AT_ONCE = 5;
const LONGEST = 500;

export interface FollowUp {
  /** It stays the same for as long as the branch does. */
  number: number;
  story: string;
  text: string;
}

type Entry = Omit<FollowUp, "number"> & { branch: string };

/** The text under which an agent's note is kept. */
export function asFollowUp(note: string): string {
  return asLine(note.replace(/^\s*[-*] /, "")).slice(0, LONGEST);
}

export function recordFollowUps(root: string, branch: string, story: string, lines: string): void {
  const texts = lines.split("\n").map(asFollowUp).filter(Boolean);
  if (!texts.length) return;
  makeRunsFolder(root);
  appendFileSync(
    join(root, STORE),
    texts
      .slice(0, MOST_AT_ONCE)
      .map((text) => `${JSON.stringify({ branch, story, text })}\n`)
      .join(""),
  );
}

/** Those that no story has taken up. */
export function openFollowUps(root: string, { branchName, userStories }: Prd): FollowUp[] {
  const entries = readText(join(root, STORE))
    .split("\n")
    .map((line) => parseJson<Entry>(line));
  const own = entries.filter((entry): entry is Entry => entry?.branch === branchName && typeof entry.text === "string");
  return own
    .filter((entry, index) => own.findIndex(({ text }) => text === entry.text) === index)
    .map(({ story, text }, index) => ({ number: index + 1, story: String(story), text }))
    .filter(({ text }) => !userStories.some(({ description }) => description.endsWith(`\n\n${text}`)));
}
