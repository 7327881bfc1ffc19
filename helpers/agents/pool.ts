// The one way to call an agent, in any role: waits, fallbacks, the budget, cancellation, and asking again for a form.

import type { AgentResult } from "../core/agent.ts";
import type { Fault, Symptoms } from "../core/blame.ts";
import { blame } from "../core/blame.ts";
import { sleep } from "../core/clock.ts";
import type { Tally } from "../core/decide.ts";
import { spentBudget } from "../core/decide.ts";
import { presetOf } from "../core/runner.ts";
import { warnOfBlindBudget } from "../core/spending.ts";
import type { ProgressTerminal } from "../core/terminal.ts";
import type { Runner, Settings } from "../core/types.ts";
import type { AgentRole, Share } from "./budget.ts";
import { Budget, tokensOf } from "./budget.ts";
import type { AgentChoice } from "./chosen.ts";
import { agentOfRunner } from "./chosen.ts";
import type { AgentFailure, Consequence } from "./roster.ts";
import { Roster } from "./roster.ts";
import { isUnknownError, UnknownErrors } from "./unknown-errors.ts";

/** What an agent left behind: an answer, or the reason why there is none. */
export type Reading<Answer> = Pick<Symptoms, "acted" | "claimed"> &
  ({ answer: Answer; isComplete: boolean } | { problem: string });

/** Why no agent can start now. */
export interface AgentWait {
  limit: "agents" | "budget";
  reason: string;
}

export interface AgentTask<Answer> {
  role: AgentRole;
  /** The id of the story that it is for. */
  story?: string;
  /** In order of preference. */
  choices: AgentChoice[];
  interruption: AbortSignal;
  /** Starts the program once. `problem` is what was wrong with the last answer. */
  run(agent: AgentChoice, problem?: string): Promise<AgentResult>;
  read(result: AgentResult): Promise<Reading<Answer>>;
  onWait?(wait: AgentWait): void;
}

export interface Call {
  result: AgentResult;
  /** Left out if its answer is complete, whatever happened afterwards. */
  fault?: Fault;
  /** It stopped because it had spent its share of the budget. */
  reachedShare: boolean;
}

export type Reply<Answer> =
  | ({ kind: "answered"; answer: Answer } & Call)
  | { kind: "unusable"; problem: string; tail: string }
  | { kind: "stopped"; reason: string; tail: string };

/** A fault of the provider's or of the set-up's, and what follows from it. */
export interface Setback {
  agent: AgentChoice;
  fault: Fault;
  hasResetTime: boolean;
  consequence: Consequence;
}

export interface PoolOwner {
  terminal: Pick<ProgressTerminal, "warn">;
  settings(): Settings;
  /** How many agents could be running at once. */
  slots(): number;
  mayWait(): boolean;
  onSetback(setback: Setback): void;
}

const POLL_MS = 100;
const GIVES_WAY = "its agent keeps failing with an unknown error, so any other story goes first";

/** The flag that limits what this agent spends, unless it has none or the user has set it. */
function capFlagOf(runner: Runner): string | undefined {
  const { budgetFlag } = agentOfRunner(runner);
  return budgetFlag && !runner.args.some((arg) => arg.startsWith(budgetFlag)) ? budgetFlag : undefined;
}

/** The dollars that these arguments limit the agent to, whether the run or the user set them. */
function capOf(runner: Runner): number | undefined {
  const { budgetFlag } = agentOfRunner(runner);
  const words = runner.args.flatMap((arg) => arg.split("="));
  return budgetFlag && words.includes(budgetFlag)
    ? Number(words[words.lastIndexOf(budgetFlag) + 1]) || undefined
    : undefined;
}

/** It was at work when it ended, and so never came to report its cost. One that its provider refused spent nothing. */
function wasCutOff({ timedOut, symptoms, usage }: AgentResult): boolean {
  return timedOut || (!symptoms.sentFinalEvent && tokensOf(usage) > 0);
}

export class AgentPool {
  private owner: PoolOwner;
  private roster = new Roster();
  private unknownErrors = new UnknownErrors();
  private budget = new Budget();
  private waitingForBudget = new Set<AgentTask<unknown>>();

  constructor(owner: PoolOwner) {
    this.owner = owner;
  }

  get spent(): Pick<Tally, "tokens" | "costUsd"> {
    const { spent } = this.budget;
    return { tokens: tokensOf(spent), costUsd: spent.costUsd ?? 0 };
  }

  async call<Answer>(task: AgentTask<Answer>): Promise<Reply<Answer>> {
    let problem: string | undefined;
    let tail = "";
    for (let isFirst = true; ; isFirst = false) {
      const givesWay = !isFirst && this.unknownErrors.doubtAbout(task.story ?? "") > 0;
      const turn = await this.waitForTurn(task, givesWay);
      if ("reason" in turn) return { kind: "stopped", reason: turn.reason, tail };
      const { reading, ...call } = await this.callOnce(task, turn, problem);
      if ("answer" in reading) return { kind: "answered", answer: reading.answer, ...call };

      tail = call.result.tail;
      const isAgentsFault = !task.interruption.aborted && !call.reachedShare && (call.fault ?? "story") === "story";
      if (!isAgentsFault) continue;
      if (problem) return { kind: "unusable", problem: reading.problem, tail };
      problem = reading.problem;
    }
  }

  /** The order in which to start these. One that keeps meeting an unknown error goes after the others. */
  inTurn<Item extends { id: string }>(stories: Item[]): Item[] {
    return stories.toSorted(
      (one, other) => this.unknownErrors.doubtAbout(one.id) - this.unknownErrors.doubtAbout(other.id),
    );
  }

  /** Why none of these agents can start now, if none can. */
  obstacle(role: AgentRole, choices: AgentChoice[]): AgentWait | undefined {
    if (!this.roster.available(choices)) return { limit: "agents", reason: this.roster.describeWait(choices) };
    const reviewWaits = [...this.waitingForBudget].some((task) => task.role === "review");
    if ((reviewWaits && role !== "review") || this.offer(role) === undefined)
      return { limit: "budget", reason: "what is left of loop.budgetUsd is set aside for other agents" };
    return undefined;
  }

  private offer(role: AgentRole): number | undefined {
    const { budgetUsd } = this.owner.settings();
    return budgetUsd ? this.budget.offer(role, budgetUsd, this.owner.slots()) : Infinity;
  }

  /** A task that gives way still waits, since no other story could start before the agent is back. */
  private async waitForTurn(task: AgentTask<unknown>, givesWay: boolean): Promise<Turn | { reason: string }> {
    const { role, choices } = task;
    try {
      for (;;) {
        if (task.interruption.aborted) return { reason: "" };
        if (spentBudget(this.owner.settings(), this.spent)) return { reason: "the budget is spent" };
        const obstacle = this.obstacle(role, choices);
        const agent = this.roster.available(choices);
        if (agent && !obstacle) return givesWay ? { reason: GIVES_WAY } : this.takeTurn(role, agent);
        // A wait for a share ends with another agent's call, so it is part of finishing the attempt.
        if (!agent && !this.owner.mayWait()) return { reason: obstacle?.reason ?? "" };
        if (agent) this.waitingForBudget.add(task);
        else this.waitingForBudget.delete(task);
        if (obstacle) task.onWait?.(obstacle);
        await sleep(POLL_MS);
      }
    } finally {
      this.waitingForBudget.delete(task);
    }
  }

  private takeTurn(role: AgentRole, agent: AgentChoice): Turn {
    const [flag, usd] = [capFlagOf(agent.runner), this.offer(role)];
    const cap = flag && Number.isFinite(usd) ? [flag, String(usd)] : [];
    return { agent, cap, share: this.budget.reserve(role, cap.length ? usd : undefined) };
  }

  private async callOnce<Answer>(
    task: AgentTask<Answer>,
    { agent, cap, share }: Turn,
    problem: string | undefined,
  ): Promise<Call & { reading: Reading<Answer> }> {
    const began = Date.now();
    const runner = { ...agent.runner, args: [...agent.runner.args, ...cap] };
    let result: AgentResult | undefined;
    try {
      result = await task.run({ ...agent, runner }, problem);
    } finally {
      this.budget.release(share, result?.usage ?? {});
    }
    const { symptoms, usage } = result;
    this.noteMissingFigures(result, capOf(runner));

    const reading = await task.read(result);
    if (task.interruption.aborted) return { result, reading, reachedShare: false };
    const subject = { role: task.role, agent, story: task.story ?? "" };
    const noteWork = (): void => {
      this.roster.noteWork(agent, task.choices);
      this.unknownErrors.noteWork(subject);
    };
    if ("answer" in reading && reading.isComplete) {
      noteWork();
      return { result, reading, reachedShare: false };
    }
    const reachedShare = cap.length > 0 && (usage.costUsd ?? 0) >= share.usd;
    if (reachedShare) this.budget.noteTooSmall(share);
    const seen = { ...symptoms, acted: reading.acted, claimed: reading.claimed };
    const fault = reachedShare ? "story" : blame(seen);
    const isUnknown = !reachedShare && isUnknownError(seen);
    if (isUnknown && this.unknownErrors.isStorys(subject)) return { result, reading, fault: "story", reachedShare };

    // An agent that got some work done before its provider cut it off starts the count of waits afresh.
    const isProviders = fault === "limit" || fault === "outage";
    if (!fault || fault === "story" || (isProviders && reading.acted)) noteWork();
    if (fault && fault !== "story") {
      const unknownTries = isUnknown ? this.unknownErrors.noteFailure(subject, began) : undefined;
      const resetSeconds = fault === "limit" ? result.resetSeconds : undefined;
      const { login } = presetOf(agent.runner) ?? {};
      this.noteSetback(agent, task.choices, { fault, began, resetSeconds, unknownTries, tail: result.tail, login });
    }
    return { result, reading, fault, reachedShare };
  }

  /** A call that was cut off has spent money too. */
  private noteMissingFigures(result: AgentResult, capUsd: number | undefined): void {
    const [{ terminal }, settings] = [this.owner, this.owner.settings()];
    let { usage } = result;
    if (settings.budgetUsd && capUsd && !usage.costUsd && wasCutOff(result)) {
      const usd = this.budget.countUnreported(usage, capUsd).toFixed(2);
      terminal.warn(`The agent ended before it reported a cost, so $${usd} counts against loop.budgetUsd for it.`);
      usage = { ...usage, costUsd: capUsd };
    }
    if (result.symptoms.exitCode === 0 || wasCutOff(result)) warnOfBlindBudget(terminal, settings, usage);
  }

  private noteSetback(agent: AgentChoice, choices: AgentChoice[], failure: AgentFailure): void {
    const consequence = this.roster.noteFailure(agent, choices, failure, this.owner.settings());
    this.owner.onSetback({
      agent,
      fault: failure.fault,
      hasResetTime: failure.resetSeconds !== undefined,
      consequence,
    });
  }
}

/** An agent that may start, with the arguments that cap it. */
interface Turn {
  agent: AgentChoice;
  cap: string[];
  share: Share;
}

/** For a command that a person watches: it waits for nothing, and has no budget. */
export function poolWithoutWaits(terminal: PoolOwner["terminal"], settings: Settings): AgentPool {
  return new AgentPool({
    terminal,
    settings: () => ({ ...settings, budgetUsd: undefined, budgetTokens: undefined }),
    slots: () => 1,
    mayWait: () => false,
    onSetback() {},
  });
}

export function waitReason(fault: Fault): "rate-limited" | "outage" | "agent-error" {
  return fault === "limit" ? "rate-limited" : fault === "outage" ? "outage" : "agent-error";
}
