// All that the coordinator needs of the world. A run gives it git and processes, and the simulation gives it neither.

import type { AgentPool, Setback } from "../agents/pool.ts";
import type { Prd, ReviewMode, Story } from "../backlog/types.ts";
import type { ProgressTerminal } from "../core/terminal.ts";
import type { CheckResult } from "../core/verdict.ts";
import type { Move } from "../git/branch.ts";
import type { Phase } from "../history/types.ts";
import type { Controls } from "./controls.ts";
import type { Progress, Step, StepResult } from "./events.ts";
import type { Iteration } from "./iteration.ts";
import type { LaneUser } from "./lanes/index.ts";
import type { Candidate } from "./proven.ts";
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

export interface News {
  /** The agent of a running story has left its lane, and committed straight to the branch. */
  stray?: { id: string; commit: string };
  /** The stories that an edit, and no proof, has set to passed. */
  passedByEdit?: string[];
  /** The branch is behind the remote's, and this keeps it from catching up. */
  heldBy?: string;
}

export interface Branch {
  readonly snapshot: BranchSnapshot;
  /** Takes in the user's commits and edits. */
  follow(isRunning: (id: string) => boolean): Promise<News>;
  land(candidate: Candidate): Promise<Move>;
  commitBacklog(subject: string, prd: Prd): Promise<Move>;
  /** With --push, sends the remote these refs and the commits that it lacks. */
  publish(refs: string[]): Promise<void>;
}

/** What a step is given, beside its own input. */
export interface Job extends LaneUser, BranchSnapshot {
  story: Story;
  past: Past;
  lane: number;
  review: ReviewMode;
  /** A check that fails at the tip. */
  redCheck?: CheckResult;
  agents: AgentPool;
  /** `reason` says what a story that is waiting waits for. */
  setPhase(phase: Phase, reason?: string): void;
  /** Settles once the event is on disk. */
  report(event: Progress): Promise<void>;
}

export type TipCheck =
  | { name: "baseline" }
  /** The own checks of these stories, without the commands that have just passed. */
  | { name: "stories"; stories: Story[]; passed: string[] };

/** Nothing failed if it is empty. */
export interface TipResult {
  failed?: CheckResult;
  story?: Story;
}

export interface Steps {
  run(step: Step, job: Job): Promise<StepResult>;
  checkTip(check: TipCheck, snapshot: BranchSnapshot): Promise<TipResult>;
}

/** Where stages last through a crash. */
export interface Storage {
  save(before: StoryState | undefined, after: StoryState): Promise<void>;
  park(ref: string, commit: string): Promise<void>;
  record(event: "iteration" | "wait", fields: object): void;
}

/** What the user sees and is sent. */
export interface Output {
  terminal: ProgressTerminal;
  openLane(state: StoryState, iteration: Iteration, mostAttempts: number): LaneOutput;
  /** `before` is the state that the transition left. */
  announce(before: StoryState, transition: Transition): void;
  announceSetback(setback: Setback): void;
  showWaits(waits: ReadonlyMap<string, string>): void;
}

export interface LaneOutput extends Pick<Job, "terminal" | "log" | "setPhase"> {
  close(): void;
}

/** What other commands ask of the run. */
export interface Mailbox {
  isStopRequested(): boolean;
  /** Gives each request that has no answer yet to `serve`, and sends back what that gives. */
  answerEach(serve: (request: StoryRequest) => Promise<Answer | undefined>): Promise<void>;
}

export interface Ports {
  branch: Branch;
  steps: Steps;
  output: Output;
  mailbox: Mailbox;
  /** Aborted by a signal. */
  interruption: AbortSignal;
}
