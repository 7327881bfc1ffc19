// What the drivers leave for other programs to read: .ralph/runs/journal.jsonl and .ralph/.lock.
import type { ProcessId } from "../../templates/drivers/typescript/core/context.ts";
import type { EndReason } from "../../templates/drivers/typescript/core/ending.ts";
import type { Usage } from "../../templates/drivers/typescript/core/events.ts";
import type { LockRecord } from "../../templates/drivers/typescript/core/lock.ts";
import type { CheckResult, Outcome as Judged } from "../../templates/drivers/typescript/core/verdict.ts";

export type { CheckResult, EndReason, ProcessId, Usage };
export type Lock = LockRecord;

/** The last two are not judged and cost no attempt: a signal or a crash, and HEAD leaving the branch or its history. */
export type Outcome = Judged | "interrupted" | "strayed";

interface Stamp {
  v: 1;
  /** UTC, to the second: 2026-01-31T23:59:59Z. It is when the event ended. */
  time: string;
  /** The run's id, `YYYYMMDD-HHMMSS-<pid>`. */
  run: string;
  branch: string;
}

export interface RunStartEvent extends Stamp {
  event: "run-start";
  runtime: string;
  maxIterations: number;
}

export interface IterationEvent extends Stamp {
  event: "iteration";
  story: string;
  /** With `branch` and `story`, this tells a story from one of an earlier backlog that had the same id. */
  title: string;
  attempt: number;
  outcome: Outcome;
  /** Left out when a later run closed a crashed iteration. */
  seconds?: number;
  /** The commit at which the story's first attempt began. */
  base: string;
  /** HEAD when the iteration was judged. */
  commit?: string;
  /** Work since the base, committed or not, sorted; the first 200 paths. */
  files: string[];
  /** The checks that ran, in order. They stop at the first failure. */
  checks: CheckResult[];
  /** The raw output of the agent and then of the checks, relative to the repo root. */
  log: string;
  usage?: Usage;
  /** The agent's last words or error, when the story did not pass. */
  tail?: string;
  /** Control files that were put back. */
  restored?: string[];
  /** Files and folders that appeared while the agent ran, and that git ignores; the first 200. */
  ignored?: string[];
  /** The story became blocked, by the agent's mark or at the threshold. */
  blocked?: true;
  /** The refs that hold a blocked story's work, and what the checks left in the tree. */
  parked?: string;
  leftovers?: string;
}

export interface WaitEvent extends Stamp {
  /** Written when the wait begins. */
  event: "wait";
  seconds: number;
  reason: "rate-limited" | "outage" | "agent-error";
}

export interface RunEndEvent extends Stamp {
  /** Missing after a crash. */
  event: "run-end";
  reason: EndReason;
  exitCode: number;
  seconds: number;
  /** The reason in words, as the summary gave it. */
  message: string;
}

export type JournalEvent = RunStartEvent | IterationEvent | WaitEvent | RunEndEvent;
