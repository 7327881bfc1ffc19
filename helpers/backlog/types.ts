// The TypeScript view of templates/prd.schema.json, which is the definition. It adds what the drivers do not read.
import type * as core from "../core/types.ts";

export type { Runner, Status } from "../core/types.ts";

export interface Story extends core.Story {
  /** By these the journal's earlier lines are still known as this story's. */
  formerTitles?: string[];
  /** Positions, from 1, in the feature's requirements. */
  covers?: number[];
  /** The files that it is likely to change. */
  touches?: string[];
  /** Its commit is a merge of this one. The story is there because that conflicted, or failed the checks. */
  merges?: string;
  /** It takes out the commits of this story, which git could not do alone. */
  reverts?: string;
  /** The review thread, or the failed CI jobs, that it was made from. */
  feedbackIds?: string[];
}

/** A story as a person or a program gives it. */
export type TypedStory = Pick<Story, "title"> & Partial<Story>;

export const REVIEW_MODES = ["always", "doubt", "never"] as const;
export type ReviewMode = (typeof REVIEW_MODES)[number];

export interface LoopSettings extends Partial<core.Settings> {
  jobs?: number;
  checkJobs?: number;
  setup?: string;
  review?: ReviewMode;
  reviewer?: core.Runner;
  escalation?: core.Runner;
  fallbacks?: core.Runner[];
  notify?: string;
  wrapper?: string[];
  testPaths?: string[];
  accept?: boolean;
}

/** `met` is null where the agent could not try it. */
export interface RequirementVerdict {
  text: string;
  met: boolean | null;
  evidence: string;
}

/** What an agent found when it used the finished product. */
export interface Acceptance {
  /** It changes with the code and with the requirements. */
  seen: string;
  agent: string;
  costUsd?: number;
  /** How often unmet requirements have become stories. */
  rounds: number;
  requirements: RequirementVerdict[];
}

/** What belongs to one feature, and goes with it. */
export interface Feature {
  /** In the user's words. */
  request?: string;
  requirements?: string[];
  nonGoals?: string[];
  /** What the user said about the plan, and the suggested answers that nobody confirmed. */
  decisions?: string[];
  assumptions?: string[];
  /** The names and interfaces that several stories share. */
  notes?: string;
  acceptance?: Acceptance;
}

export interface Prd extends core.Prd {
  /** The end of the description that says who it is for. Only the generators read it. */
  audience?: string;
  /** Left out for the repo's default branch. */
  baseBranch?: string;
  loop?: LoopSettings;
  removedIds?: string[];
  /** The `feedbackIds` of every story, also of those that were removed. */
  takenFeedback?: string[];
  feature?: Feature;
  userStories: Story[];
}
