import type { Run } from "../../helpers/journal/history.ts";
import { type Totals, tokensOf } from "../../helpers/journal/totals.ts";
import type { EndReason, IterationEvent, Outcome, WaitEvent } from "../../helpers/journal/types.ts";
import { countOf } from "../../helpers/wording.ts";
import type { Loop } from "../state/loop.ts";
import type { StoryState } from "../state/stories.ts";
import type { State, Summary } from "../state/summary.ts";
import { commitsBySubject } from "./changes.ts";
import { type Flag, review } from "./review.ts";
import { failedCheck, suggestionFor } from "./suggest.ts";

export interface IterationReport {
  run: string;
  attempt: number;
  outcome: Outcome;
  /** The story became blocked, by the agent's mark or after too many attempts. */
  blocked: boolean;
  ended: string;
  seconds: number | null;
  tokens: number | null;
  costUsd: number | null;
  /** `files` are the work from `base` to `commit`, and what was left uncommitted. */
  base: string;
  commit: string | null;
  files: string[];
  /** `exitCode` is null after a timeout. */
  failedCheck: { command: string; exitCode: number | null; tail: string } | null;
  agentTail: string | null;
  restored: string[];
  log: string;
  parked: string | null;
  leftovers: string | null;
}

export interface StoryReport extends StoryState {
  commit: string | null;
  /** Null when there is no pass on record to review, or its commits are gone. */
  flags: Flag[] | null;
  suggestion: string | null;
  iterations: IterationReport[];
}

export interface RunReport {
  id: string;
  started: string;
  /** The time of its last event, until it ends. */
  ended: string;
  reason: EndReason | "running" | "crashed" | "unknown";
  message: string | null;
  passed: string[];
  waits: { began: string; seconds: number; reason: WaitEvent["reason"] }[];
  totals: Totals;
}

/** The output of `report --json`. Fields may be added, and none may change. */
export interface Report extends Summary {
  stories: StoryReport[];
  runs: RunReport[];
}

/** With `only`, `stories` holds that story alone. Everything else is still about the whole backlog. */
export function reportOf(
  root: string,
  { summary, history }: State,
  iterations: IterationEvent[],
  only?: string,
): Report {
  const byStory = groupedBy("story", iterations);
  const passesByRun = groupedBy(
    "run",
    iterations.filter(({ outcome }) => outcome === "passed"),
  );
  const stories = summary.stories.filter(({ id }) => only === undefined || id === only);
  const passOf = ({ id, status }: StoryState): IterationEvent | undefined => {
    const last = byStory.get(id)?.at(-1);
    return status === "passed" && last?.outcome === "passed" ? last : undefined;
  };
  const flags = review(
    root,
    stories.flatMap((story) => passOf(story) ?? []),
  );
  const hasUnrecordedPass = stories.some((story) => story.status === "passed" && !passOf(story));
  const commits = hasUnrecordedPass ? commitsBySubject(root) : new Map<string, string>();

  const reports = stories.map((story): StoryReport => {
    const pass = passOf(story);
    const isPassed = story.status === "passed";
    return {
      ...story,
      commit: pass?.commit ?? (isPassed ? commits.get(`${story.id} - ${story.title}`) : null) ?? null,
      flags: (pass && flags.get(pass)) ?? null,
      suggestion: isPassed ? null : suggestionFor(story.id, byStory),
      iterations: (byStory.get(story.id) ?? []).map(iterationReport),
    };
  });
  const unreviewed = reports.filter((story) => passOf(story) && !story.flags).length;
  const warnings = [
    ...summary.warnings,
    unreviewed > 0 &&
      `The commits of ${countOf(unreviewed, "passed story", "passed stories")} are gone, and were not reviewed.`,
    history.leftOut > 0 &&
      `Not counted: ${countOf(history.leftOut, "iteration")} of stories that are no longer in prd.json.`,
  ].filter((warning) => typeof warning === "string");
  return {
    ...summary,
    stories: reports,
    warnings,
    runs: history.runs.map((run) => runReport(run, passesByRun.get(run.id) ?? [], summary.loop)),
  };
}

function groupedBy(key: "story" | "run", iterations: IterationEvent[]): Map<string, IterationEvent[]> {
  const groups = new Map<string, IterationEvent[]>();
  for (const iteration of iterations) {
    if (!groups.get(iteration[key])?.push(iteration)) groups.set(iteration[key], [iteration]);
  }
  return groups;
}

function iterationReport(event: IterationEvent): IterationReport {
  const check = failedCheck(event);
  return {
    run: event.run,
    attempt: event.attempt,
    outcome: event.outcome,
    blocked: event.blocked === true,
    ended: event.time,
    seconds: event.seconds ?? null,
    tokens: tokensOf(event) ?? null,
    costUsd: event.usage?.costUsd ?? null,
    base: event.base,
    commit: event.commit ?? null,
    files: event.files,
    failedCheck: check ? { command: check.command, exitCode: check.exitCode ?? null, tail: check.tail ?? "" } : null,
    agentTail: event.tail ?? null,
    restored: event.restored ?? [],
    log: event.log,
    parked: event.parked ?? null,
    leftovers: event.leftovers ?? null,
  };
}

function runReport(
  { id, first, last, end, totals, waits }: Run,
  passes: IterationEvent[],
  { state, owner }: Loop,
): RunReport {
  const unended = owner?.run !== id || state === "crashed" ? "crashed" : state === "unknown" ? "unknown" : "running";
  return {
    id,
    started: first,
    ended: last,
    reason: end?.reason ?? unended,
    message: end?.message ?? null,
    passed: passes.map(({ story }) => story),
    waits: waits.map(({ time, seconds, reason }) => ({ began: time, seconds, reason })),
    totals,
  };
}
