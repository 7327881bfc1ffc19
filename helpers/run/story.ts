// A story's stages, and the pure function from a stage and an event to the next. All the rules for who pays are here.
//
//   ready > preparing > building > built > proving > proven > reviewing > proven > queued > landed
//
// A step runs in every second stage. If it is cut short, the story goes back to the stage before.
// A failed attempt leads back to `ready`, or through `blocking` to `blocked`.

import type { Edit } from "../backlog/edits.ts";
import { areDependenciesKnown, editOf, isSettled } from "../backlog/edits.ts";
import type { Prd, Story } from "../backlog/types.ts";
import { findStory, settingsOf } from "../core/prd.ts";
import type { Span } from "../history/phases.ts";
import { isAttempt } from "../history/totals.ts";
import type { BrokeEvent, Collected, Effect, Failure, ParkEffect, StoryEvent } from "./events.ts";
import {
  blockingNote,
  brokenFeedback,
  CHANGED_FEEDBACK,
  contradictionNote,
  feedbackFor,
  NO_WORK,
  rejectionIn,
  unexplainedWeakening,
} from "./failures.ts";
import type { Iteration, Report } from "./iteration.ts";
import { factsOfPass, journalEntry, reportOf, withFacts } from "./iteration.ts";
import type { Proven, RedTrial, Rejection, Trial } from "./proven.ts";
import { isUnderWay, needsReview, reusableTrial, reviewedRange } from "./proven.ts";
import type { Work } from "./work.ts";
import { parkingOf } from "./work.ts";

export type Stage =
  | { name: "ready"; work?: Work }
  | { name: "preparing"; work?: Work }
  /** Its lane may hold work that is under no ref yet. The agent started from `tip`, and `head` is its last commit. */
  | { name: "building"; work?: Work; tip: string; folder?: string; head?: string }
  | { name: "built" | "proving"; work: Work }
  | ({ name: "proven" | "reviewing" } & Proven)
  | ({ name: "queued"; joined: number; trial?: Trial } & Proven)
  /** These two wait for their new status to be committed to the branch. */
  | { name: "blocking"; work?: Work; note: string; parked?: string; hadPassed?: true }
  | { name: "reopening"; work?: undefined }
  /** Nothing is kept of a story in one of these. `dropped` means that the user took it out of the run. */
  | { name: "landed" | "blocked" | "dropped"; work?: undefined };

export interface StoryState {
  /** What the story asked for when its work was built. */
  story: Story;
  stage: Stage;
  past: Past;
  /** Set while the story has a lane. */
  iteration?: Iteration;
}

/** What lasts from one attempt to the next. */
export interface Past {
  attempts: number;
  /** Why the last attempt failed, for the next agent. */
  feedback?: string;
  /** What the agents added to the story's notes. It reaches prd.json when the story passes or is blocked. */
  notes?: string;
  /** The agent gave a note when it marked the story passed. */
  explained?: boolean;
  rejection?: Rejection;
  conflicts?: number;
  /** The earlier stories that must end before its next attempt. */
  after?: string[];
  /** It had passed, so it has work on the branch already. */
  reopened?: true;
}

/** What is true outside the story when an event is applied. */
export interface Conditions {
  prd: Prd;
  tip: string;
  tipState?: "unknown" | "green" | "red from the start" | "turned red";
  now: number;
  /** Where the time of the story's iteration has gone. */
  phases?: Span[];
}

export interface Transition {
  state: StoryState;
  effects: Effect[];
}

/** A story that still conflicts after this many tries, some of them alone, is held to its attempts like any other. */
const MOST_FREE_CONFLICTS = 5;

export function newState(story: Story): StoryState {
  return { story, stage: { name: "ready" }, past: { attempts: 0 } };
}

export function advance(before: StoryState, event: StoryEvent, conditions: Conditions): Transition {
  const state = withFacts(before, event);
  const { stage, past } = state;
  switch (event.kind) {
    case "started":
      return proceed(
        { ...state, story: event.story, iteration: { ...event.iteration, facts: { files: stage.work?.files } } },
        conditions,
      );
    case "agent-started":
      return moveTo(state, { name: "building", work: event.work, tip: event.tip, folder: event.folder });
    case "agent-committed":
      return moveTo(state, { ...inStage(stage, "building"), head: event.commit });
    case "agent-ended":
      return moveTo(state, stage);
    case "built":
      return afterStep(withCollected(state, event), event.failure, conditions);
    case "proven":
      return afterStep({ ...state, stage: { name: "proven", ...event.proven } }, undefined, conditions);
    case "reviewed":
      return afterStep(withReview(state, event), rejectionIn(event.answers), conditions);
    case "failed":
      // Its work is still only in the lane, where the next run will look for it.
      if (stage.name === "building") return moveTo(state, stage);
      return afterStep(atRest(state), event.failure, conditions);

    case "check-wanted": {
      const queued = { ...inStage(stage, "queued"), trial: { parent: event.parent, result: "merging" as const } };
      const step = { name: "check" as const, parent: event.parent, proven: queued };
      return moveTo(state, queued, { kind: "run", step });
    }
    case "investigation-wanted": {
      const queued = inStage(stage, "queued");
      const red = queued.trial as RedTrial;
      const trial = { parent: red.parent, commit: red.commit, result: "investigating" as const };
      return moveTo(state, { ...queued, trial }, { kind: "run", step: { name: "investigate", red, proven: queued } });
    }
    case "trial-changed": {
      const changed = { ...state, stage: { ...inStage(stage, "queued"), trial: event.trial } };
      return isUnderWay(event.trial) ? moveTo(changed, changed.stage) : afterEdit(changed, conditions);
    }
    case "landed":
    case "left-under-ref":
      return pass(state, event.kind, conditions);

    case "edited":
      return afterEdit(state, conditions);
    case "recorded":
      return moveTo(state, { name: stage.name === "blocking" ? "blocked" : "ready" });
    case "broke":
      return reopen(state, event, conditions);
    case "retried": {
      if (!event.restart)
        return moveTo({ ...state, past: { ...past, attempts: 0, feedback: undefined } }, withoutBlock(stage));
      return moveTo(newState(event.story), { name: "ready", work: event.restart.work }, ...parking(state));
    }
    case "adopted":
      return moveTo({ ...state, past: event.past }, stageAfterBuild(event.work, event.isClaimed));
  }
}

/** Closes what a run that died left open. No attempt is counted, and no finished step is undone. */
export function afterCrash(before: StoryState, found: { collected?: Collected; hasLanded: boolean }): Transition {
  const state = found.collected ? withCollected(withFacts(before, found.collected), found.collected) : before;
  return found.hasLanded ? pass(state, "landed") : finish(atRest(state), { outcome: "interrupted" });
}

/** Starts the next step of a story that has a lane. */
function proceed(state: StoryState, conditions: Conditions): Transition {
  const { stage, past } = state;
  const mode = state.iteration?.review ?? "always";
  if (stage.name === "ready")
    return moveTo(state, { ...stage, name: "preparing" }, { kind: "run", step: { name: "build", work: stage.work } });

  const { work } = inStage(stage, "built", "proven");
  const isReviewed = stage.name === "proven" && stage.review !== undefined;
  if (work.isAlreadyDone && mode === "never" && !isReviewed) return fail(state, NO_WORK, conditions);
  if (stage.name !== "proven")
    return moveTo(state, { name: "proving", work }, { kind: "run", step: { name: "prove", work } });

  if (!isReviewed && needsReview(mode, state.story, stage))
    return moveTo(state, { ...stage, name: "reviewing" }, { kind: "run", step: { name: "review", proven: stage } });

  const weakening = isReviewed || past.explained ? undefined : unexplainedWeakening(stage.evidence);
  if (weakening) return fail(state, weakening, conditions);
  return moveTo(state, { ...stage, name: "queued", joined: conditions.now, trial: reusableTrial(stage) });
}

function afterStep(state: StoryState, failure: Failure | undefined, conditions: Conditions): Transition {
  const edit = editOf(state.story, conditions.prd);
  if (edit) return withdraw(state, edit, conditions);
  return failure ? fail(state, failure, conditions) : proceed(state, conditions);
}

/** Who pays. */
function fail(state: StoryState, failure: Failure, conditions: Conditions): Transition {
  const { outcome } = failure;
  const { past, stage, iteration } = state;
  const report = reportOf(failure, iteration);

  // A signal, a limit, a red tip, a spent budget or a broken set-up: nobody. The story stays at the stage it reached.
  if (!isAttempt({ outcome })) return finish(state, report, conditions);

  const feedback = feedbackFor(failure, iteration);
  const again = (changes: Partial<Past>): StoryState => ({
    ...state,
    stage: { name: "ready", work: stage.work },
    past: { ...past, feedback, explained: outcome === "conflict" && past.explained, ...changes },
  });
  const free = (changes: Partial<Past>): Transition => finish(again(changes), { ...report, free: true }, conditions);

  // A question, a review that cannot be had, or a remote that will not take it: another attempt would change nothing.
  if (outcome === "blocked" || outcome === "unreviewed" || failure.needsPerson)
    return block(again({}), failure, conditions);

  // The agent spent its share of the budget, or worked while something else had broken the checks: nobody.
  if (failure.reachedShare || conditions.tipState === "turned red") return free({});

  // A conflict with other work: nobody.
  const conflicts = outcome === "conflict" ? (past.conflicts ?? 0) + 1 : past.conflicts;
  if (outcome === "conflict" && conflicts && conflicts <= MOST_FREE_CONFLICTS) return free({ conflicts });

  // A backlog that names no dependency often means "in order": nobody, once.
  const earlier = iteration?.earlier ?? [];
  if (outcome !== "conflict" && earlier.length && !past.after && !areDependenciesKnown(conditions.prd))
    return free({ after: earlier });

  // Anything else: the story, with one attempt.
  const attempts = past.attempts + 1;
  const isLast = attempts >= settingsOf(conditions.prd).stuckThreshold;
  if (isLast && outcome === "checks-failed" && conditions.tipState === "red from the start" && stage.work) {
    // Its work may be right, so it stays open. Once the tip is green, it is checked again before any agent starts.
    return finish({ ...again({ attempts: 0 }), stage: { name: "built", work: stage.work } }, report, conditions);
  }
  if (isLast) return block(again({ conflicts }), failure, conditions);
  return finish(again({ attempts, conflicts }), report, conditions);
}

/** The branch never held the work, so there is nothing to undo. */
function block(state: StoryState, failure: Failure, conditions: Conditions): Transition {
  const parks = parking(state);
  const parked = parks[0]?.ref;
  const note = blockingNote(state.past, failure, parked);
  const blocking: StoryState = { ...state, stage: { name: "blocking", work: state.stage.work, note, parked } };
  return finish(blocking, { ...reportOf(failure, state.iteration), blocked: true, parked }, conditions, parks);
}

/** With --no-land it is left under a ref. The story stays proven, and a later run lands it. */
function pass(state: StoryState, how: "landed" | "left-under-ref", conditions?: Conditions): Transition {
  const rested = atRest(state);
  const proven = inStage(rested.stage, "proven");
  const stage: Stage = how === "landed" ? { name: "landed" } : { ...proven, isLeftUnderRef: true as const };
  const report = { outcome: how === "landed" ? "passed" : "proven", ...factsOfPass(proven, state.iteration) } as const;
  return finish({ ...state, stage }, report, conditions);
}

/** Later work broke the story's own checks. Two that contradict each other must not undo each other all night. */
function reopen(state: StoryState, { check, passes }: BrokeEvent, { prd }: Conditions): Transition {
  if (passes >= Math.max(settingsOf(prd).stuckThreshold, 2))
    return moveTo(state, { name: "blocking", note: contradictionNote(check, passes), hadPassed: true });
  return moveTo(
    { ...state, past: { attempts: 0, reopened: true, feedback: brokenFeedback(check) } },
    { name: "reopening" },
  );
}

/** The backlog may have changed. Whatever is under way for a story that it no longer asks for is cancelled. */
function afterEdit(state: StoryState, conditions: Conditions): Transition {
  const { stage } = state;
  if (stage.name === "blocking" || stage.name === "reopening") {
    const now = findStory(conditions.prd, state.story.id);
    const wasPassed = stage.name === "reopening" || stage.hadPassed;
    if (now && (wasPassed ? now.status === "passed" : !isSettled(now))) return moveTo(state, stage);
    return moveTo(state, { name: now && !isSettled(now) ? "ready" : "dropped" });
  }
  const edit = editOf(state.story, conditions.prd);
  if (!edit) return moveTo(state, stage);
  if (!hasStepUnderWay(stage)) return withdraw(atRest(state), edit, conditions);
  // A builder's work is still of use to the changed story.
  return edit.changed && stage.name === "building" ? moveTo(state, stage) : moveTo(state, stage, { kind: "cancel" });
}

function withdraw(state: StoryState, { reason, changed }: Edit, conditions: Conditions): Transition {
  const report = { outcome: "interrupted" as const, reason };
  if (!changed) {
    const parks = parking(state);
    return finish({ ...state, stage: { name: "dropped" } }, { ...report, parked: parks[0]?.ref }, conditions, parks);
  }
  const { stage, past, iteration } = state;
  const feedback = iteration || stage.name !== "ready" ? CHANGED_FEEDBACK : past.feedback;
  const ready: Stage = { name: "ready", work: stage.work };
  return finish(
    { story: changed, stage: ready, past: { ...past, feedback, rejection: undefined }, iteration },
    report,
    conditions,
  );
}

function stageAfterBuild(work: Work | undefined, isClaimed = false): Stage {
  return isClaimed && work ? { name: "built", work } : { name: "ready", work };
}

/** The next review is told of a rejection, so that it does not start afresh. */
function withReview(state: StoryState, { answers }: StoryEvent & { kind: "reviewed" }): StoryState {
  const stage = inStage(state.stage, "reviewing");
  const review = state.iteration?.facts.review;
  return {
    ...state,
    stage: { ...stage, name: "proven", review },
    past: { ...state.past, rejection: rejectionIn(answers) && { ...reviewedRange(state.story, stage), answers } },
  };
}

function withCollected(state: StoryState, { work, isClaimed, note }: Collected): StoryState {
  const { notes = "", explained } = state.past;
  const allNotes = [notes, notes.includes(note) ? "" : note].filter(Boolean).join("\n") || undefined;
  return {
    ...state,
    stage: stageAfterBuild(work, isClaimed),
    past: { ...state.past, notes: allNotes, explained: explained || note !== "" },
  };
}

/** The stage that the story had reached before the work that is under way. */
function atRest(state: StoryState): StoryState {
  const { stage } = state;
  switch (stage.name) {
    case "preparing":
    case "building":
      return { ...state, stage: { name: "ready", work: stage.work } };
    case "proving":
      return { ...state, stage: { ...stage, name: "built" } };
    case "reviewing":
      return { ...state, stage: { ...stage, name: "proven" } };
    case "queued": {
      const { trial, joined: _, ...proven } = stage;
      const candidate = trial?.result === "green" ? trial.candidate : proven.candidate;
      return { ...state, stage: { ...proven, name: "proven", candidate } };
    }
    default:
      return state;
  }
}

function withoutBlock(stage: Stage): Stage {
  return stage.name === "blocking" ? { name: "ready", work: stage.work } : stage;
}

function hasStepUnderWay(stage: Stage): boolean {
  if (stage.name === "queued") return isUnderWay(stage.trial);
  return ["preparing", "building", "proving", "reviewing"].includes(stage.name);
}

function parking({ story, stage }: StoryState): ParkEffect[] {
  const parked = stage.work && parkingOf(story.id, stage.work);
  return parked && stage.work ? [{ kind: "park", ...parked, work: stage.work }] : [];
}

/** Ends the iteration, if one is open, and gives up its lane. */
function finish(state: StoryState, report: Report, conditions?: Conditions, first: Effect[] = []): Transition {
  const { iteration, ...closed } = state;
  const last: Effect[] = iteration
    ? [{ kind: "finish", entry: journalEntry(state.story, iteration, report, conditions) }]
    : [];
  return { state: closed, effects: [...first, ...last] };
}

function moveTo(state: StoryState, stage: Stage, ...effects: Effect[]): Transition {
  return { state: stage === state.stage ? state : { ...state, stage }, effects };
}

/** An event that does not fit the stage is a fault in the coordinator. */
function inStage<Name extends Stage["name"]>(stage: Stage, ...names: Name[]): Stage & { name: Name } {
  if (!(names as string[]).includes(stage.name))
    throw new Error(`A story is ${stage.name}, and not ${names.join(" or ")}.`);
  return stage as Stage & { name: Name };
}

export function isOver({ stage }: StoryState): boolean {
  return stage.name === "landed" || stage.name === "blocked" || stage.name === "dropped";
}
