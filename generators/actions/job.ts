import type { Removal, Snapshot, Write } from "../../helpers/files/changes.ts";
import type { Transaction } from "../../helpers/files/transaction.ts";
import type { Terminal } from "../../helpers/terminal/terminal.ts";

/** One row of a verification table. */
export interface Check {
  name: string;
  warnOnly?: boolean;
  /** What is wrong, or nothing. A check that throws has failed. */
  problem(findings: Findings): string | false | undefined;
}

/** What each action is configured with, by the name under which it is registered with Plop. */
export interface StepConfigs {
  "ralph-detect-conflict": { seen: Snapshot };
  "ralph-write-files": { changes: Write[] };
  "ralph-clean-up": { changes: Removal[] };
  "ralph-replace-prd": { changes: Write[]; seen: Snapshot };
  "ralph-hash-files": { seen: Snapshot };
  "ralph-verify": { checks: Check[] };
}

export type Step = { [Type in keyof StepConfigs]: { type: Type } & StepConfigs[Type] }[keyof StepConfigs];

/** An approved plan. A generator's prompts end with one, and its actions carry it out. */
export interface Job {
  root: string;
  terminal: Terminal;
  steps: Step[];
  closingMessage(findings: Findings): string;
  /** Added to a failure, so that what the user typed is not lost with it. */
  retryAdvice?: string;
}

/** What the steps learn as they run. */
export interface Findings {
  drifted: string[];
}

/** The data that each step receives. */
export interface Work extends Pick<Job, "root" | "terminal"> {
  files: Transaction;
  findings: Findings;
}

/** Steps are synchronous: Plop exits at once on Ctrl-C, which must not fall between two writes. */
export type Action<Type extends keyof StepConfigs> = (work: Work, config: StepConfigs[Type]) => void;

export function changesOf(steps: readonly Step[]): (Write | Removal)[] {
  return steps.flatMap((step): (Write | Removal)[] => ("changes" in step ? step.changes : []));
}
