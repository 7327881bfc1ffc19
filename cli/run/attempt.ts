// One attempt at a story: build, prove, land, settle. A step that an earlier run finished is not paid for again.
import { appendFileSync } from "node:fs";
import { failedCheck, stillCannotStart } from "#core/checks.ts";
import { at } from "#core/context.ts";
import { countIteration } from "#core/decide.ts";
import { type Ending, errorEnding } from "#core/ending.ts";
import { makeRunsFolder } from "#core/files.ts";
import { changedBetween } from "#core/git.ts";
import { fileList } from "#core/journal.ts";
import { RUNS } from "#core/paths.ts";
import { refuseIfSigningFails } from "#core/signing.ts";
import { oneLine } from "#core/text.ts";
import type { Outcome } from "#core/verdict.ts";
import type { Story } from "../../helpers/prd/types.ts";
import { build } from "./build.ts";
import { redCheckEnding } from "./endings.ts";
import { land, overtaken } from "./landing.ts";
import { isProven, prove } from "./prove.ts";
import { INTERRUPTED, type Result, type Run, settingsNow, type Task } from "./run.ts";
import type { AgentChoice } from "./settings.ts";
import { settle } from "./settle.ts";
import { asksTheSame, UNPROVEN } from "./stories.ts";
import type { LaneView } from "./view/index.ts";

export interface Assignment {
  story: Story;
  lane: number;
  /** Left out when its work is claimed already, and only has to be proven or landed. */
  agent?: AgentChoice;
  /** The stories before this one that have not ended. */
  earlier: string[];
  /** Its number in this run. */
  serial: number;
  cancellation: AbortSignal;
}

/** Whether the next attempt at this story needs a builder. */
export function needsBuilding(run: Run, story: Story): boolean {
  const state = run.stories.get(story);
  return !state.claimed || !asksTheSame(state.story, story);
}

function beginTask(run: Run, { story, lane, agent, serial, cancellation }: Assignment, view: LaneView): Task {
  const log = `${RUNS}/${run.runId}-${serial}-${story.id}.log`;
  const { attempts, work } = run.stories.get(story);
  const attempt = attempts + 1;
  makeRunsFolder(run.root);
  appendFileSync(at(run, log), "");
  const open = { run: run.runId, lane, attempt, log };
  run.stories.update(story, { story, open, retried: undefined, ...(agent && UNPROVEN) });
  run.board.add({ lane, story: story.id, attempt, log });
  const how = agent ? `by ${agent.name}` : "built by an earlier run";
  view.say(
    `${oneLine(story.title)} (attempt ${attempt} of ${settingsNow(run).stuckThreshold}, lane ${lane}, ${how})`,
    "bold",
  );
  return {
    story,
    lane,
    attempt,
    review: settingsNow(run).review,
    began: Date.now(),
    terminal: view,
    interruption: AbortSignal.any([run.interruption, cancellation]),
    log: at(run, log),
    event: work ? { base: work.base, files: fileList(changedBetween(run, work.base, work.commit)) } : {},
    setPhase(phase) {
      view.setPhase(phase);
      run.board.setPhase(story.id, phase);
    },
  };
}

async function takeSteps(run: Run, task: Task, agent: AgentChoice | undefined): Promise<Result> {
  if (agent) {
    // A key that was unlocked at dusk may be locked again by midnight.
    if (run.signsCommits) await refuseIfSigningFails({ ...run, onChild: () => {} }, task.log);
    const setback = await run.lanes.use("build", task, (lane) => build(run, task, lane, agent), task.lane);
    run.backlog.refresh();
    const stop = overtaken(run, task) ?? setback;
    if (stop) return stop;
  }
  const setback = isProven(run, task) ? undefined : await prove(run, task);
  return setback ? (overtaken(run, task) ?? setback) : land(run, task);
}

/** The outcomes that only a run has count as the nearest that the core knows. */
function asCoreOutcome({ outcome }: Result): Outcome {
  if (outcome === "passed" || outcome === "proven") return "passed";
  return outcome === "rate-limited" || outcome === "outage" ? outcome : "unfinished";
}

/** The ending, if the attempt failed a check that the next story would fail too. */
function hopelessCheck({ redCheck }: Run, { event }: Task): Ending | undefined {
  const failed = failedCheck(event.checks ?? []);
  if (!failed) return undefined;
  if (stillCannotStart(redCheck, failed))
    return redCheckEnding(failed, "A check could not start before the story, and still cannot");
  if (!event.blocked || failed.command !== redCheck?.command) return undefined;
  return redCheckEnding(failed, "A story was blocked by checks that fail without it, and the next would be too", 2);
}

/** Never rejects: an error becomes the run's ending, and leaves the story to the next run. */
export async function attempt(run: Run, assignment: Assignment, view: LaneView): Promise<Result> {
  const endRun = (error: unknown): Result => {
    run.ending ??= errorEnding(error);
    return INTERRUPTED;
  };
  try {
    const task = beginTask(run, assignment, view);
    const result = await takeSteps(run, task, assignment.agent).catch(endRun);
    // Work that could not be saved is still in the lane, and stays on record as open.
    if (!run.stories.get(task.story).open?.building) await settle(run, task, result, assignment.earlier);
    const counted = countIteration(run.tally, asCoreOutcome(result), task.event.blocked === true);
    run.tally = task.event.agent ? counted : { ...counted, iterations: run.tally.iterations };

    run.ending ??= hopelessCheck(run, task);
    run.board.remove(task.story.id);
    return result;
  } catch (error) {
    return endRun(error);
  } finally {
    view.close();
  }
}
