import { readFileSync } from "node:fs";
import { join } from "node:path";
import { JOURNAL } from "../core/paths.ts";
import { UserError } from "../core/user-error.ts";
import type { Finding } from "../proof/finding.ts";
import type { CheckResult, Flake, IterationEvent, JournalEvent, Usage } from "./types.ts";

const NEWLINE = 10;
/** Decoding a piece at a time lets each be freed early, so a long journal is never in memory as text. */
const PIECE_BYTES = 32 * 1024;

/** Visits each event in order, and gives the number of lines that are torn, damaged or of another version. */
export function visitEvents(bytes: Buffer, visit: (event: JournalEvent) => void): number {
  let skipped = 0;
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = bytes.indexOf(NEWLINE, start + PIECE_BYTES) + 1 || bytes.length;
    for (const line of bytes.toString("utf8", start, end).split("\n")) {
      const event = line && parse(line);
      if (event && isWhole(event)) visit(event);
      else if (line.trim() !== "") skipped++;
    }
  }
  return skipped;
}

/** A missing journal is an empty one. */
export function readJournal(root: string): Buffer {
  try {
    return readFileSync(join(root, JOURNAL));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return Buffer.alloc(0);
    throw new UserError(`${JOURNAL} cannot be read (${code}). Make it readable, or move it away.`);
  }
}

export function lastRunBranch(root: string): string | undefined {
  let branch: string | undefined;
  visitEvents(readJournal(root), (event) => {
    branch = event.branch || branch;
  });
  return branch;
}

function parse(line: string): JournalEvent | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

const TIME = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?Z$/;

const isText = (value: unknown): boolean => typeof value === "string";
const isAmount = (value: unknown): boolean => Number.isFinite(value) && (value as number) >= 0;
const textOrAbsent = (value: unknown): boolean => value === undefined || isText(value);
const amountOrAbsent = (value: unknown): boolean => value === undefined || isAmount(value);

/** The journal is in the agent's reach, so readers rely on no field that is not checked here. */
function isWhole(event: JournalEvent): boolean {
  if (event.v !== 1 || !isText(event.run) || !isText(event.branch)) return false;
  if (!isText(event.time) || !TIME.test(event.time)) return false;
  switch (event.event) {
    case "iteration":
      return isWholeIteration(event);
    case "wait":
      return isAmount(event.seconds) && isText(event.reason);
    case "acceptance":
      return (
        isText(event.agent) &&
        isText(event.log) &&
        isAmount(event.seconds) &&
        isWholeUsage(event.usage) &&
        isListOf(event.unmet ?? [], isText)
      );
    case "run-end":
      return (
        isAmount(event.seconds) &&
        isText(event.reason) &&
        isText(event.message) &&
        isAmount(event.exitCode) &&
        isListOf(event.flakes ?? [], isWholeFlake) &&
        Object.values(event.limits ?? {}).every(isAmount)
      );
    default:
      return event.event === "run-start";
  }
}

function isWholeIteration(event: IterationEvent): boolean {
  const { usage, files, checks, restored = [], ignored = [] } = event;
  return (
    isText(event.story) &&
    isText(event.title) &&
    isText(event.outcome) &&
    isText(event.base) &&
    isText(event.log) &&
    textOrAbsent(event.commit) &&
    textOrAbsent(event.tail) &&
    textOrAbsent(event.parked) &&
    textOrAbsent(event.leftovers) &&
    isAmount(event.attempt) &&
    amountOrAbsent(event.seconds) &&
    isWholeUsage(usage) &&
    isListOf(files, isText) &&
    isListOf(restored, isText) &&
    isListOf(ignored, isText) &&
    isListOf(checks, isWholeCheck) &&
    isListOf(event.flakes ?? [], isWholeFlake) &&
    isListOf(event.phases ?? [], (span) => isText(span?.phase) && isAmount(span.seconds)) &&
    hasWholeProof(event)
  );
}

function hasWholeProof({
  agent,
  reason,
  lane,
  proof = [],
  findings = [],
  flags = [],
  review,
}: IterationEvent): boolean {
  const isFinding = (finding: Finding): boolean => [finding?.kind, finding?.file, finding?.detail].every(isText);
  const isAnswer = (answer: { text: string; evidence: string }): boolean =>
    isText(answer?.text) && isText(answer.evidence);
  const isWholeReview =
    review === undefined ||
    (isText(review?.agent) &&
      isWholeUsage(review.usage) &&
      isListOf(review.criteria, isAnswer) &&
      isListOf(review.findings, isAnswer) &&
      isListOf(review.concerns ?? [], (concern) => isText(concern?.text)));
  return (
    [agent, reason].every(textOrAbsent) &&
    amountOrAbsent(lane) &&
    isListOf(proof, isText) &&
    [findings, flags].every((list) => isListOf(list, isFinding)) &&
    isWholeReview
  );
}

function isWholeUsage(usage: Usage | undefined): boolean {
  return [usage?.inputTokens, usage?.outputTokens, usage?.costUsd].every(amountOrAbsent);
}

function isWholeFlake(flake: Flake): boolean {
  return [flake?.command, flake?.commit, flake?.redLog, flake?.greenLog].every(isText);
}

function isWholeCheck(check: CheckResult): boolean {
  return (
    isText(check?.command) && isAmount(check.seconds) && amountOrAbsent(check.exitCode) && textOrAbsent(check.tail)
  );
}

function isListOf<Item>(list: Item[], isItem: (item: Item) => boolean): boolean {
  return Array.isArray(list) && list.every(isItem);
}
