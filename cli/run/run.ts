// The parts of one run, and of one attempt in it.
import { existsSync } from "node:fs";
import type { LimitFunction } from "p-limit";
import { waitUntil } from "#core/clock.ts";
import type { Identity } from "#core/commits.ts";
import { at, type Context } from "#core/context.ts";
import type { Tally } from "#core/decide.ts";
import type { Commands, Ending } from "#core/ending.ts";
import { STOP } from "#core/paths.ts";
import type { CheckResult } from "#core/verdict.ts";
import type { IterationEvent, Outcome, Phase } from "../../helpers/journal/types.ts";
import type { ReviewMode, Story } from "../../helpers/prd/types.ts";
import type { LiveBacklog } from "./backlog.ts";
import type { Board } from "./board.ts";
import type { ResultBranch } from "./branch.ts";
import type { Checks } from "./lanes/checks.ts";
import type { Lanes, LaneUser } from "./lanes/index.ts";
import type { Notifier } from "./notify.ts";
import type { Remote } from "./remote.ts";
import type { Roster } from "./roster.ts";
import { type RunFlags, type RunSettings, runSettings } from "./settings.ts";
import type { StoryStore } from "./stories.ts";

export const COMMANDS: Commands = { run: "plop-ralph run", retry: (id) => `plop-ralph retry ${id}` };

/** As a context, it is the user's checkout. */
export interface Run extends Context {
  flags: RunFlags;
  began: number;
  identity: Identity;
  signsCommits: boolean;
  results: ResultBranch;
  /** Set with --push. */
  remote?: Remote;
  backlog: LiveBacklog;
  stories: StoryStore;
  lanes: Lanes;
  roster: Roster;
  board: Board;
  notifier: Notifier;
  /** Whatever moves the branch takes its turn here. */
  inTurn: LimitFunction;
  tally: Tally;
  /** A check that fails at the tip. While there is one, stories go one at a time. */
  redCheck?: CheckResult;
  /** Once set, nothing more is started. */
  ending?: Ending;
  flagged: string[];
  /** How often later work has broken each story's own checks. */
  reopenings: Map<string, number>;
}

/** One attempt at one story. */
export interface Task extends LaneUser {
  story: Story;
  lane: number;
  attempt: number;
  /** As it was when the attempt began, since the agent may be who changes the setting. */
  review: ReviewMode;
  began: number;
  setPhase(phase: Phase): void;
  /** Its line in the journal, which each step adds to. */
  event: Partial<IterationEvent>;
}

/** How an attempt ended. `tail` is the output that goes with the reason. */
export interface Result {
  outcome: Outcome;
  reason: string;
  tail?: string;
  /** For the next attempt's agent alone. */
  advice?: string;
}

export const INTERRUPTED: Result = { outcome: "interrupted", reason: "" };

export function settingsNow({ backlog, flags }: Pick<Run, "backlog" | "flags">): RunSettings {
  return runSettings(backlog.prd, flags);
}

export function checksFor(run: Pick<Run, "backlog" | "flags">, story: Story): Checks {
  const commands = [...run.backlog.controls.checks, ...(story.checks ?? [])];
  return { commands, timeoutSeconds: story.timeoutSeconds ?? settingsNow(run).timeoutSeconds };
}

export function isStopRequested(run: Run): boolean {
  return existsSync(at(run, STOP));
}

export function isPastDeadline({ flags }: Run): boolean {
  return Date.now() >= (flags.deadline ?? Infinity);
}

/** A short pause in a wait. False when the wait should be given up, and left to the next run. */
export async function keepWaiting(run: Run, user: LaneUser): Promise<boolean> {
  const isOver = (): boolean =>
    user.interruption.aborted || run.ending !== undefined || isStopRequested(run) || isPastDeadline(run);
  return !(await waitUntil(0.25, isOver));
}
