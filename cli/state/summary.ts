import { existsSync } from "node:fs";
import { join } from "node:path";
import { readyStories } from "#core/decide.ts";
import { readIfFile } from "../../helpers/files/read.ts";
import { type History, readHistory } from "../../helpers/journal/history.ts";
import { branchOfRun, inspectLock } from "../../helpers/journal/lock.ts";
import { addUp, type Totals } from "../../helpers/journal/totals.ts";
import type { IterationEvent } from "../../helpers/journal/types.ts";
import { hasMarkCommand } from "../../helpers/meta-ralph.ts";
import type { Prd, Status } from "../../helpers/prd/types.ts";
import { currentBranch } from "../../helpers/repo/git.ts";
import { runCommandOf } from "../../helpers/repo/run-command.ts";
import { RUNTIMES } from "../../helpers/runtimes.ts";
import { countOf } from "../../helpers/wording.ts";
import { iterationsInHand, type Loop, loopOf } from "./loop.ts";
import { type FlagCache, type Pass, passesOf } from "./passes.ts";
import { readBacklog } from "./scaffold.ts";
import {
  countsOf,
  inLoopOrder,
  type Milestone,
  milestonesOf,
  nextOf,
  type StoryState,
  storyStates,
} from "./stories.ts";

/** The output of `status --json`, which `report --json` extends. Fields may be added, and none may change. */
export interface Summary {
  version: 1;
  project: string;
  branch: string;
  /** Starts the driver, from the repo root. */
  runCommand: string | null;
  /** Whether the running loop, or else the last, was `plop-ralph run` and not a driver. */
  usesRun: boolean;
  loop: Loop;
  counts: Record<Status, number>;
  next: string | null;
  /** The stories that could start now, side by side, in order. */
  ready: string[];
  totals: Totals;
  milestones: Milestone[];
  stories: StoryState[];
  warnings: string[];
}

export interface State {
  summary: Summary;
  history: History;
  prd: Prd;
  passes: Map<string, Pass>;
}

export interface ReadOptions {
  onIteration?(iteration: IterationEvent): void;
  flagCache?: FlagCache;
}

export function readState(root: string, { onIteration, flagCache }: ReadOptions = {}): State {
  const lock = inspectLock(root);
  const { prd, revision, warning: fallback } = readBacklog(root, lock);
  const history = readHistory(root, prd, onIteration);
  // A run that started while the journal was read would otherwise look crashed.
  const loop = loopOf(root, history, lock.state === "none" ? inspectLock(root) : lock);
  const runtime = RUNTIMES.find(({ driver }) => existsSync(join(root, driver)));
  const runCommand = runtime ? runCommandOf(runtime, root) : null;
  const canMark = runtime && hasMarkCommand(String(readIfFile(root, runtime.driver)));
  const usesRun = "lock" in lock ? branchOfRun(lock) !== undefined : history.runs.at(-1)?.runtime === "run";
  const retry = (id: string): string | null =>
    usesRun ? `plop-ralph retry ${id}` : canMark ? `${runCommand} mark ${id} todo` : null;
  const inHand = iterationsInHand(loop).map(({ story }) => story);
  const passes = passesOf(root, prd, history, revision, flagCache);
  const stories = storyStates(inLoopOrder(prd.userStories, inHand), history, passes, retry);
  const warnings = [
    fallback,
    !runtime &&
      !usesRun &&
      revision === "HEAD" &&
      "There is no driver in .ralph/. Write one with: plop-ralph --rebuild-meta",
    runtime &&
      !canMark &&
      !usesRun &&
      "The driver is meta-ralph's, which keeps no journal and has no mark. To retry a story, set its status to todo in prd.json. To take ours: plop-ralph --rebuild-meta",
    revision === "HEAD" &&
      isStale(root, prd, history) &&
      `This prd.json is behind the loop's work. Switch to the branch ${prd.branchName}.`,
    loop.state === "crashed" &&
      !loop.owner &&
      !usesRun &&
      "The lock is gone, so a story shown as passed may never have been judged. The next run withdraws such a pass.",
    history.unreadableLines > 0 &&
      `Skipped ${countOf(history.unreadableLines, "unreadable line")} of the journal. Totals may be low.`,
  ];
  const summary: Summary = {
    version: 1,
    project: prd.project,
    branch: prd.branchName,
    runCommand,
    usesRun,
    loop,
    counts: countsOf(stories),
    next: nextOf(stories, loop.state === "crashed" ? [] : inHand)?.id ?? null,
    ready: readyStories(prd.userStories)
      .map(({ id }) => id)
      .filter((id) => loop.state === "crashed" || !inHand.includes(id)),
    totals: addUp(stories.map(({ totals }) => totals)),
    milestones: milestonesOf(stories),
    stories,
    warnings: warnings.filter((warning) => typeof warning === "string"),
  };
  return { summary, history, prd, passes };
}

/** The journal is the same on every branch, and prd.json is not. */
function isStale(root: string, { userStories, branchName }: Prd, { stories }: History): boolean {
  const isBehind = userStories.some(({ id, status }) => {
    const last = stories[id]?.last;
    return status === "todo" && (last?.outcome === "passed" || last?.blocked);
  });
  return isBehind && currentBranch(root) !== branchName;
}
