import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Prd, Status } from "../backlog/types.ts";
import { readyStories } from "../core/decide.ts";
import { readIfFile } from "../files/read.ts";
import { currentBranch } from "../git/checkout.ts";
import { hasMarkCommand, RUNTIMES } from "../runtimes/index.ts";
import { runCommandOf } from "../runtimes/run-command.ts";
import { countOf } from "../text/wording.ts";
import type { Base } from "./base.ts";
import { baseOf } from "./base.ts";
import { type FollowUp, openFollowUps } from "./follow-ups.ts";
import { type History, readHistory } from "./history.ts";
import { type BacklogRead, readBacklog } from "./locate.ts";
import { branchOfRun, inspectLock } from "./lock.ts";
import { type Loop, loopOf, runningIterations, waitReasons } from "./loop.ts";
import { type FlagCache, type Pass, passesOf } from "./passes.ts";
import { productAt } from "./product.ts";
import {
  countsOf,
  inLoopOrder,
  type Milestone,
  milestonesOf,
  nextOf,
  type StorySummary,
  storySummaries,
} from "./stories.ts";
import { type Totals, totalsOfRuns } from "./totals.ts";
import type { IterationEvent } from "./types.ts";

/** The output of `status --json`, which `report --json` extends. Fields may be added, and none may change. */
export interface Summary {
  version: 1;
  project: string;
  branch: string;
  base: Base | null;
  /** Starts the driver, from the repo root. */
  runCommand: string | null;
  /** Whether the running loop, or else the last, was `plop-ralph run` and not a driver. */
  usesRun: boolean;
  /** The code or the requirements have changed since the feature's last acceptance. */
  isAcceptanceOutdated: boolean;
  loop: Loop;
  counts: Record<Status, number>;
  next: string | null;
  /** The stories that could start now, side by side, in order. */
  ready: string[];
  totals: Totals;
  milestones: Milestone[];
  stories: StorySummary[];
  followUps: FollowUp[];
  warnings: string[];
}

export interface LoopState {
  root: string;
  summary: Summary;
  history: History;
  prd: Prd;
  passes: Map<string, Pass>;
  /** Where the backlog was read. */
  revision: string;
}

export interface ReadOptions {
  onIteration?(iteration: IterationEvent): void;
  flagCache?: FlagCache;
  /** Takes the place of the backlog in the checkout. */
  backlog?: BacklogRead;
}

export async function readState(
  root: string,
  { onIteration, flagCache, backlog }: ReadOptions = {},
): Promise<LoopState> {
  const lock = inspectLock(root);
  const { prd, revision, warning: fallback } = backlog ?? (await readBacklog(root, lock));
  const history = readHistory(root, prd, onIteration);
  // A run that started while the journal was read would otherwise look crashed.
  const loop = loopOf(root, history, lock.state === "none" ? inspectLock(root) : lock);
  const runtime = RUNTIMES.find(({ driver }) => existsSync(join(root, driver)));
  const runCommand = runtime ? runCommandOf(runtime, root) : null;
  const canMark = runtime && hasMarkCommand(String(readIfFile(root, runtime.driver)));
  const usesRun = "lock" in lock ? branchOfRun(lock) !== undefined : history.runs.at(-1)?.runtime === "run";
  const retry = (id: string): string | null => {
    if (usesRun) return `plop-ralph retry ${id}`;
    return canMark ? `${runCommand} mark ${id} todo` : null;
  };
  const running = runningIterations(loop).map(({ story }) => story);
  const ready = readyStories(prd.userStories)
    .map(({ id }) => id)
    .filter((id) => loop.state === "crashed" || !running.includes(id));
  const passes = await passesOf(root, prd, history, revision, flagCache);
  const stories = storySummaries(
    inLoopOrder(prd.userStories, running),
    history,
    passes,
    retry,
    waitReasons(lock, loop, ready),
  );
  const product = prd.feature?.acceptance && (await productAt({ root }, revision, prd));
  const summary: Summary = {
    version: 1,
    project: prd.project,
    branch: prd.branchName,
    base: await baseOf({ root }, prd),
    runCommand,
    usesRun,
    isAcceptanceOutdated: product !== prd.feature?.acceptance?.seen,
    loop,
    counts: countsOf(stories),
    next: nextOf(stories, loop.state === "crashed" ? [] : running)?.id ?? null,
    ready,
    totals: totalsOfRuns(history.runs),
    milestones: milestonesOf(stories),
    stories,
    followUps: openFollowUps(root, prd),
    warnings: fallback ? [fallback] : [],
  };
  const state = { root, summary, history, prd, passes, revision };
  summary.warnings.push(...(await warningsAbout(state, Boolean(canMark))));
  return state;
}

async function warningsAbout(
  { root, summary, history, prd, revision }: LoopState,
  canMark: boolean,
): Promise<string[]> {
  const { runCommand, usesRun, loop } = summary;
  const isCheckedOut = revision === "HEAD";
  const warnings: string[] = [];
  if (!usesRun && !runCommand && isCheckedOut)
    warnings.push("There is no driver in .ralph/. Write one with: plop-ralph --rebuild-meta");
  if (!usesRun && runCommand && !canMark)
    warnings.push("The driver is meta-ralph's, which keeps no journal. To take ours: plop-ralph --rebuild-meta");
  if (isCheckedOut && (await isStale(root, prd, history)))
    warnings.push(`This prd.json is behind the loop's work. Switch to the branch ${prd.branchName}.`);
  if (!usesRun && loop.state === "crashed" && !loop.owner)
    warnings.push(
      "The lock is gone, so a story shown as passed may never have been judged. The next run withdraws such a pass.",
    );
  if (history.unreadableLines > 0)
    warnings.push(`Skipped ${countOf(history.unreadableLines, "unreadable line")} of the journal. Totals may be low.`);
  return warnings;
}

/** The journal is the same on every branch, and prd.json is not. */
async function isStale(root: string, { userStories, branchName }: Prd, { stories }: History): Promise<boolean> {
  const isBehind = userStories.some(({ id, status }) => {
    const last = stories[id]?.last;
    return status === "todo" && (last?.outcome === "passed" || last?.blocked);
  });
  return isBehind && (await currentBranch({ root })) !== branchName;
}
