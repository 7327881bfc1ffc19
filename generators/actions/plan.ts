import type { Removal, Write } from "../../helpers/files/changes.ts";
import type { Commands } from "../../helpers/interview/interviewer.ts";
import type { RepoSnapshot } from "../../helpers/scaffold/inspect.ts";
import type { RalphAnswers } from "../answers.ts";

/** All that the actions will do. Making one changes nothing, so a draft and a dry run can show it. */
export interface Plan {
  root: string;
  archive: Write[];
  removals: Removal[];
  writes: Write[];
  /** Files that must not have changed since the draft, and files whose change is only worth a warning. */
  guarded: string[];
  watched: string[];
  /** Whether `plop-ralph run` can take these changes in while it runs. */
  suitsLiveRun?: boolean;
  checks: Check[];
  closingMessage(drifted: string[]): string;
}

export type Planner = (repo: RepoSnapshot, answers: RalphAnswers, commands: Commands) => Plan;

/** One row of a verification table. */
export interface Check {
  name: string;
  warnOnly?: boolean;
  /** What is wrong, or nothing. A check that throws has failed. `drifted` are the watched files that have changed. */
  problem(drifted: string[]): string | false | undefined;
}

export function changesOf({ archive, removals, writes }: Plan): (Write | Removal)[] {
  return [...archive, ...removals, ...writes];
}
