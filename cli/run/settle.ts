// Making the story's state, the backlog and the journal say how an attempt ended.
import { relative } from "node:path";
import { formatFeedback } from "#core/brief.ts";
import { record, unlessEmpty } from "#core/journal.ts";
import { findStory, withNote, withStory } from "#core/prd.ts";
import { duration, oneLine, secondsSince } from "#core/text.ts";
import { nameFiles } from "#core/work.ts";
import { isAttempt } from "../../helpers/journal/totals.ts";
import type { Prd } from "../../helpers/prd/types.ts";
import { describeFinding } from "../../helpers/proof/finding.ts";
import { listOf } from "../../helpers/wording.ts";
import { isSettled } from "./backlog.ts";
import { changeBacklog, publish } from "./landing.ts";
import { type Result, type Run, settingsNow, type Task } from "./run.ts";
import { asksTheSame, provenRef, type StoryState, UNPROVEN } from "./stories.ts";

/** A story that still clashes after this many tries, some of them alone, is held to its attempts like any other. */
const MOST_FREE_CONFLICTS = 5;

function feedbackFor({ event }: Task, { outcome, reason, tail, advice }: Result): string {
  const ignored = outcome === "checks-failed" && event.ignored;
  const hint =
    ignored && `The checks run on your commit alone, which lacks these, since git ignores them: ${nameFiles(ignored)}`;
  return [formatFeedback(reason.replace(/\.$/, ""), tail), advice, hint].filter(Boolean).join("\n\n");
}

function blockingNote(state: StoryState, { outcome, reason }: Result): string {
  if (outcome === "blocked") return state.notes ? "" : "Blocked by the agent, which gave no reason.";
  return oneLine(
    `Blocked after attempt ${state.attempts + 1}: ${reason
      .replace(/\n\s*/, ". ")
      .replace(/\.?\n\s*/g, "; ")
      .replace(/\.$/, "")}.`,
  );
}

/** The branch never held the work, so there is nothing to undo. */
async function block(run: Run, task: Task, result: Result): Promise<void> {
  const { story } = task;
  const state = run.stories.get(story);
  const parked = run.stories.park(story);
  const note = [blockingNote(state, result), parked && `Its work is parked at ${parked}`].filter(Boolean).join(" ");
  const withBlock = (prd: Prd): Prd => {
    const now = findStory(prd, story.id);
    return now && !isSettled(now)
      ? withStory(prd, { ...withNote(withNote(now, state.notes ?? ""), note), status: "blocked" })
      : prd;
  };
  if (!(await changeBacklog(run, task, `record ${story.id} as blocked`, withBlock))) return;
  Object.assign(task.event, { blocked: true, parked });
  const reason = [state.notes, note].filter(Boolean).join(" ");
  run.notifier.send(run.backlog.prd, {
    event: "blocked",
    message: `${story.id} is blocked: ${story.title}. ${reason}`,
    story: story.id,
    title: story.title,
    reason,
    parked,
  });
}

async function settleFailure(run: Run, task: Task, result: Result, earlier: string[]): Promise<void> {
  const { story, event } = task;
  const state = run.stories.get(story);
  const changes: Partial<StoryState> = { ...UNPROVEN, feedback: feedbackFor(task, result) };
  if (result.outcome === "conflict") {
    changes.conflicts = (state.conflicts ?? 0) + 1;
    if (changes.conflicts <= MOST_FREE_CONFLICTS) event.free = true;
  } else if (earlier.length && !state.after && result.outcome !== "unreviewed") {
    // Many backlogs name no dependencies, and simply mean "in order".
    changes.after = earlier;
    event.free = true;
  }
  if (result.outcome !== "conflict") changes.explained = undefined;
  if (event.free) {
    run.stories.update(story, changes);
    return;
  }
  const isFinal = result.outcome === "blocked" || result.outcome === "unreviewed";
  if (isFinal || state.attempts + 1 >= settingsNow(run).stuckThreshold) await block(run, task, result);
  run.stories.update(story, { ...changes, attempts: state.attempts + 1 });
}

/** The user has changed the story, or taken it out of the run. Gives whether its state is done with. */
function settleOvertaken(run: Run, task: Task): boolean {
  const now = findStory(run.backlog.prd, task.story.id);
  if (!now || isSettled(now)) {
    task.event.parked = run.stories.park(task.story);
    return true;
  }
  if (!asksTheSame(task.story, now)) {
    run.stories.update(task.story, {
      ...UNPROVEN,
      feedback: "the story was changed while you worked on it. Read it afresh.",
    });
  }
  return false;
}

function announce(run: Run, task: Task, { outcome, reason }: Result, { notes = "", after }: StoryState): void {
  const { story, event } = task;
  const [headline = "", ...details] = reason.split("\n");
  const isGood = outcome === "passed" || outcome === "proven";
  const what = isGood ? `${oneLine(story.title)} (${event.proof?.join(", ") || "no checks"})` : headline;
  const cost = event.free ? ", at no attempt" : "";
  const lines = [
    `${outcome}${what && `: ${what}`} (${duration(secondsSince(task.began))}${cost})`,
    ...details,
    ...(outcome === "blocked" ? notes.split("\n").map((line) => line && `  ${oneLine(line)}`) : []),
    event.free && after && outcome !== "conflict" ? `  It is tried again after ${listOf(after)}.` : "",
    ...(event.flags ?? []).map((flag) => `  flagged, ${flag.kind}: ${describeFinding(flag)}`),
    outcome === "proven" ? `  Its commit is at ${provenRef(story.id)}` : "",
    event.blocked ? "is blocked." : "",
    event.parked ? `  Its work is parked at ${event.parked}` : "",
  ];
  const colour = isGood ? (event.flags ? "yellow" : "green") : isAttempt({ ...event, outcome }) ? "red" : "yellow";
  run.terminal.say(
    lines
      .filter(Boolean)
      .map((line) => `${story.id} ${line}`)
      .join("\n"),
    colour,
  );
}

function noteProof(run: Run, { story, event }: Task, { outcome }: Result): void {
  const { findings = [], flags = [], proof, review } = run.stories.get(story).assessment ?? {};
  // A review from an earlier run has had its usage counted there.
  Object.assign(event, {
    findings,
    flags: unlessEmpty(flags),
    proof,
    review: event.review ?? (review && { ...review, usage: undefined }),
  });
  if (outcome === "passed") run.redCheck = undefined;
  if (!flags.length) return;
  run.flagged.push(story.id);
  const message = `${story.id} passed with flags: ${story.title}. ${flags.map(describeFinding).join("; ")}.`;
  run.notifier.send(run.backlog.prd, { event: "flagged", message, story: story.id, title: story.title, flags });
}

/** `earlier` are the stories before this one that had not ended when it began. */
export async function settle(run: Run, task: Task, result: Result, earlier: string[]): Promise<void> {
  const { story, event } = task;
  const { outcome, reason, tail } = result;
  let isDone = outcome === "passed";
  if (outcome === "passed" || outcome === "proven") noteProof(run, task, result);
  else if (outcome === "interrupted") isDone = settleOvertaken(run, task);
  else if (isAttempt({ outcome })) await settleFailure(run, task, result, earlier);

  record(run, "iteration", {
    story: story.id,
    title: story.title,
    attempt: task.attempt,
    outcome,
    seconds: secondsSince(task.began),
    base: run.backlog.tip,
    files: [],
    checks: [],
    log: relative(run.root, task.log).replaceAll("\\", "/"),
    lane: task.lane,
    reason: reason || undefined,
    tail: (event.checks?.at(-1)?.tail === undefined && tail) || undefined,
    ...event,
    findings: unlessEmpty(event.findings ?? []),
  });
  announce(run, task, result, run.stories.get(story));
  if (isDone || event.blocked) run.stories.forget(story);
  else run.stories.update(story, { open: undefined });
  if (event.blocked || event.parked) await publish(run, task, event.parked ? [event.parked] : []);
}
