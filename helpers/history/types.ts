// What the drivers leave for other programs to read: .ralph/runs/journal.jsonl and .ralph/.lock.

import type { ProcessId } from "../core/context.ts";
import type { EndReason } from "../core/ending.ts";
import type { Usage } from "../core/events.ts";
import type { LockRecord } from "../core/lock.ts";
import type { CheckResult, Outcome as Judged } from "../core/verdict.ts";
import type { Finding, Proof } from "../proof/finding.ts";
import type { Span } from "./phases.ts";

export type { CheckResult, EndReason, ProcessId, Usage };

/** `interrupted` and `strayed` are not judged: a signal, a crash or a changed story, and HEAD leaving the branch. */
type Unjudged = "interrupted" | "strayed";
/** Only `plop-ralph run` has these: a clash with other work, unexplained findings, the review's verdicts, --no-land. */
type OfRun = "conflict" | "findings" | "rejected" | "unreviewed" | "refused" | "proven";
export type Outcome = Judged | Unjudged | OfRun;

export type Phase =
  | "setting up"
  | "building"
  | "checking"
  | "testing its tests"
  | "reviewing"
  | "waiting to check"
  | "queued"
  | "waiting";

/** What can keep a story of `plop-ralph run` waiting. `order` is a wait after a conflict, or for an earlier story. */
export type Limit = "jobs" | "checkJobs" | "agents" | "budget" | "redTip" | "user" | "order" | "dependencies";

/** A check that failed, and then passed on the same commit. The logs are relative to the repo root. */
export interface Flake {
  command: string;
  commit: string;
  /** The end of what it printed when it failed. */
  tail: string;
  redLog: string;
  greenLog: string;
  /** It kept failing while other checks ran. */
  passedOnlyAlone?: true;
}

/** What one lane of `plop-ralph run` is doing. */
export interface LaneRecord {
  lane: number;
  story: string;
  attempt: number;
  phase: Phase;
  /** What it waits for, in the phase `waiting`. */
  waitReason?: string;
  /** From 1, while it is in the merge queue. */
  queuePlace?: number;
  /** The phases that have ended. The current one has lasted for the rest of the time. */
  phases?: Span[];
  log: string;
  since: string;
}

export interface RunLock extends LockRecord {
  /** These are set only by `plop-ralph run`, whose `iteration` is that of its first lane. */
  branch?: string;
  lanes?: LaneRecord[];
  children?: ProcessId[];
  /** Why the stories that could start have not: each reason, with the ids of its stories. */
  waits?: Record<string, string[]>;
}

/** The lists are empty if the reviewer left no complete form. */
export interface Review {
  agent: string;
  seconds: number;
  usage?: Usage;
  criteria: { text: string; met: boolean; evidence: string }[];
  findings: { kind: string; text: string; justified: boolean; evidence: string }[];
  /** What else the user should know. One with a `rule` says that the change breaks it, and sends the story back. */
  concerns?: { text: string; rule?: string }[];
}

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
  /** A driver's runtime, or "run". */
  runtime: string;
  /** Left out when `plop-ralph run` has no limit. */
  maxIterations?: number;
  jobs?: number;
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

  // The rest are written only by `plop-ralph run`. There `base` is the tip that the work was last put on.
  lane?: number;
  /** The agent that built it. Left out when work from an earlier iteration only had to be proven or landed. */
  agent?: string;
  /** Why it did not pass. */
  reason?: string;
  /** It cost no attempt, whatever its outcome. */
  free?: true;
  findings?: Finding[];
  /** The findings that no reviewer justified. */
  flags?: Finding[];
  proof?: Proof[];
  /** Its usage is not part of `usage`. */
  review?: Review;
  /** How many times the checks were run. */
  checkRuns?: number;
  flakes?: Flake[];
  /** Where its time went, in order. */
  phases?: Span[];
}

export interface WaitEvent extends Stamp {
  /** Written when the wait begins. */
  event: "wait";
  seconds: number;
  reason: "rate-limited" | "outage" | "agent-error" | "red-tip";
  /** Written only by `plop-ralph run`: the last agent to fail. */
  agent?: string;
}

/** An agent tried the finished feature. Written only by `plop-ralph run`. */
export interface AcceptanceEvent extends Stamp {
  event: "acceptance";
  agent: string;
  seconds: number;
  usage?: Usage;
  log: string;
  /** The requirements that it found unmet. Left out if it gave no verdict. */
  unmet?: string[];
}

export interface RunEndEvent extends Stamp {
  /** Missing after a crash. */
  event: "run-end";
  reason: EndReason;
  exitCode: number;
  seconds: number;
  /** The reason in words, as the summary gave it. */
  message: string;
  /** Written only by `plop-ralph run`: for how many seconds each limit kept a story waiting, and the flakes at the tip. */
  limits?: Partial<Record<Limit, number>>;
  flakes?: Flake[];
}

export type JournalEvent = RunStartEvent | IterationEvent | WaitEvent | AcceptanceEvent | RunEndEvent;
