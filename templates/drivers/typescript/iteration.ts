// One iteration: brief the agent, run it, judge, settle the story and record the verdict.
import fs from "node:fs";
import { runAgent } from "./agent.ts";
import { writeBrief } from "./brief.ts";
import { readChecks } from "./checks.ts";
import { refuse } from "./ending.ts";
import { commitFiles, hashWork, readTree, type Tree } from "./git.ts";
import { addUsage, record } from "./journal.ts";
import { type Attempt, judge, prove, type Verdict } from "./judge.ts";
import { writeLock } from "./lock.ts";
import { saveWork, undoWork } from "./parking.ts";
import { COMMIT_FAILURE, only, PRD, RUNS } from "./paths.ts";
import { type Prd, type Story, setStatus, settingsOf } from "./prd.ts";
import { stopIfSignalled } from "./processes.ts";
import { closeIteration, openIteration } from "./recovery.ts";
import { agentLaunch } from "./runner.ts";
import { type Effort, run, secondsSince, timestamp } from "./state.ts";
import { duration, indented, say, warn } from "./terminal.ts";

export interface Settled extends Verdict {
  blocked?: true;
  parked?: string;
}

const NOT_ATTEMPTS = ["passed", "blocked", "rate-limited", "agent-error"];
/** For the journal, which also gets an iteration that ends unjudged. */
export const inHand = { count: 0, began: 0, usage: undefined as object | undefined };

function effortFor({ id, title }: Story, head: string): Effort {
  const { story } = run.state;
  if (story?.id === id && story.title === title) return story;
  return { id, title, attempts: 0, base: head, floor: head };
}

function refuseStubbornWork({ work }: Tree): void {
  const remedy =
    "Move a nested repository out, or reset a submodule with git submodule update. Then run the loop again.";
  if (work.length) refuse(`This could not be set aside:\n${indented(work)}`, remedy);
}

export async function checkBaseline(prd: Prd, story: Story, before: Tree): Promise<Tree> {
  const commands = readChecks();
  if (!commands.length) warn("The prompt lists no checks, so a pass proves only that work was committed.");
  if (!commands.length || before.work.length) return before;
  say("Running the checks before any story.");
  const log = `${RUNS}/${run.id}-baseline.log`;
  openIteration(effortFor(story, before.head), before.head, log);
  const { tree, checks } = await prove(commands, "baseline", before, settingsOf(prd).timeoutSeconds, log);
  run.checksWereFailing = checks.some((check) => check.exitCode !== 0);
  if (run.checksWereFailing) warn("The checks already fail. The agent will be told.");
  closeIteration(tree);
  refuseStubbornWork(tree);
  return tree;
}

/** Blocks the story and parks its work, so that it cannot break the next. */
function block({ id, floor }: Effort, note: string): string | undefined {
  const saved = saveWork("parked", id, floor);
  setStatus(id, "blocked", [note, saved.ref && `Its work is parked at ${saved.ref}`].filter(Boolean).join(" "));
  undoWork(saved, `${id} blocked`, [PRD, ...readTree().control]);
  return saved.ref;
}

/** Makes prd.json, the branch and the saved state say what the verdict says. */
function settle({ prd, story, effort }: Attempt, verdict: Verdict, iteration: number): Settled {
  const { outcome, reason } = verdict;
  const isAttempt = !NOT_ATTEMPTS.includes(outcome);
  const attempts = effort.attempts + 1;
  const blocked = outcome === "blocked" || (isAttempt && attempts >= settingsOf(prd).stuckThreshold) || undefined;
  const unexplained = verdict.notes === story.notes ? "Blocked by the agent, which gave no reason." : "";
  const parked = blocked && block(effort, isAttempt ? `Blocked after attempt ${attempts}: ${reason}.` : unexplained);
  const isOver = blocked || outcome === "passed";
  if (!isOver) setStatus(story.id, "in_progress");

  const { head, control, ...rest } = outcome === "passed" ? verdict.tree : readTree();
  const toCommit = [...control, ...only("runtime", verdict.committed)];
  const tree = { ...rest, control: [], head: commitFiles(head, toCommit, `${story.id} ${outcome}`) };
  if (outcome === "uncommitted" && !blocked) {
    fs.writeFileSync(COMMIT_FAILURE, `${JSON.stringify({ retry: attempts, timestamp: timestamp(), iteration })}\n`);
  }
  const tail = verdict.checks.at(-1)?.tail ?? verdict.agent.tail;
  const feedback = `${reason}.${tail && ` The output ended:\n\n${indented(tail.split("\n"), Infinity)}`}`;
  closeIteration(tree, { story: isOver ? undefined : isAttempt ? { ...effort, attempts, feedback } : effort });
  if (outcome === "passed") run.checksWereFailing = false;
  return { ...verdict, tree, blocked, parked };
}

function report({ story, effort, log }: Attempt, settled: Settled): void {
  const { outcome, reason, commit, files, checks, agent, restored, blocked, parked, leftovers } = settled;
  const seconds = secondsSince(inHand.began);
  const facts = { story: story.id, title: story.title, attempt: effort.attempts + 1, outcome, seconds };
  const evidence = { base: effort.base, commit, files, checks, log, usage: inHand.usage };
  const tail = (outcome !== "passed" && agent.tail) || undefined;
  const aftermath = { restored: restored.length ? restored : undefined, blocked, parked, leftovers };
  record("iteration", { ...facts, ...evidence, tail, ...aftermath });
  say(`${story.id} ${outcome}${reason && `: ${reason}`} (${duration(seconds)})`, reason ? "red" : "green");
  if (blocked) say(`${story.id} is blocked.${parked ? ` Its work is parked at ${parked}` : ""}`, "red");
}

export async function iterate(prd: Prd, story: Story, before: Tree, number: number, limit: number): Promise<Settled> {
  const { stuckThreshold, timeoutSeconds } = settingsOf(prd);
  const timeout = story.timeoutSeconds ?? timeoutSeconds;
  const effort = effortFor(story, before.head);
  const log = `${RUNS}/${run.id}-${++inHand.count}-${story.id}.log`;
  const commands = [...readChecks(), ...(story.checks ?? [])];
  const attempt: Attempt = { prd, story, effort, log, commands, timeout, start: before.head, work: hashWork(before) };
  const launch = agentLaunch(prd, story);

  Object.assign(inHand, { began: Date.now(), usage: undefined });
  const progress = `attempt ${effort.attempts + 1} of ${stuckThreshold}, ${duration(secondsSince(run.began))} in`;
  say(`\n[${number}/${limit}] ${story.id} ${story.title.replaceAll("\n", " ")} (${progress})`, "bold");
  openIteration(effort, before.head, log, effort.attempts + 1);
  writeBrief(prd, story, effort, before.work);
  writeLock({ iteration: { story: story.id, attempt: effort.attempts + 1, log, since: timestamp() } });
  const agent = await runAgent(launch, prd, story, timeout, log);
  addUsage(agent.usage);
  if (Object.keys(agent.usage).length) inHand.usage = agent.usage;
  stopIfSignalled();

  const settled = settle(attempt, await judge(attempt, agent), number);
  report(attempt, settled);
  if (settled.blocked || settled.outcome === "passed") refuseStubbornWork(settled.tree);
  return settled;
}
