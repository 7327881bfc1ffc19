// What can happen to a story, and what the coordinator is then asked to do. story.ts joins the two.

import type { AgentRole } from "../agents/budget.ts";
import type { Story } from "../backlog/types.ts";
import type { Usage } from "../core/events.ts";
import type { CheckResult } from "../core/verdict.ts";
import type { Outcome } from "../history/types.ts";
import type { Facts, Iteration, IterationEntry } from "./iteration.ts";
import type { Proven, RedTrial, Trial } from "./proven.ts";
import type { Answers } from "./steps/review-form.ts";
import type { Past } from "./story.ts";
import type { ParkedWork, Work } from "./work.ts";

/** Why a step did not bring the story nearer to landing. `tail` is the output that goes with the reason. */
export interface Failure {
  outcome: Outcome;
  reason: string;
  tail?: string;
  /** For the next attempt's agent alone. */
  advice?: string;
  /** The agent stopped at its share of the budget. */
  reachedShare?: boolean;
  /** Another attempt would change nothing. */
  needsPerson?: true;
  /** The check fails without the story too. */
  redBase?: { commit: string; check: CheckResult };
}

export const INTERRUPTED: Failure = { outcome: "interrupted", reason: "" };

/** What was taken from a lane after its builder had ended. */
export interface Collected {
  work?: Work;
  /** The agent marked the story passed, and left nothing uncommitted. */
  isClaimed: boolean;
  /** What it added to the story's notes. */
  note: string;
  facts?: Facts;
}

/** A step sends these while it runs. */
export type Progress =
  | { kind: "agent-started"; tip: string; folder: string; work?: Work; facts: Facts }
  | { kind: "agent-committed"; commit: string }
  | { kind: "agent-ended"; role: AgentRole; agent: string; seconds: number; usage?: Usage }
  | { kind: "trial-changed"; trial?: Trial; facts?: Facts };

/** A step ends with one of these. */
export type StepResult =
  | ({ kind: "built"; failure?: Failure } & Collected)
  | { kind: "proven"; proven: Proven; facts?: Facts }
  | { kind: "reviewed"; answers: Answers }
  /** With no trial, the check was cancelled. */
  | { kind: "trial-changed"; trial?: Trial; facts?: Facts }
  | { kind: "failed"; failure: Failure; facts?: Facts };

export interface BrokeEvent {
  kind: "broke";
  check: CheckResult;
  /** How often the story has passed and been broken again in this run. */
  passes: number;
}

export type StoryEvent =
  | Progress
  | StepResult
  | { kind: "started"; story: Story; iteration: Iteration }
  | { kind: "check-wanted"; parent: string }
  | { kind: "investigation-wanted" }
  | { kind: "landed" }
  | { kind: "left-under-ref" }
  | { kind: "edited" }
  /** Its new status is on the branch. */
  | { kind: "recorded" }
  | BrokeEvent
  /** Without `restart`, it keeps its work and only gets its attempts back. */
  | { kind: "retried"; story: Story; restart?: { work?: Work } }
  /** A driver or another machine had begun it. */
  | { kind: "adopted"; past: Past; work?: Work; isClaimed?: boolean };

export type Step =
  | { name: "build"; work?: Work }
  | { name: "prove"; work: Work }
  | { name: "review"; proven: Proven }
  /** Make the story's commit on top of `parent`, and run the checks on it. */
  | { name: "check"; parent: string; proven: Proven }
  | { name: "investigate"; red: RedTrial; proven: Proven };

export interface ParkEffect extends ParkedWork {
  kind: "park";
  commit: string;
}

export type Effect =
  { kind: "run"; step: Step } | { kind: "cancel" } | ParkEffect | { kind: "finish"; entry: IterationEntry };
