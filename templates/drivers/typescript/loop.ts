// The loop: what comes next, when to wait, and when to end.
import fs from "node:fs";
import { Ending } from "./ending.ts";
import type { Tree } from "./git.ts";
import { checkBaseline, iterate, type Settled } from "./iteration.ts";
import { record, totals } from "./journal.ts";
import { writeLock } from "./lock.ts";
import { COMPLETE, SELF, STOP } from "./paths.ts";
import { loadPrd, type Prd, pickStory, type Story, settingsOf } from "./prd.ts";
import { interruption, sleep, stopIfSignalled } from "./processes.ts";
import { presetOf } from "./runner.ts";
import { settleIn } from "./start.ts";
import { run, timestamp } from "./state.ts";
import { duration, indented, say, warn } from "./terminal.ts";

const LONGEST_WAIT_SECONDS = 900;
const AGAIN = `Carry on with: ${SELF}`;
const streak = { blocked: 0, errors: 0, waits: 0, waitedSeconds: 0 };

function needsPerson(prd: Prd, reason: string, headline: string): Ending {
  const blocked = prd.userStories.filter((story) => story.status === "blocked");
  const lines = blocked.map(({ id, title, notes = "" }) =>
    `${id} ${title}${notes && `: ${notes}`}`.replaceAll("\n", " "),
  );
  const next = `Mend the cause, then: ${SELF} mark ${blocked[0]?.id ?? "ID"} todo && ${SELF}`;
  return new Ending(reason, `${headline}\n${indented(lines)}`, next, 2);
}

/** The next story, unless the run is over. */
function nextStory(prd: Prd, limit: number): Story {
  stopIfSignalled();
  if (prd.userStories.every((story) => story.status === "passed")) {
    fs.writeFileSync(COMPLETE, `${timestamp()}\n`);
    throw new Ending("complete", "Every story has passed.", `Review ${run.branch}, and merge it.`, 0);
  }
  if (fs.existsSync(STOP)) throw new Ending("stop-requested", "A stop was requested.", AGAIN, 0);
  const story = pickStory(prd);
  if (!story) throw needsPerson(prd, "needs-person", "The stories left are blocked, or wait on blocked ones:");
  if (streak.blocked >= 3) throw needsPerson(prd, "blocked-streak", "Three stories in a row were blocked:");
  const { budgetUsd = Infinity, budgetTokens = Infinity } = settingsOf(prd);
  const spent = totals.costUsd >= budgetUsd ? "budgetUsd" : totals.tokens >= budgetTokens ? "budgetTokens" : "";
  if (spent) throw new Ending("budget", `The budget for one run, loop.${spent}, is spent.`, AGAIN);
  if (totals.iterations >= limit)
    throw new Ending("iteration-limit", `The iteration limit of ${limit} was reached.`, AGAIN);
  return story;
}

function stopIfAgentCannotWork(prd: Prd, { outcome, agent }: Settled): void {
  if (outcome !== "agent-error") return;
  const lastLines = agent.tail && ` Its last lines:\n${indented(agent.tail.split("\n"))}`;
  if (agent.failure === "login") {
    const login = presetOf(prd)?.login ?? "see the agent's own help";
    throw new Ending("login", `The agent could not log in.${lastLines}`, `Log in: ${login}. ${AGAIN}`);
  }
  if (agent.failure === "credit") {
    throw new Ending("credit", `The agent's account is empty.${lastLines}`, `Add credit to it. ${AGAIN}`);
  }
  if (streak.errors >= 3) {
    throw new Ending("agent-errors", `The agent failed three times in a row.${lastLines}`, `Mend the cause. ${AGAIN}`);
  }
}

function warnOfBlindBudget(prd: Prd, { usage }: Settled["agent"]): void {
  const { budgetUsd, budgetTokens } = settingsOf(prd);
  if (budgetUsd && !usage.costUsd) warn("The agent reported no cost, so loop.budgetUsd cannot stop this run.");
  if (budgetTokens && !usage.inputTokens && !usage.outputTokens) {
    warn("The agent reported no tokens, so loop.budgetTokens cannot stop this run.");
  }
}

async function wait(prd: Prd, reason: string): Promise<void> {
  const { retrySeconds, maxWaitSeconds } = settingsOf(prd);
  const remaining = maxWaitSeconds - streak.waitedSeconds;
  if (remaining < 0.001) {
    throw new Ending("wait-limit", `The agent was still failing after ${duration(maxWaitSeconds)} of waiting.`, AGAIN);
  }
  const seconds =
    Math.round(Math.min(retrySeconds * 2 ** streak.waits++, LONGEST_WAIT_SECONDS, remaining) * 1000) / 1000;
  streak.waitedSeconds += seconds;
  writeLock({ iteration: undefined });
  record("wait", { seconds, reason });
  say(`Waiting ${duration(seconds)} before trying again.`, "yellow");
  const deadline = Date.now() + seconds * 1000;
  while (Date.now() < deadline && !interruption.signal && !fs.existsSync(STOP)) await sleep(100);
}

/** Ends only by throwing an Ending. */
export async function runLoop(start: Tree, limit: number): Promise<never> {
  let tree = await checkBaseline(loadPrd(), nextStory(loadPrd(), limit), start);
  for (;;) {
    // Lets the handler of a signal that came during synchronous work run.
    await new Promise(setImmediate);
    const prd = loadPrd();
    const verdict = await iterate(prd, nextStory(prd, limit), tree, totals.iterations + 1, limit);
    const { outcome } = verdict;
    tree = verdict.tree;
    if (outcome !== "rate-limited") totals.iterations++;
    streak.errors = outcome === "agent-error" ? streak.errors + 1 : 0;
    streak.blocked = outcome === "passed" ? 0 : streak.blocked + (verdict.blocked ? 1 : 0);
    stopIfAgentCannotWork(prd, verdict);
    if (outcome === "rate-limited" || outcome === "agent-error") {
      nextStory(loadPrd(), limit);
      await wait(prd, outcome);
      nextStory(loadPrd(), limit);
      tree = settleIn(true);
    } else {
      Object.assign(streak, { waits: 0, waitedSeconds: 0 });
      warnOfBlindBudget(prd, verdict.agent);
    }
  }
}
