// The endings that a run words for itself. All others are the core's.
import { checkEnding, Ending } from "#core/ending.ts";
import { indented } from "#core/text.ts";
import type { CheckResult } from "#core/verdict.ts";
import { INCLUDE_FILE } from "../../helpers/repo/worktree-include.ts";
import { countOf, listOf } from "../../helpers/wording.ts";
import { COMMANDS, type Run } from "./run.ts";
import { wantedStories } from "./settings.ts";
import { provenRef } from "./stories.ts";

const CARRY_ON = `Carry on with: ${COMMANDS.run}`;

export const FRESH_WORKTREE = `If the checks pass in your checkout, a fresh worktree lacks something: install it in loop.setup in prd.json, or list the file in ${INCLUDE_FILE}.`;

/** The same ending, saying also which passes prove less than the others. */
export function withFlags({ flagged, backlog }: Run, { reason, message, next, exitCode }: Ending): Ending {
  const lines = [
    message,
    flagged.length &&
      `Flagged: ${listOf(flagged)}. No reviewer justified what was found in the tests, so read: plop-ralph report`,
    backlog.passedByEdit.length && `Passed by an edit of prd.json, with no proof: ${listOf(backlog.passedByEdit)}.`,
  ];
  return new Ending(reason, lines.filter(Boolean).join("\n"), next, exitCode);
}

/** For a check that failed at the tip before any story, and has now failed a story too. */
export function redCheckEnding(check: CheckResult, why: string, exitCode?: number): Ending {
  const { reason, message, next } = checkEnding(check, why, COMMANDS);
  return new Ending(reason, message, `${FRESH_WORKTREE}\n${next}`, exitCode);
}

export function completeEnding(run: Run): Ending {
  const { prd } = run.backlog;
  if (prd.userStories.some(({ status }) => status !== "passed")) {
    return new Ending(
      "complete",
      `${listOf(run.flags.stories)} ${run.flags.stories.length === 1 ? "has" : "have"} passed.`,
      CARRY_ON,
      0,
    );
  }
  return new Ending(
    "complete",
    "Every story has passed.",
    `Review ${run.branch}, and merge it. Then start the next feature with: plop-ralph next`,
    0,
  );
}

export function deadlineEnding(): Ending {
  return new Ending("deadline", "The deadline has come, and stories are left.", CARRY_ON);
}

export function strayedEnding({ branch }: Pick<Run, "branch">, id: string, commit: string): Ending {
  const message = `The agent for ${id} left its worktree, and committed ${commit.slice(0, 7)} straight to ${branch}. That commit is not proven.`;
  return new Ending(
    "strayed",
    message,
    `Look at it, since it may hold work of yours, and take back the agent's part. --sandbox prevents this.\n${CARRY_ON}`,
  );
}

/** When no story can start, and none is blocked: the rest wait on stories that this run does not land. */
export function nothingReadyEnding(run: Run, proven: string[]): Ending {
  const { prd } = run.backlog;
  const left = wantedStories(prd, run.flags).filter(({ id, status }) => status !== "passed" && !proven.includes(id));
  const passed = new Set(prd.userStories.filter(({ status }) => status === "passed").map(({ id }) => id));
  const waits = left.map(
    ({ id, dependsOn = [] }) => `${id} waits on ${listOf(dependsOn.filter((other) => !passed.has(other)))}`,
  );
  if (!proven.length)
    return new Ending("error", `${waits.join(", and ")}.`, "Run those first, or add each with --story.");
  const lines = indented([...proven.map(provenRef), ...waits]);
  return new Ending(
    "proven",
    `${countOf(proven.length, "story is", "stories are")} proven, and not landed:\n${lines}`,
    `Land them with: ${COMMANDS.run}`,
    left.length ? 1 : 0,
  );
}
