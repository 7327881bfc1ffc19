import type { PastRun } from "../../../helpers/history/history.ts";
import type { Loop } from "../../../helpers/history/loop.ts";
import type { Span } from "../../../helpers/history/phases.ts";
import type { StorySummary } from "../../../helpers/history/stories.ts";
import type { LoopState, Summary } from "../../../helpers/history/summary.ts";
import { spendingOf, type Totals, tokensIn } from "../../../helpers/history/totals.ts";
import type {
  EndReason,
  Flake,
  IterationEvent,
  Limit,
  Outcome,
  Review,
  WaitEvent,
} from "../../../helpers/history/types.ts";
import { isSameQuestion } from "../../../helpers/proof/review-trailers.ts";
import { countOf } from "../../../helpers/text/wording.ts";
import { type AgentReport, agentReports } from "./agents.ts";
import { type FeatureReport, featureReport } from "./feature.ts";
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
  /** New files and folders that git ignores, so that no commit holds them. */
  ignored: string[];
  /** The rest are known only under `plop-ralph run`. */
  lane: number | null;
  agent: string | null;
  reason: string | null;
  /** It cost no attempt, whatever its outcome. */
  free: boolean;
  /** Where its time went, in order. */
  phases: Span[];
  /** Its figures are part of those above. */
  review: { agent: string; seconds: number; tokens: number | null; costUsd: number | null } | null;
}

export interface StoryReport extends StorySummary {
  commit: string | null;
  base: string | null;
  /** The agents that worked on it, and the one that reviewed its last attempt, where that is known. */
  builders: string[];
  reviewer: string | null;
  /** With that reviewer's answer on each. */
  criteria: { text: string; met: boolean | null; evidence: string | null }[];
  reviewedFindings: Review["findings"];
  /** What else that reviewer wants the user to know. */
  concerns: string[];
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
  /** For how many seconds each limit kept a story waiting. */
  limits: Partial<Record<Limit, number>>;
  totals: Totals;
}

/** `story` is null for a flake at the tip. */
export type FlakeReport = Flake & { story: string | null };

/** The output of `report --json`. Fields may be added, and none may change. */
export interface Report extends Summary {
  stories: StoryReport[];
  runs: RunReport[];
  flakes: FlakeReport[];
  agents: AgentReport[];
  feature: FeatureReport | null;
}

/** With `only`, `stories` holds that story alone. Everything else is still about the whole backlog. */
export function reportOf(
  { root, product, summary, history, prd, passes }: LoopState,
  iterations: IterationEvent[],
  only?: string,
): Report {
  const byStory = groupedBy("story", iterations);
  const passesByRun = groupedBy(
    "run",
    iterations.filter(({ outcome }) => outcome === "passed"),
  );
  const criteriaOf = new Map(prd.userStories.map(({ id, acceptanceCriteria }) => [id, acceptanceCriteria]));
  const stories = summary.stories.filter(({ id }) => only === undefined || id === only);

  const reports = stories.map((story): StoryReport => {
    const events = byStory.get(story.id) ?? [];
    const pass = story.status === "passed" ? passes.get(story.id) : undefined;
    const review = events.at(-1)?.review ?? pass?.review;
    return {
      ...story,
      commit: pass?.commit ?? null,
      base: pass?.base ?? null,
      builders: [...new Set(events.filter(({ files }) => files.length).flatMap(({ agent }) => agent ?? []))],
      reviewer: review?.agent || null,
      criteria: (criteriaOf.get(story.id) ?? []).map((text) => {
        const answer = review?.criteria.find((criterion) => isSameQuestion(criterion.text, text));
        return { text, met: answer?.met ?? null, evidence: answer?.evidence ?? null };
      }),
      reviewedFindings: review?.findings ?? [],
      concerns: (review?.concerns ?? []).map(({ text }) => text),
      suggestion: pass ? null : suggestionFor(story.id, byStory, story.blocked?.reason ?? ""),
      iterations: events.map(iterationReport),
    };
  });
  const unreviewed = reports.filter(({ proof, flags }) => proof && !flags).length;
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
    feature: featureReport(root, prd, product),
    agents: agentReports(iterations),
    flakes: [
      ...iterations.flatMap(({ story, flakes = [] }) => flakes.map((flake) => ({ ...flake, story }))),
      ...history.runs.flatMap(({ end }) => (end?.flakes ?? []).map((flake) => ({ ...flake, story: null }))),
    ],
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
  const { tokens = null, costUsd = null } = spendingOf(event);
  const { review } = event;
  return {
    run: event.run,
    attempt: event.attempt,
    outcome: event.outcome,
    blocked: event.blocked === true,
    ended: event.time,
    seconds: event.seconds ?? null,
    tokens,
    costUsd,
    base: event.base,
    commit: event.commit ?? null,
    files: event.files,
    failedCheck: check ? { command: check.command, exitCode: check.exitCode ?? null, tail: check.tail ?? "" } : null,
    agentTail: event.tail ?? null,
    restored: event.restored ?? [],
    log: event.log,
    parked: event.parked ?? null,
    leftovers: event.leftovers ?? null,
    ignored: event.ignored ?? [],
    lane: event.lane ?? null,
    agent: event.agent ?? null,
    reason: event.reason ?? null,
    free: event.free === true,
    phases: event.phases ?? [],
    review: review
      ? {
          agent: review.agent,
          seconds: review.seconds,
          tokens: tokensIn(review.usage) ?? null,
          costUsd: review.usage?.costUsd ?? null,
        }
      : null,
  };
}

function runReport(
  { id, first, last, end, totals, waits }: PastRun,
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
    limits: end?.limits ?? {},
    totals,
  };
}
