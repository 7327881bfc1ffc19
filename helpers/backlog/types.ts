// The TypeScript view of templates/prd.schema.json, which is the definition. It adds what the drivers do not read.
import type * as core from "../core/types.ts";

export type { Runner, Status } from "../core/types.ts";

export interface Story extends core.Story {
  /** By these the journal's earlier lines are still known as this story's. */
  formerTitles?: string[];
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
}

export interface Prd extends core.Prd {
  /** The end of the description that says who it is for. Only the generators read it. */
  audience?: string;
  loop?: LoopSettings;
  removedIds?: string[];
  userStories: Story[];
}
