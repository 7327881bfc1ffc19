// Starting an agent's program in a lane. Only an AgentPool's tasks do this.

import type { AgentChoice } from "../../agents/chosen.ts";
import type { Story } from "../../backlog/types.ts";
import type { AgentCall, AgentResult } from "../../core/agent.ts";
import { runAgent } from "../../core/agent.ts";
import { at } from "../../core/context.ts";
import { readText, remove } from "../../core/files.ts";
import { findProgram } from "../../core/programs.ts";
import { FOLLOW_UPS_IN_LANE, recordFollowUps } from "../../history/follow-ups.ts";
import type { Lane } from "./index.ts";

export type Prompting = Omit<AgentCall, "runner" | "model" | "log">;

/** For an agent that is asked about no story. */
export const NO_STORY: Story = {
  id: "",
  title: "",
  description: "",
  acceptanceCriteria: [],
  priority: 1,
  status: "todo",
};

export async function startAgent(lane: Lane, agent: AgentChoice, call: Prompting): Promise<AgentResult> {
  const { runner, model } = agent;
  // A script of the user's that is not committed is only in their checkout.
  const isOnlyAtHome = !lane.settings.wrapper.length && !findProgram(lane, runner.command);
  const command = (isOnlyAtHome && findProgram(lane.home, runner.command)) || runner.command;
  const confined = { ...lane, wrapper: lane.wrapperFor(agent) };
  const followUps = at(lane, FOLLOW_UPS_IN_LANE);
  remove(followUps);
  const result = await runAgent(confined, { ...call, runner: { ...runner, command }, model, log: lane.log });
  if (call.story.id)
    recordFollowUps(lane.home.root, lane.branch, call.story.id, lane.secrets.mask(readText(followUps)));
  return result;
}
