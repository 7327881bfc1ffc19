// The first step of an attempt: an agent builds the story in a lane, on the branch's tip and its own earlier work.
import { copyFileSync, writeFileSync } from "node:fs";
import { committerFor } from "#checkout/ownership.ts";
import { newlyIgnored } from "#checkout/unseen.ts";
import { blame } from "#core/blame.ts";
import { hashWork } from "#core/commits.ts";
import { at } from "#core/context.ts";
import { needsRetry, spentBudget } from "#core/decide.ts";
import { makeRunsFolder, remove } from "#core/files.ts";
import { readTree } from "#core/git.ts";
import { fileList, unlessEmpty } from "#core/journal.ts";
import { BRIEF, PRD, PROMPT, RUNS } from "#core/paths.ts";
import { formatPrd } from "#core/prd.ts";
import { verdict } from "#core/verdict.ts";
import { callAgent, noteFault } from "./agents.ts";
import { formatLaneBrief, SPARE_DRIVER, usableDriver } from "./brief.ts";
import { harvest, stateAfter } from "./harvest.ts";
import type { Lane } from "./lanes/index.ts";
import { checkOut, refuseFailedSetup, setUp } from "./lanes/setup.ts";
import { lendProgress } from "./progress.ts";
import { checksFor, INTERRUPTED, type Result, type Run, settingsNow, type Task } from "./run.ts";
import { type AgentChoice, builders } from "./settings.ts";
import { returnTakenStash, usersStash } from "./stash.ts";
import { type StoryState, UNPROVEN } from "./stories.ts";
import { applyUncommitted, moveOnto, squashed } from "./work.ts";

const BUNDLED_DRIVER = new URL("../../templates/ralph/ralph.js", import.meta.url);
const TOOK_STASH: Result = {
  outcome: "unfinished",
  reason: "the agent took the user's stash, so none of that attempt's work is used",
};

/** Makes the lane hold the tip and the story's earlier work. Gives the files in which those two conflict. */
async function layOutWork(lane: Lane, tip: string, { work, story }: StoryState): Promise<string[]> {
  const moved = work ? moveOnto(lane, work, tip) : { commit: tip };
  const start = "commit" in moved ? moved.commit : tip;
  checkOut(lane, start);
  const failed = await setUp(lane);
  // If the story's own work broke the set-up, the agent is the one to mend it.
  if (failed && start === tip && !lane.interruption.aborted) refuseFailedSetup(failed, lane.log);
  const loose = work && ("commit" in moved ? work.draft : squashed(lane, work, story.id));
  return loose ? applyUncommitted(lane, loose) : [];
}

function writeInstructions(run: Run, lane: Lane, state: StoryState, uncommitted: string[]): void {
  const { controls, isTipInvalid } = run.backlog;
  remove(at(lane, RUNS));
  makeRunsFolder(lane.root);
  if (isTipInvalid) {
    writeFileSync(at(lane, PRD), formatPrd(controls.prd));
    writeFileSync(at(lane, PROMPT), controls.prompt);
  }
  const driver = usableDriver(lane);
  if (!driver) copyFileSync(BUNDLED_DRIVER, at(lane, SPARE_DRIVER));
  const { review } = settingsNow(run);
  const briefing = { controls, story: state.story, state, review, driver, uncommitted, redCheck: run.redCheck };
  writeFileSync(at(lane, BRIEF), formatLaneBrief({ ...briefing, progress: lendProgress(lane) }));
}

/** Gives nothing if the agent claims the story, with all its work committed. */
export async function build(run: Run, task: Task, lane: Lane, agent: AgentChoice): Promise<Result | undefined> {
  const { story } = task;
  const { tip, prd } = run.backlog;
  let state = run.stories.get(story);
  const conflicts = await layOutWork(lane, tip, state);
  if (task.interruption.aborted) return INTERRUPTED;
  state = { ...state, conflicted: unlessEmpty([...new Set([...(state.conflicted ?? []), ...conflicts])]) };
  const before = readTree(lane);
  const workHash = hashWork(lane, before);
  writeInstructions(run, lane, state, before.work);
  const open = state.open && { ...state.open, agent: agent.name, building: tip };
  state = run.stories.update(story, { conflicted: state.conflicted, open });

  task.setPhase("building");
  const stash = usersStash(lane);
  const began = Date.now();
  const env = { RALPH_ROLE: "build", GIT_COMMITTER_NAME: committerFor(run.identity, story.id) };
  const result = await callAgent(run, lane, agent, {
    promptFile: PROMPT,
    story,
    timeoutSeconds: checksFor(run, story).timeoutSeconds,
    env,
  });
  const usage = unlessEmpty(result.usage);
  Object.assign(task.event, { agent: agent.name, usage });
  if (usage) state = run.stories.update(story, { open: open && { ...open, usage } });

  const tookStash = returnTakenStash(lane, stash);
  const found = await harvest(lane, state, tip);
  const earlierWork = state.work;
  state = run.stories.update(story, stateAfter(state, found));
  const ignored = unlessEmpty(fileList(newlyIgnored(lane, before, found.tree)));
  const { base, commit } = found.work;
  Object.assign(task.event, { base, commit, files: fileList(found.files), ignored, leftovers: found.leftovers });
  if (tookStash) {
    task.event.leftovers = run.stories.park(story);
    task.terminal.warn(
      `The agent took your stash, which is put back. Its work is set aside at ${task.event.leftovers}`,
    );
    run.stories.update(story, { ...UNPROVEN, work: earlierWork });
    return TOOK_STASH;
  }
  if (task.interruption.aborted) return INTERRUPTED;

  const claimed = found.status === "passed" || found.status === "blocked";
  const acted = claimed || found.tree.head !== before.head || hashWork(lane, found.tree) !== workHash;
  const fault = blame({ ...result.symptoms, acted, claimed });
  const { outcome, reason } = verdict({ ...found, fault, timedOut: result.timedOut });
  const choices = builders(prd, run.flags, story);
  // An agent that got some work done before its provider cut it off starts the count of waits afresh.
  if (!needsRetry(outcome) || (acted && outcome !== "agent-error")) run.roster.noteWork(agent, choices);
  if (fault && needsRetry(outcome)) noteFault(run, agent, choices, fault, result, began);
  // An agent that was given the rest of the budget stops when it is spent, through no fault of the story's.
  if (fault === "story" && spentBudget(settingsNow(run), run.tally)) task.event.free = true;
  return outcome === "passed" ? undefined : { outcome, reason, tail: result.tail };
}
