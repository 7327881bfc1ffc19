import type { PastRun } from "../../../helpers/history/history.ts";
import type { Loop } from "../../../helpers/history/loop.ts";
import type { Span } from "../../../helpers/history/phases.ts";
import type { StorySummary } from "../../../helpers/history/stories.ts";
import type { LoopState, Summary } from "../../../helpers/history/summary.ts";
import { spendingOf, type Totals, tokensIn, totalsOfRuns } from "../../../helpers/history/totals.ts";
import type {
  AcceptanceEvent,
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

/** One try of the finished feature. */
export interface AcceptanceReport {
  run: string;
  agent: string;
  ended: string;
  seconds: number;
  tokens: number | null;
  costUsd: number | null;
  /** The requirements that it found unmet. Null if it gave no verdict. */
  unmet: string[] | null;
  log: string;
}

/** `story` is null for a flake at the tip. */
export type FlakeReport = Flake & { story: string | null };

/** The output of `report --json`. Fields may be added, and none may change. */
export interface Report extends Summary {
  stories: StoryReport[];
  runs: RunReport[];
  acceptances: AcceptanceReport[];
  flakes: FlakeReport[];
  agents: AgentReport[];
  feature: FeatureReport | null;
}

/** With `only`, `stories` holds that story alone. Everything else is still about the whole backlog. */
export function reportOf(state: LoopState, iterations: IterationEvent[], only?: string): Report {
  const { root, summary, history, prd } = state;
  const byStory = groupedBy("story", iterations);
  const byRun = groupedBy("run", iterations);
  const stories = summary.stories
    .filter(({ id }) => only === undefined || id === only)
    .map((story) => storyReport(story, state, byStory));

  const warnings = [...summary.warnings];
  const unreviewed = stories.filter(({ proof, flags }) => proof && !flags).length;
  if (unreviewed > 0)
    warnings.push(
      `The commits of ${countOf(unreviewed, "passed story", "passed stories")} are gone, and were not reviewed.`,
    );
  if (history.leftOut.length > 0)
    warnings.push(
      `Not counted: ${countOf(history.leftOut.length, "iteration")} of stories that are no longer in prd.json.`,
    );

  return {
    ...summary,
    stories,
    warnings,
    feature: featureReport(root, prd, summary.isAcceptanceOutdated),
    agents: agentReports(iterations),
    flakes: [
      ...iterations.flatMap(({ story, flakes = [] }) => flakes.map((flake) => ({ ...flake, story }))),
      ...history.runs.flatMap(({ end }) => (end?.flakes ?? []).map((flake) => ({ ...flake, story: null }))),
    ],
    runs: history.runs.map((run) => runReport(run, byRun.get(run.id) ?? [], summary.loop)),
    acceptances: history.runs.flatMap(({ acceptances }) => acceptances.map(acceptanceReport)),
  };
}

function groupedBy(key: "story" | "run", iterations: IterationEvent[]): Map<string, IterationEvent[]> {
  const groups = new Map<string, IterationEvent[]>();
  for (const iteration of iterations) {
    const group = groups.get(iteration[key]) ?? [];
    group.push(iteration);
    groups.set(iteration[key], group);
  }
  return groups;
}

function storyReport(
  story: StorySummary,
  { prd, passes }: LoopState,
  byStory: Map<string, IterationEvent[]>,
): StoryReport {
  const events = byStory.get(story.id) ?? [];
  const pass = story.status === "passed" ? passes.get(story.id) : undefined;
  const review = events.at(-1)?.review ?? pass?.review;
  const criteria = prd.userStories.find(({ id }) => id === story.id)?.acceptanceCriteria ?? [];
  return {
    ...story,
    commit: pass?.commit ?? null,
    base: pass?.base ?? null,
    builders: [...new Set(events.filter(({ files }) => files.length).flatMap(({ agent }) => agent ?? []))],
    reviewer: review?.agent || null,
    criteria: criteria.map((text) => {
      const answer = review?.criteria.find((criterion) => isSameQuestion(criterion.text, text));
      return { text, met: answer?.met ?? null, evidence: answer?.evidence ?? null };
    }),
    reviewedFindings: review?.findings ?? [],
    concerns: (review?.concerns ?? []).map(({ text }) => text),
    suggestion: pass ? null : suggestionFor(story.id, byStory, story.blocked?.reason ?? ""),
    iterations: events.map(iterationReport),
  };
}

function iterationReport(event: IterationEvent): IterationReport {
  const check = failedCheck(event);
  const { tokens, costUsd } = spendingOf(event);
  const { review } = event;
  return {
    run: event.run,
    attempt: event.attempt,
    outcome: event.outcome,
    blocked: event.blocked === true,
    ended: event.time,
    seconds: event.seconds ?? null,
    tokens: tokens.known,
    costUsd: costUsd.known,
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

function acceptanceReport({ run, agent, time, seconds, usage, unmet, log }: AcceptanceEvent): AcceptanceReport {
  const spent = { tokens: tokensIn(usage) ?? null, costUsd: usage?.costUsd ?? null };
  return { run, agent, ended: time, seconds, ...spent, unmet: unmet ?? null, log };
}

function runReport(run: PastRun, iterations: IterationEvent[], loop: Loop): RunReport {
  const { id, first, last, end, waits } = run;
  return {
    id,
    started: first,
    ended: last,
    reason: end?.reason ?? stateOfUnended(id, loop),
    message: end?.message ?? null,
    passed: iterations.filter(({ outcome }) => outcome === "passed").map(({ story }) => story),
    waits: waits.map(({ time, seconds, reason }) => ({ began: time, seconds, reason })),
    limits: end?.limits ?? {},
    totals: totalsOfRuns([run]),
  };
}

function stateOfUnended(run: string, { state, owner }: Loop): RunReport["reason"] {
  if (owner?.run !== run || state === "crashed") return "crashed";
  return state === "unknown" ? "unknown" : "running";
}
