// What the drivers leave for other programs to read: .ralph/runs/journal.jsonl and .ralph/.lock.

/** Unknown figures are left out, never written as zero. */
export interface Usage {
  /** Every input token, cached or not. A token total is input plus output. */
  inputTokens?: number;
  /** The part of `inputTokens` that was read from a cache. */
  cachedTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

export interface CheckResult {
  command: string;
  /** Left out when the check timed out. */
  exitCode?: number;
  timedOut?: true;
  seconds: number;
  /** The end of a failed check's output. */
  tail?: string;
}

export type Outcome =
  | "passed"
  | "blocked"
  | "rate-limited"
  | "agent-error"
  | "timeout"
  | "uncommitted"
  | "no-change"
  | "checks-failed"
  | "unfinished"
  // These two are not judged and cost no attempt: a signal or a crash, and HEAD leaving the branch or its history.
  | "interrupted"
  | "strayed";

export type EndReason =
  | "complete"
  | "stop-requested"
  | "iteration-limit"
  | "budget"
  | "wait-limit"
  | "agent-errors"
  | "login"
  | "credit"
  | "strayed"
  | "needs-person"
  | "blocked-streak"
  | "signal"
  | "error";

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
  reason: "rate-limited" | "agent-error";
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

/** A pid alone can be reused, so a process is named by pid and start time. */
export interface ProcessId {
  pid: number;
  /**
   * Linux: field 22 of /proc/PID/stat. Windows: the start as a UTC file time.
   * Elsewhere: `ps -o lstart=` under LC_ALL=C and TZ=UTC, trimmed.
   */
  started: string;
}

/** .ralph/.lock: one line of JSON. */
export interface Lock extends ProcessId {
  host: string;
  run: string;
  /** The agent or check that is running, which leads its own process group. */
  agent?: ProcessId;
  /** The iteration in hand. Left out before the first, and during a wait. */
  iteration?: { story: string; attempt: number; log: string; since: string };
}
