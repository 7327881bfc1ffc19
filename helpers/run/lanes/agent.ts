// Starting an agent's program in a lane. Only an AgentPool's tasks do this.

import type { AgentChoice } from "../../agents/chosen.ts";
import type { AgentCall, AgentResult } from "../../core/agent.ts";
import { runAgent } from "../../core/agent.ts";
import { findProgram } from "../../core/programs.ts";
import type { Lane } from "./index.ts";

export type Prompting = Omit<AgentCall, "runner" | "model" | "log">;

/** The run signs the story's commit, so the agent needs no key. And its git must not repack beside the others'. */
const AGENTS_GIT_SETTINGS = "'commit.gpgsign=false' 'gc.auto=0' 'maintenance.auto=false'";

export function startAgent(lane: Lane, { runner, model }: AgentChoice, call: Prompting): Promise<AgentResult> {
  // A script of the user's that is not committed is only in their checkout.
  const isOnlyAtHome = !lane.settings.wrapper.length && !findProgram(lane, runner.command);
  const command = (isOnlyAtHome && findProgram(lane.home, runner.command)) || runner.command;
  const gitSettings = `${lane.env.GIT_CONFIG_PARAMETERS ?? ""} ${AGENTS_GIT_SETTINGS}`.trim();
  const env = { ...call.env, GIT_CONFIG_PARAMETERS: gitSettings };
  return runAgent(lane, { ...call, runner: { ...runner, command }, model, env, log: lane.log });
}
