// Starting an agent's program in a lane. Only an AgentPool's tasks do this.

import type { AgentChoice } from "../../agents/chosen.ts";
import type { AgentCall, AgentResult } from "../../core/agent.ts";
import { runAgent } from "../../core/agent.ts";
import { findProgram } from "../../core/programs.ts";
import type { Lane } from "./index.ts";

export type Prompting = Omit<AgentCall, "runner" | "model" | "log">;

export function startAgent(lane: Lane, agent: AgentChoice, call: Prompting): Promise<AgentResult> {
  const { runner, model } = agent;
  // A script of the user's that is not committed is only in their checkout.
  const isOnlyAtHome = !lane.settings.wrapper.length && !findProgram(lane, runner.command);
  const command = (isOnlyAtHome && findProgram(lane.home, runner.command)) || runner.command;
  const confined = { ...lane, wrapper: lane.wrapperFor(agent) };
  return runAgent(confined, { ...call, runner: { ...runner, command }, model, log: lane.log });
}
