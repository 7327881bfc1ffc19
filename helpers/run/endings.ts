// When a run should end, and the words for that. The endings that the drivers share are the core's. This is pure.

import type { Prd } from "../backlog/types.ts";
import type { Situation } from "../core/decide.ts";
import { decide } from "../core/decide.ts";
import type { Commands } from "../core/ending.ts";
import { checkEnding, Ending, haltEnding } from "../core/ending.ts";
import { findStory } from "../core/prd.ts";
import { duration, indented, secondsSince } from "../core/text.ts";
import type { Settings } from "../core/types.ts";
import type { CheckResult } from "../core/verdict.ts";
import { INCLUDE_FILE } from "../git/worktree-include.ts";
import { countOf, listOf } from "../text/wording.ts";
import type { RunFlags, RunSettings } from "./settings.ts";
import { wantedStories } from "./settings.ts";
import type { RunTotals } from "./totals.ts";
import { provenRef } from "./work.ts";

export const COMMANDS: Commands = { run: "plop-ralph run", retry: (id) => `plop-ralph retry ${id}` };

const CARRY_ON = `Carry on with: ${COMMANDS.run}`;

export const FRESH_LANE = `If the checks pass in your checkout, a fresh lane lacks something: install it in loop.setup in prd.json, or list the file in ${INCLUDE_FILE}.`;

export interface RunStatus extends Pick<Situation, "hasReadyStory" | "stopRequested" | "tally"> {
  prd: Prd;
  flags: RunFlags;
  settings: RunSettings;
  /** The stories that this run has proven with --no-land. */
  notLanded: string[];
}

export function isPastDeadline({ deadline = Infinity }: RunFlags): boolean {
  return Date.now() >= deadline;
}

/** Why nothing more should start. It may cease to hold, as when the user adds a story. */
export function haltOf(run: RunStatus): Ending | undefined {
  const { prd, flags, settings } = run;
  const wanted = wantedStories(prd, flags);
  const allPassed = wanted.every(({ status }) => status === "passed");
  const situation = { ...run, allPassed, limit: settings.maxIterations };
  const decision = decide(situation);
  if (decision === "go")
    return isPastDeadline(flags)
      ? new Ending("deadline", "The deadline has come, and stories are left.", CARRY_ON)
      : undefined;
  if (decision === "complete") return completeEnding(prd, flags);

  const isBlocked = (id: string): boolean => findStory(prd, id)?.status === "blocked";
  const isAnyBlocked = wanted.some(({ id, dependsOn = [] }) => [id, ...dependsOn].some(isBlocked));
  if (decision === "needs-person" && !isAnyBlocked) return nothingReadyEnding(run);
  return haltEnding(decision, situation, prd, COMMANDS);
}

function completeEnding(prd: Prd, { stories }: RunFlags): Ending {
  if (prd.userStories.some(({ status }) => status !== "passed"))
    return new Ending("complete", `${listOf(stories)} ${stories.length === 1 ? "has" : "have"} passed.`, CARRY_ON, 0);
  const next = `Open the pull request for ${prd.branchName}: plop-ralph pr\nOnce it is merged, start the next feature: plop-ralph plan, or plop-ralph next`;
  return new Ending("complete", "Every story has passed.", next, 0);
}

/** No story can start, and none is blocked: the rest wait on stories that this run does not land. */
function nothingReadyEnding({ prd, flags, notLanded }: RunStatus): Ending {
  const left = wantedStories(prd, flags).filter(({ id, status }) => status !== "passed" && !notLanded.includes(id));
  const isOpen = (id: string): boolean => findStory(prd, id)?.status !== "passed";
  const waits = left.map(({ id, dependsOn = [] }) => `${id} waits on ${listOf(dependsOn.filter(isOpen))}`);
  if (!notLanded.length)
    return new Ending("error", `${waits.join(", and ")}.`, "Run those first, or add each with --story.");

  const lines = indented([...notLanded.map(provenRef), ...waits]);
  const message = `${countOf(notLanded.length, "story is", "stories are")} proven, and not landed:\n${lines}`;
  return new Ending("proven", message, `Land them with: ${COMMANDS.run}`, left.length ? 1 : 0);
}

/** The same ending, saying also which passes prove less than the others. */
export function withCaveats({ reason, message, next, exitCode }: Ending, { flagged, passedByEdit }: RunTotals): Ending {
  const lines = [
    message,
    flagged.length &&
      `Flagged: ${listOf(flagged)}. No reviewer justified what was found in the tests, so read: plop-ralph report`,
    passedByEdit.length && `Passed by an edit of prd.json, with no proof: ${listOf(passedByEdit)}.`,
  ];
  return new Ending(reason, lines.filter(Boolean).join("\n"), next, exitCode);
}

/** For a check that failed at the tip before any story, and has now failed a story too. */
export function redCheckEnding(check: CheckResult, why: string, exitCode?: number): Ending {
  const { reason, message, next } = checkEnding(check, why, COMMANDS);
  return new Ending(reason, message, `${FRESH_LANE}\n${next}`, exitCode);
}

export function strayedEnding(branch: string, id: string, commit: string): Ending {
  const message = `The agent for ${id} left its lane, and committed ${commit.slice(0, 7)} straight to ${branch}. That commit is not proven.`;
  const next = "Look at it, since it may hold work of yours, and take back the agent's part. --sandbox prevents this.";
  return new Ending("strayed", message, `${next}\n${CARRY_ON}`);
}

/** Gives nothing while the run may go on waiting for the user. */
export function heldEnding(
  { by, since }: { by: string; since: number },
  { maxWaitSeconds }: Settings,
): Ending | undefined {
  if (secondsSince(since) < maxWaitSeconds) return undefined;
  return new Ending("wait-limit", `The run waited ${duration(maxWaitSeconds)} for ${by}.`, CARRY_ON);
}

export function finalCheckEnding(check: CheckResult, hasAllPassed: boolean): Ending {
  const lead = hasAllPassed
    ? "Every story is marked passed, but the checks fail at the tip"
    : "The checks fail at the tip";
  const { message } = checkEnding(check, lead, COMMANDS);
  return new Ending(
    "checks",
    message,
    `Fix that on the branch, or add a story that does: plop-ralph amend\n${CARRY_ON}`,
    2,
  );
}
