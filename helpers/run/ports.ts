// All that the coordinator needs of the world. A run gives it git and processes, and the simulation gives it neither.

import type { AgentPool, Setback } from "../agents/pool.ts";
import type { NamedChange } from "../backlog/merge-or-revert.ts";
import type { Acceptance, Prd, ReviewMode, Story } from "../backlog/types.ts";
import type { ProgressTerminal } from "../core/terminal.ts";
import type { CheckResult } from "../core/verdict.ts";
import type { Move } from "../git/branch.ts";
import type { PhaseLog } from "../history/phases.ts";
import type { AcceptanceEvent, Flake, Limit, Phase } from "../history/types.ts";
import type { CheckUser } from "./checks/checker.ts";
import type { Controls } from "./controls.ts";
import type { Failure, Progress, Step, StepResult } from "./events.ts";
import type { Iteration } from "./iteration.ts";
import type { LaneUser } from "./lanes/index.ts";
import type { Candidate } from "./proven.ts";
import type { ChangeRequest } from "./queue/direct-change.ts";
import type { RedTip } from "./queue/tip.ts";
import type { Answer, StoryRequest } from "./requests.ts";
import type { Past, StoryState, Transition } from "./story.ts";

/** The branch as it was when it was last looked at. */
export interface BranchSnapshot {
  tip: string;
  /** The last that were valid. */
  controls: Controls;
  /** The tip's own files are not valid, so a lane must be given the last that were. */
  isTipInvalid: boolean;
}

/** `reason` follows "waits: " in `status`. */
export interface Wait {
  limit?: Limit;
  reason: string;
}

export interface News {
  /** The new tip, if somebody else's commits have changed work or the checks. */
  outsideCommit?: string;
  /** The agent of a running story has left its lane, and committed straight to the branch. */
  stray?: { id: string; commit: string };
  /** The stories that an edit, and no proof, has set to passed. */
  passedByEdit?: string[];
  /** The branch is behind the remote's, and this keeps it from catching up. */
  heldBy?: string;
}

/** With --push, a hook or the remote may refuse a story's commit. `isRecorded` says that the remote has it as blocked. */
export type Landing = Move | { kind: "refused"; failure: Failure; isRecorded?: true };

/** The change to the backlog that would block the story for this failure. */
export type BlockingChange = (failure: Failure) => { subject: string; prd: Prd };

export interface Branch {
  readonly snapshot: BranchSnapshot;
  /** Takes in the user's commits and edits. */
  follow(isRunning: (id: string) => boolean): Promise<News>;
  land(candidate: Candidate, toBlock: BlockingChange): Promise<Landing>;
  commitBacklog(subject: string, prd: Prd): Promise<Move>;
  /** With --push, sends the remote the commits that it lacks. */
  publish(): Promise<void>;
}

/** What a step is given, beside its own input. */
export interface Job extends CheckUser, BranchSnapshot {
  story: Story;
  past: Past;
  lane: number;
  review: ReviewMode;
  /** A check that has failed at the tip since the run began. */
  redCheck?: CheckResult;
  agents: AgentPool;
  setPhase(phase: Phase, wait?: Wait): void;
  /** Settles once the event is on disk. */
  report(event: Progress): Promise<void>;
}

export type TipJob = BranchSnapshot & Pick<LaneUser, "mayWait">;

export type TipCheck =
  | { name: "baseline" | "again" }
  /** The own checks of these stories, without the commands that have just passed. */
  | { name: "final"; stories: Story[]; passed: string[]; hasAllPassed: boolean; hasLanded: boolean };

export interface TipResult {
  failed?: CheckResult;
  /** Set if what failed is this story's own check. */
  story?: Story;
  flakes: Flake[];
}

export type AcceptJob = TipJob & Pick<Job, "agents">;

/** The journal's line for an acceptance that called an agent. */
export type AcceptanceEntry = Pick<AcceptanceEvent, "agent" | "seconds" | "usage" | "log" | "unmet">;

export type AcceptResult = { entry?: AcceptanceEntry } & AcceptOutcome;

type AcceptOutcome =
  /** `known` is the one on the branch, which saw this very code. */
  | { kind: "new" | "known"; acceptance: Omit<Acceptance, "rounds"> }
  | { kind: "unusable"; problem: string; log: string }
  | { kind: "stopped"; reason: string };

/** A merge or a revert, as far as git and the checks could take it. */
export type TriedChange =
  | { kind: "green"; candidate: Candidate }
  | { kind: "conflict"; files: string[] }
  | { kind: "red"; check: CheckResult; isStorysOwn: boolean }
  | { kind: "needless" }
  | { kind: "refused"; message: string };

export interface Steps {
  run(step: Step, job: Job): Promise<StepResult>;
  checkTip(check: TipCheck, job: TipJob): Promise<TipResult>;
  tryChange(change: NamedChange, job: TipJob): Promise<TriedChange>;
  accept(job: AcceptJob): Promise<AcceptResult>;
}

/** Where stages last through a crash. */
export interface Storage {
  save(before: StoryState | undefined, after: StoryState): Promise<void>;
  park(ref: string, commit: string, committed: string): Promise<void>;
  record(event: "iteration" | "wait" | "acceptance", fields: object): void;
}

/** What the user sees and is sent. */
export interface Output {
  terminal: ProgressTerminal;
  openLane(state: StoryState, iteration: Iteration, mostAttempts: number): LaneOutput;
  /** `before` is the state that the transition left. */
  announce(before: StoryState, transition: Transition): void;
  announceSetback(setback: Setback): void;
  announceRedTip(red: RedTip): void;
  /** `queue` has the ids of the stories in the merge queue, in order. */
  show(waits: ReadonlyMap<string, Wait>, queue: string[]): void;
}

export interface LaneOutput extends Pick<Job, "terminal" | "log" | "setPhase"> {
  phases: PhaseLog;
  /** What the story is waiting for in its lane, if anything. */
  wait(): Wait | undefined;
  close(): void;
}

/** What other commands ask of the run. */
export interface Mailbox {
  isStopRequested(): boolean;
  /** Gives each request that has no answer yet to `serve`, and sends back what that gives. */
  answerEach(serve: (request: StoryRequest | ChangeRequest) => Promise<Answer | undefined>): Promise<void>;
}

export interface Ports {
  branch: Branch;
  steps: Steps;
  output: Output;
  mailbox: Mailbox;
  /** Aborted by a signal. */
  interruption: AbortSignal;
}
