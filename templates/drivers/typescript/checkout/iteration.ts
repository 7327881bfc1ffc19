// One iteration: brief the agent, run it, judge, settle the story and record the verdict.

import fs from "node:fs";
import { type AgentResult, runAgent } from "../../../../helpers/core/agent.ts";
import { formatBrief, formatFeedback } from "../../../../helpers/core/brief.ts";
import { failedCheck, readChecks } from "../../../../helpers/core/checks.ts";
import { at } from "../../../../helpers/core/context.ts";
import { Ending, signalEnding } from "../../../../helpers/core/ending.ts";
import { readText } from "../../../../helpers/core/files.ts";
import { record, unlessEmpty } from "../../../../helpers/core/journal.ts";
import { BRIEF, COMMIT_FAILURE, PROGRESS, PROMPT, RULES, RUNS } from "../../../../helpers/core/paths.ts";
import { settingsOf } from "../../../../helpers/core/prd.ts";
import { countUsage } from "../../../../helpers/core/spending.ts";
import { duration, oneLine, secondsSince, timestamp } from "../../../../helpers/core/text.ts";
import type { Prd, Story } from "../../../../helpers/core/types.ts";
import { costsAnAttempt } from "../../../../helpers/core/verdict.ts";
import { hashWork } from "../core/commits.ts";
import { type Checkout, lookAtTree } from "./checkout.ts";
import { type Attempt, type Judgement, judge } from "./judge.ts";
import { agentsCommitDate, storyCommits } from "./ownership.ts";
import { describeParking, refuseStubbornWork, type SetAside, setAside } from "./parking.ts";
import { closeIteration, commitControlFiles, openIteration } from "./recovery.ts";
import { freshStoryState } from "./resume.ts";
import { COMMANDS, SELF } from "./self.ts";

export interface Iteration extends Judgement {
  agent: AgentResult;
  /** Set when the story was blocked. */
  parked?: SetAside;
}

function beginAttempt(checkout: Checkout, prd: Prd, story: Story, limit: number): Attempt {
  const { timeoutSeconds, stuckThreshold } = settingsOf(prd);
  const { tree } = checkout;
  const progress = checkout.state.current.story ?? freshStoryState(story, tree.head);
  const number = progress.attempts + 1;
  const log = `${RUNS}/${checkout.runId}-${++checkout.agentRuns}-${story.id}.log`;
  const commands = [...readChecks(checkout), ...(story.checks ?? [])];

  const where = `attempt ${number} of ${stuckThreshold}, ${duration(secondsSince(checkout.began))} in`;
  checkout.terminal.print(
    `\n[${checkout.tally.iterations + 1}/${limit}] ${story.id} ${oneLine(story.title)} (${where})`,
    "bold",
  );
  checkout.iteration = { began: Date.now() };
  openIteration(checkout, progress, log, number);
  checkout.lock.update({ iteration: { story: story.id, attempt: number, log, since: timestamp() } });
  const brief = formatBrief({
    prd,
    story,
    attempt: number,
    driver: SELF,
    feedback: progress.feedback,
    uncommitted: tree.work,
    redCheck: checkout.redCheck,
    progress: readText(at(checkout, PROGRESS)),
    rules: readText(at(checkout, RULES)),
  });
  fs.writeFileSync(at(checkout, BRIEF), brief);
  return {
    prd,
    story,
    progress,
    log,
    commands,
    timeoutSeconds: story.timeoutSeconds ?? timeoutSeconds,
    before: tree,
    workHash: hashWork(checkout, tree),
  };
}

function blockingNote({ story, progress }: Attempt, { outcome, reason, notes }: Judgement): string {
  if (outcome !== "blocked") return `Blocked after attempt ${progress.attempts + 1}: ${reason}.`;
  return notes === story.notes ? "Blocked by the agent, which gave no reason." : "";
}

/** Makes prd.json, the branch and the saved state say what the judgement says. Gives what was parked, if it blocks. */
function settle(checkout: Checkout, attempt: Attempt, judgement: Judgement, agent: AgentResult): SetAside | undefined {
  const { prd, story, progress, before } = attempt;
  const { outcome, reason, toUntrack } = judgement;
  if (outcome === "passed") {
    commitControlFiles(checkout, `record ${story.id} as passed`, toUntrack);
    closeIteration(checkout, { story: undefined });
    checkout.redCheck = undefined;
    return undefined;
  }

  const newCommits = storyCommits(checkout, checkout.identity, story.id, before.head, checkout.tree.head);
  const commits = [...newCommits, ...(progress.commits ?? [])];
  const attempts = progress.attempts + 1;
  if (outcome === "blocked" || (costsAnAttempt(outcome) && attempts >= settingsOf(prd).stuckThreshold)) {
    const parked = setAside(checkout, "parked", story.id, progress.base, commits);
    const notes = [blockingNote(attempt, judgement), parked.ref && `Its work is parked at ${parked.ref}`];
    checkout.backlog.setStatus(story.id, "blocked", notes.filter(Boolean).join(" "));
    lookAtTree(checkout);
    commitControlFiles(checkout, `record ${story.id} as blocked`, toUntrack);
    closeIteration(checkout, { story: undefined });
    return parked;
  }

  checkout.backlog.setStatus(story.id, "in_progress");
  lookAtTree(checkout);
  commitControlFiles(checkout, `record ${story.id} as ${outcome}`, toUntrack);
  if (outcome === "uncommitted") {
    const failure = { retry: attempts, timestamp: timestamp(), iteration: checkout.tally.iterations + 1 };
    fs.writeFileSync(at(checkout, COMMIT_FAILURE), `${JSON.stringify(failure)}\n`);
  }
  const feedback = formatFeedback(reason, failedCheck(judgement.checks)?.tail ?? agent.tail);
  closeIteration(checkout, { story: { ...progress, commits, ...(costsAnAttempt(outcome) && { attempts, feedback }) } });
  return undefined;
}

function report(checkout: Checkout, { story, progress, log }: Attempt, iteration: Iteration): void {
  const { outcome, reason, agent, parked } = iteration;
  const seconds = secondsSince(checkout.iteration?.began ?? checkout.began);
  record(checkout, "iteration", {
    story: story.id,
    title: story.title,
    attempt: progress.attempts + 1,
    outcome,
    seconds,
    base: progress.base,
    commit: iteration.commit,
    files: iteration.files,
    checks: iteration.checks,
    log,
    usage: unlessEmpty(agent.usage),
    tail: (outcome !== "passed" && agent.tail) || undefined,
    restored: unlessEmpty(iteration.restored),
    ignored: unlessEmpty(iteration.ignored),
    blocked: parked && true,
    parked: parked?.ref,
    leftovers: iteration.leftovers,
  });
  checkout.terminal.print(
    `${story.id} ${outcome}${reason && `: ${reason}`} (${duration(seconds)})`,
    reason ? "red" : "green",
  );
  if (!parked) return;
  checkout.terminal.print(`${story.id} is blocked.`, "red");
  for (const line of describeParking(story.id, parked)) checkout.terminal.print(line, "yellow");
}

/** An Ending leaves the iteration open, to be abandoned. */
export async function iterate(checkout: Checkout, prd: Prd, story: Story, limit: number): Promise<Iteration | Ending> {
  const attempt = beginAttempt(checkout, prd, story, limit);
  const agent = await runAgent(checkout, {
    runner: prd.runner,
    model: checkout.model ?? story.model,
    promptFile: PROMPT,
    story,
    timeoutSeconds: attempt.timeoutSeconds,
    log: attempt.log,
    env: { GIT_COMMITTER_DATE: agentsCommitDate() },
  });
  checkout.tally = countUsage(checkout.tally, agent.usage);
  if (checkout.iteration) checkout.iteration.usage = unlessEmpty(agent.usage);

  const judgement = signalEnding(checkout.interruption, COMMANDS) ?? (await judge(checkout, attempt, agent));
  if (judgement instanceof Ending) return judgement;
  const iteration = { ...judgement, agent, parked: settle(checkout, attempt, judgement, agent) };
  report(checkout, attempt, iteration);
  if (iteration.parked || iteration.outcome === "passed") refuseStubbornWork(checkout);
  return iteration;
}
