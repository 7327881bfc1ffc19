// The shapes of prd.json and of a terminal. The package's own types come from here, so this file imports nothing.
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

export interface Runner {
  command: string;
  args: string[];
  stdin?: boolean;
}

export interface Settings {
  maxIterations: number;
  timeoutSeconds: number;
  stuckThreshold: number;
  retrySeconds: number;
  maxWaitSeconds: number;
  budgetUsd?: number;
  budgetTokens?: number;
}

export interface Prd {
  project: string;
  branchName: string;
  description: string;
  runner: Runner;
  loop?: Partial<Settings>;
  userStories: Story[];
}

export type Colour = "bold" | "dim" | "red" | "green" | "yellow";

export interface Terminal {
  print(text: string, colour?: Colour): void;
  printError(text: string, colour?: Colour): void;
}
