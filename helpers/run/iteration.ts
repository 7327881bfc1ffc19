// An iteration is one stay of a story in a lane, and ends as one line of the journal. This is pure.

import { addUsage } from "../agents/budget.ts";
import type { ReviewMode, Story } from "../backlog/types.ts";
import { unlessEmpty } from "../core/journal.ts";
import type { IterationEvent } from "../history/types.ts";
import type { Collected, Failure, StoryEvent } from "./events.ts";
import type { Proven } from "./proven.ts";
import type { Conditions, StoryState } from "./story.ts";

export type IterationEntry = Omit<IterationEvent, "v" | "event" | "time" | "branch">;

/** What the steps have found out so far. */
export type Facts = Partial<IterationEntry>;

export type Report = Facts & Pick<IterationEntry, "outcome">;

export interface Iteration {
  run: string;
  lane: number;
  attempt: number;
  /** Relative to the checkout. */
  log: string;
  began: number;
  /** As it was at the start, since the agent may be who changes the setting. */
  review: ReviewMode;
  /** The stories before this one that had not ended at the start. */
  earlier: string[];
  facts: Facts;
}

function factsIn(event: StoryEvent | Collected, { review, checkRuns = 0, flakes = [] }: Facts): Facts | undefined {
  if ("role" in event) {
    const { role, agent, seconds, usage } = event;
    if (role === "build") return { usage };
    const sums = { seconds: (review?.seconds ?? 0) + seconds, usage: addUsage(review?.usage, usage) };
    return { review: { agent, ...sums, criteria: [], findings: [] } };
  }
  if ("answers" in event) return { review: { agent: "", seconds: 0, ...review, ...event.answers } };
  const facts = "facts" in event ? event.facts : undefined;
  return (
    facts && {
      ...facts,
      checkRuns: checkRuns + (facts.checkRuns ?? 0) || undefined,
      flakes: unlessEmpty([...flakes, ...(facts.flakes ?? [])]),
    }
  );
}

export function withFacts(state: StoryState, event: StoryEvent | Collected): StoryState {
  const { iteration } = state;
  const facts = iteration && factsIn(event, iteration.facts);
  return facts ? { ...state, iteration: { ...iteration, facts: { ...iteration.facts, ...facts } } } : state;
}

export function reportOf({ outcome, reason, tail }: Failure, iteration: Iteration | undefined): Report {
  const isChecksTail = iteration?.facts.checks?.at(-1)?.tail !== undefined;
  return { outcome, reason: reason || undefined, tail: (!isChecksTail && tail) || undefined };
}

export function factsOfPass({ evidence, review, candidate }: Proven, iteration: Iteration | undefined): Facts {
  return {
    base: candidate?.parent,
    commit: candidate?.commit,
    checks: candidate?.checks,
    proof: candidate?.stamp.proof,
    flags: unlessEmpty(candidate?.stamp.flags ?? []),
    findings: evidence.findings,
    // A review from an earlier iteration has had its usage counted there.
    review: iteration?.facts.review ?? (review && { ...review, usage: undefined }),
  };
}

/** Without `conditions`, a later run is closing it after a crash, and its length is not known. */
export function journalEntry(
  story: Story,
  iteration: Iteration,
  report: Report,
  conditions?: Conditions,
): IterationEntry {
  const { run, attempt, log, lane, began } = iteration;
  const facts = { ...iteration.facts, ...report };
  return {
    ...{ run, story: story.id, title: story.title, attempt, log, lane },
    seconds: conditions && (conditions.now - began) / 1000,
    phases: conditions?.phases,
    ...facts,
    base: facts.base ?? conditions?.tip ?? "",
    files: facts.files ?? [],
    checks: facts.checks ?? [],
    findings: unlessEmpty(facts.findings ?? []),
  };
}
