import { readFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../user-error.ts";
import type { CheckResult, IterationEvent, JournalEvent } from "./types.ts";

export const JOURNAL_FILE = ".ralph/runs/journal.jsonl";

export interface Journal {
  events: JournalEvent[];
  /** Lines that are torn, damaged or of another version. */
  skipped: number;
}

/** A missing journal is an empty one. */
export function readJournal(root: string): Journal {
  const journal: Journal = { events: [], skipped: 0 };
  for (const line of linesOf(join(root, JOURNAL_FILE))) {
    const event = parse(line);
    if (event && isWhole(event)) journal.events.push(event);
    else if (line.trim() !== "") journal.skipped++;
  }
  return journal;
}

function linesOf(file: string): string[] {
  try {
    return readFileSync(file, "utf8").split("\n");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return [];
    throw new UserError(`${JOURNAL_FILE} cannot be read (${code}). Make it readable, or move it away.`);
  }
}

function parse(line: string): JournalEvent | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

const isText = (value: unknown): boolean => typeof value === "string";
const isAmount = (value: unknown): boolean => Number.isFinite(value) && (value as number) >= 0;
const textOrAbsent = (value: unknown): boolean => value === undefined || isText(value);
const amountOrAbsent = (value: unknown): boolean => value === undefined || isAmount(value);

/** The journal is in the agent's reach, so readers rely on no field that is not checked here. */
function isWhole(event: JournalEvent): boolean {
  if (event.v !== 1 || !isText(event.run) || !isText(event.branch)) return false;
  if (!isText(event.time) || Number.isNaN(Date.parse(event.time))) return false;
  switch (event.event) {
    case "iteration":
      return isWholeIteration(event);
    case "wait":
      return isAmount(event.seconds) && isText(event.reason);
    case "run-end":
      return isAmount(event.seconds) && isText(event.reason) && isText(event.message) && isAmount(event.exitCode);
    default:
      return event.event === "run-start";
  }
}

function isWholeIteration(event: IterationEvent): boolean {
  const { usage, files, checks, restored = [] } = event;
  return (
    [event.story, event.title, event.outcome, event.base, event.log].every(isText) &&
    [event.commit, event.tail, event.parked, event.leftovers].every(textOrAbsent) &&
    isAmount(event.attempt) &&
    [event.seconds, usage?.inputTokens, usage?.cachedTokens, usage?.outputTokens, usage?.costUsd].every(
      amountOrAbsent,
    ) &&
    isListOf(files, isText) &&
    isListOf(restored, isText) &&
    isListOf(checks, isWholeCheck)
  );
}

function isWholeCheck(check: CheckResult): boolean {
  return (
    isText(check?.command) && isAmount(check.seconds) && amountOrAbsent(check.exitCode) && textOrAbsent(check.tail)
  );
}

function isListOf<Item>(list: Item[], isItem: (item: Item) => boolean): boolean {
  return Array.isArray(list) && list.every(isItem);
}
