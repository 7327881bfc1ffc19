// The TypeScript view of templates/prd.schema.json, which is the definition.

export const STATUSES = ["todo", "in_progress", "passed", "blocked"] as const;
export type Status = (typeof STATUSES)[number];

export interface Story {
  id: string;
  title: string;
  description: string;
  acceptanceCriteria: string[];
  priority: number;
  status: Status;
  notes?: string;
  dependsOn?: string[];
  checks?: string[];
  model?: string;
  timeoutSeconds?: number;
  milestone?: string;
  /** Where an imported story came from: `<file>` or `<file>#<old id>`. */
  source?: string;
}

/** A story as a person or a program gives it. */
export type TypedStory = Pick<Story, "title"> & Partial<Story>;

export interface Runner {
  command: string;
  args: string[];
  stdin?: boolean;
}

export interface LoopSettings {
  maxIterations?: number;
  timeoutSeconds?: number;
  stuckThreshold?: number;
  retrySeconds?: number;
  maxWaitSeconds?: number;
  budgetUsd?: number;
  budgetTokens?: number;
}

export interface Prd {
  project: string;
  branchName: string;
  description: string;
  /** The end of the description that says who it is for. Only the generators read it. */
  audience?: string;
  runner: Runner;
  loop?: LoopSettings;
  userStories: Story[];
}
