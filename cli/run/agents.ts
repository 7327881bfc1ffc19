// Starting an agent for a run: within its budget, and with its failures told to the roster.
import { type AgentCall, type AgentResult, runAgent } from "#core/agent.ts";
import type { Fault } from "#core/blame.ts";
import { failureEnding } from "#core/ending.ts";
import type { Usage } from "#core/events.ts";
import { record } from "#core/journal.ts";
import { findProgram } from "#core/programs.ts";
import { presetOf } from "#core/runner.ts";
import { countUsage, warnOfBlindBudget } from "#core/spending.ts";
import { duration, timestamp } from "#core/text.ts";
import { agentOfRunner } from "../../helpers/chosen-agent.ts";
import type { Runner } from "../../helpers/prd/types.ts";
import type { Lane } from "./lanes/index.ts";
import { COMMANDS, type Run, settingsNow } from "./run.ts";
import type { AgentChoice } from "./settings.ts";

export type Call = Omit<AgentCall, "runner" | "model" | "log">;

const LONG_WAIT_SECONDS = 300;
const WAIT_REASONS: Partial<Record<Fault, string>> = { limit: "rate-limited", outage: "outage" };
/** The landing signs the story's commit, so the agent needs no key. And its git must not repack beside the others'. */
const AGENTS_GIT_SETTINGS = "'commit.gpgsign=false' 'gc.auto=0' 'maintenance.auto=false'";

export function addUsage(one: Usage = {}, other: Usage = {}): Usage | undefined {
  const figures = Object.keys({ ...one, ...other }) as (keyof Usage)[];
  const sums = figures.map((figure) => [figure, Math.round(((one[figure] ?? 0) + (other[figure] ?? 0)) * 1e8) / 1e8]);
  return sums.length ? Object.fromEntries(sums) : undefined;
}

export function startAgent(lane: Lane, { runner, model }: AgentChoice, call: Call): Promise<AgentResult> {
  // A script of the user's that is not committed is only in their checkout.
  const isOnlyAtHome = !lane.settings.wrapper.length && !findProgram(lane, runner.command);
  const command = (isOnlyAtHome && findProgram(lane.home, runner.command)) || runner.command;
  const gitSettings = `${lane.env.GIT_CONFIG_PARAMETERS ?? ""} ${AGENTS_GIT_SETTINGS}`.trim();
  const env = { ...call.env, GIT_CONFIG_PARAMETERS: gitSettings };
  return runAgent(lane, { ...call, runner: { ...runner, command }, model, env, log: lane.log });
}

function withBudgetCap(run: Run, runner: Runner): Runner {
  const { budgetUsd } = settingsNow(run);
  const { budgetFlag } = agentOfRunner(runner);
  if (!budgetUsd || !budgetFlag || runner.args.some((arg) => arg.startsWith(budgetFlag))) return runner;
  const left = Math.max(budgetUsd - run.tally.costUsd, 0.01);
  return { ...runner, args: [...runner.args, budgetFlag, String(Math.round(left * 1e4) / 1e4)] };
}

export async function callAgent(run: Run, lane: Lane, agent: AgentChoice, call: Call): Promise<AgentResult> {
  const result = await startAgent(lane, { ...agent, runner: withBudgetCap(run, agent.runner) }, call);
  run.tally = countUsage(run.tally, result.usage);
  if (result.symptoms.exitCode === 0) warnOfBlindBudget(run.terminal, settingsNow(run), result.usage);
  return result;
}

/** After a fault of the provider's or the set-up's: another agent takes over, or the run waits, or it ends. */
export function noteFault(
  run: Run,
  agent: AgentChoice,
  choices: AgentChoice[],
  fault: Fault,
  result: AgentResult,
  began: number,
): void {
  const settings = settingsNow(run);
  const resetSeconds = fault === "limit" ? result.resetSeconds : undefined;
  const failure = { fault, began, resetSeconds, tail: result.tail, login: presetOf(agent.runner)?.login };
  const consequence = run.roster.noteFailure(agent, choices, failure, settings);
  if (consequence.kind === "end") {
    run.ending ??= failureEnding(consequence.reason, consequence.failure, settings.maxWaitSeconds, COMMANDS);
  } else if (consequence.kind === "stand-in") {
    run.terminal.say(`${agent.name} cannot work for now, so ${consequence.agent.name} stands in.`, "yellow");
  } else if (consequence.kind === "wait") {
    const { seconds, waitedSeconds } = consequence;
    const reason = WAIT_REASONS[fault] ?? "agent-error";
    const message = `Waiting ${duration(seconds)} ${resetSeconds ? "for the limit to reset" : "before trying again"}.`;
    record(run, "wait", { seconds, reason, agent: agent.name });
    run.terminal.say(message, "yellow");
    const hasBecomeLong = waitedSeconds >= LONG_WAIT_SECONDS && waitedSeconds - seconds < LONG_WAIT_SECONDS;
    const until = timestamp(Date.now() + seconds * 1000);
    if (hasBecomeLong)
      run.notifier.send(run.backlog.prd, {
        event: "wait",
        message: `${agent.name} cannot work. ${message}`,
        reason,
        seconds,
        until,
      });
  }
}
