import type { AgentChoice } from "../../agents/chosen.ts";
import type { Prd } from "../../backlog/types.ts";
import type { Context } from "../../core/context.ts";
import { findRunner, runnerArgs } from "../../core/runner.ts";
import { refuse, UserError } from "../../core/user-error.ts";
import type { Controls } from "../controls.ts";
import type { RunFlags } from "../settings.ts";
import { allAgents, builders, runSettings } from "../settings.ts";
import { acceptPrompt } from "../steps/accept.ts";
import { tryReviewTemplate } from "../steps/review-prompt.ts";

/** Finds out now what would otherwise fail in the middle of the night. */
export function refuseUnlessRunnable(context: Context, controls: Controls, flags: RunFlags): void {
  const { prd } = controls;
  if (prd.branchName !== context.branch)
    refuse(`On ${context.branch}, prd.json names the branch ${prd.branchName}.`, "Correct its branchName.");

  const withOwnModel = prd.userStories.filter(({ model, status }) => model && status !== "passed");
  const agents = [
    ...allAgents(prd, flags),
    ...withOwnModel.flatMap((story) => builders(prd, flags, story).slice(0, 1)),
  ];
  for (const agent of agents) refuseUnlessInstalled(context, prd, agent);
  try {
    tryReviewTemplate(controls);
    if (controls.acceptTemplate) acceptPrompt(controls, {});
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.message, "Fix the template, or delete it.") : error;
  }
}

export function refuseUnlessInstalled(context: Context, prd: Prd, { runner, model }: AgentChoice): void {
  // A wrapper, such as a container, has a PATH of its own.
  const [wrapper] = runSettings(prd).wrapper;
  findRunner(context, wrapper ? { command: wrapper, args: [] } : runner);
  runnerArgs(context.terminal, runner, model);
}
