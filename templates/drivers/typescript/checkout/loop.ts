// The loop: decide, attempt, judge, settle, and wait when the agent could not work.

import fs from "node:fs";
import type { Fault } from "../../../../helpers/core/blame.ts";
import { failedCheck, stillCannotStart } from "../../../../helpers/core/checks.ts";
import { waitUntil } from "../../../../helpers/core/clock.ts";
import { at } from "../../../../helpers/core/context.ts";
import {
  countIteration,
  countWait,
  decide,
  decideRetry,
  needsRetry,
  readyStories,
  type Situation,
} from "../../../../helpers/core/decide.ts";
import { checkEnding, Ending, failureEnding, haltEnding, signalEnding } from "../../../../helpers/core/ending.ts";
import { record } from "../../../../helpers/core/journal.ts";
import { COMPLETE, RUNS, STOP } from "../../../../helpers/core/paths.ts";
import { settingsOf } from "../../../../helpers/core/prd.ts";
import { presetOf } from "../../../../helpers/core/runner.ts";
import { refuseIfSigningFails } from "../../../../helpers/core/signing.ts";
import { warnOfBlindBudget } from "../../../../helpers/core/spending.ts";
import { duration, timestamp } from "../../../../helpers/core/text.ts";
import type { Prd, Story } from "../../../../helpers/core/types.ts";
import { signsCommits } from "../core/commits.ts";
import { emptyTree } from "../core/git.ts";
import type { Checkout } from "./checkout.ts";
import { type Iteration, iterate } from "./iteration.ts";
import { checkBaseline, recheckStories } from "./proof.ts";
import { adoptPickedBackWork } from "./resume.ts";
import { COMMANDS } from "./self.ts";
import { prepare } from "./start.ts";
import { acceptHiddenChanges } from "./unseen.ts";

export async function runLoop(checkout: Checkout, limit: number): Promise<Ending> {
  const mustSign = signsCommits(checkout);
  let last: Iteration | undefined;
  for (;;) {
    // Lets the handler of a signal that came during synchronous work run.
    await new Promise(setImmediate);
    const prd = checkout.backlog.load();
    const story = nextStory(checkout, limit);
    if (story instanceof Ending) {
      if (story.reason !== "complete") return story;
      const reopened = await recheckStories(checkout, prd, last?.checks.map(({ command }) => command) ?? []);
      if (reopened instanceof Ending) return reopened;
      if (reopened) continue;
      fs.writeFileSync(at(checkout, COMPLETE), `${timestamp()}\n`);
      return story;
    }

    // The signing key may expire, so test it before each iteration.
    if (mustSign) await refuseIfSigningFails(checkout, emptyTree(checkout), `${RUNS}/${checkout.runId}-signing.log`);
    adoptPickedBackWork(checkout, story);
    if (!last || last.parked) {
      const ending = await refreshBaseline(checkout, prd, story, last);
      if (ending) return ending;
      acceptHiddenChanges(checkout);
    }

    const iteration = await iterate(checkout, prd, story, limit);
    if (iteration instanceof Ending) return iteration;
    last = iteration;
    checkout.tally = countIteration(
      checkout.tally,
      iteration.outcome,
      iteration.parked !== undefined,
      iteration.advanced,
    );
    const failed = failedCheck(iteration.checks);
    if (failed && stillCannotStart(checkout.redCheck, failed)) {
      return checkEnding(failed, "A check could not start before the story, and still cannot", COMMANDS);
    }
    if (needsRetry(iteration.outcome)) {
      const ending = await waitToRetry(checkout, prd, iteration, limit);
      if (ending) return ending;
    } else warnOfBlindBudget(checkout.terminal, settingsOf(prd), iteration.agent.usage);
  }
}

function isStopRequested(checkout: Checkout): boolean {
  return fs.existsSync(at(checkout, STOP));
}

/** The next story, unless the run is over. */
function nextStory(checkout: Checkout, limit: number): Story | Ending {
  const prd = checkout.backlog.load();
  const [story] = readyStories(prd.userStories);
  const situation: Situation = {
    allPassed: prd.userStories.every(({ status }) => status === "passed"),
    hasReadyStory: story !== undefined,
    stopRequested: isStopRequested(checkout),
    limit,
    settings: settingsOf(prd),
    tally: checkout.tally,
  };
  const decision = decide(situation);
  const next = decision === "go" ? (story as Story) : haltEnding(decision, situation, prd, COMMANDS);
  return signalEnding(checkout.interruption, COMMANDS) ?? next;
}

/** After a fault of the provider's or the set-up's. */
async function waitToRetry(checkout: Checkout, prd: Prd, last: Iteration, limit: number): Promise<Ending | undefined> {
  const settings = settingsOf(prd);
  const fault = last.fault as Fault;
  const resetSeconds = fault === "limit" ? last.agent.resetSeconds : undefined;
  const retry = decideRetry(fault, resetSeconds, settings, checkout.tally);
  if (retry.kind === "end") {
    const failure = { tail: last.agent.tail, resetSeconds, login: presetOf(prd.runner)?.login };
    return failureEnding(retry.reason, failure, settings.maxWaitSeconds, COMMANDS);
  }
  const isOver = (): boolean => nextStory(checkout, limit) instanceof Ending;
  if (isOver()) return undefined;

  checkout.tally = countWait(checkout.tally, retry.seconds);
  checkout.lock.update({ iteration: undefined });
  record(checkout, "wait", { seconds: retry.seconds, reason: last.outcome });
  checkout.terminal.print(
    `Waiting ${duration(retry.seconds)} ${resetSeconds ? "for the limit to reset" : "before trying again"}.`,
    "yellow",
  );
  await waitUntil(retry.seconds, () => checkout.interruption.aborted || isStopRequested(checkout));
  if (!isOver()) prepare(checkout, true);
  return undefined;
}

/** Before the first story, and after a block that may have changed whether the checks pass. */
async function refreshBaseline(
  checkout: Checkout,
  prd: Prd,
  story: Story,
  last?: Iteration,
): Promise<Ending | undefined> {
  const wasRed = checkout.redCheck;
  if (last && !wasRed && !last.parked?.kept.length) return undefined;
  const ending = await checkBaseline(checkout, prd, story);
  const red = checkout.redCheck;
  if (ending || !wasRed || !red) return ending;
  if (last?.outcome !== "checks-failed" && !stillCannotStart(wasRed, red)) return undefined;
  return checkEnding(red, "A story was blocked by checks that fail without it, and the next would be too", COMMANDS, 2);
}
