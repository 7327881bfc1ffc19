// What a run says of itself before it starts, and what --dry-run prints.

import type { AgentChoice } from "../../../helpers/agents/chosen.ts";
import { areDependenciesKnown } from "../../../helpers/backlog/edits.ts";
import type { Prd, Story } from "../../../helpers/backlog/types.ts";
import type { Context } from "../../../helpers/core/context.ts";
import { commandLine, runnerArgs } from "../../../helpers/core/runner.ts";
import { duration, indented, oneLine } from "../../../helpers/core/text.ts";
import { unlistedEnvWarning } from "../../../helpers/git/worktree-include.ts";
import type { Controls } from "../../../helpers/run/controls.ts";
import { parentOfLanes } from "../../../helpers/run/lanes/folder.ts";
import { setupCommand } from "../../../helpers/run/lanes/setup-plan.ts";
import { rounds } from "../../../helpers/run/schedule.ts";
import {
  builders,
  laneSettings,
  type RunFlags,
  reviewers,
  runSettings,
  wantedStories,
} from "../../../helpers/run/settings.ts";
import { countOf, listOf } from "../../../helpers/text/wording.ts";

type OpeningContext = Pick<Context, "root" | "env" | "stateFolder" | "terminal">;

const REVIEW_NOTICES = {
  always:
    "Each pass gets a second paid call, in which NAME reviews it. To pay less: --review doubt, or --review never.",
  doubt: "A story with a finding about its tests gets a second paid call, in which NAME reviews it.",
  never: "No story is reviewed. One with a finding about its tests is refused, or lands flagged.",
};

function openStories(prd: Prd, flags: RunFlags): Story[] {
  return wantedStories(prd, flags).filter(({ status }) => status === "todo" || status === "in_progress");
}

function reviewNotice(prd: Prd, flags: RunFlags): string {
  return REVIEW_NOTICES[runSettings(prd, flags).review].replace("NAME", () => reviewers(prd, flags)[0]?.name ?? "");
}

async function warnOfSurprises(context: OpeningContext, prd: Prd, flags: RunFlags): Promise<void> {
  const open = openStories(prd, flags);
  if (runSettings(prd, flags).jobs > 1 && open.length > 1 && !areDependenciesKnown(prd)) {
    const cause = "No story names a dependsOn, so all may run side by side, even if the backlog means them in order.";
    context.terminal.warn(`${cause} One that fails beside an earlier story gets a free attempt after it.`);
  }
  const envWarning = await unlistedEnvWarning(context);
  if (envWarning) context.terminal.warn(envWarning);
}

export async function sayOpening(context: OpeningContext, prd: Prd, flags: RunFlags): Promise<void> {
  const open = openStories(prd, flags);
  if (!open.length) return;
  const { jobs } = runSettings(prd, flags);
  const [first, ...fallbacks] = builders(prd, flags).map(({ name }) => name);
  const orElse = fallbacks.length ? `, or else ${listOf(fallbacks, "or")}` : "";
  const pace = jobs === 1 ? "one at a time" : `up to ${jobs} at a time`;
  context.terminal.print(
    `${countOf(open.length, "story", "stories")} to build on ${prd.branchName}, ${pace}, by ${first}${orElse}.`,
  );
  context.terminal.print(reviewNotice(prd, flags));
  await warnOfSurprises(context, prd, flags);
}

export async function dryRun(context: OpeningContext, { prd, checks }: Controls, flags: RunFlags): Promise<void> {
  const { terminal } = context;
  const settings = runSettings(prd, flags);
  const wanted = new Set(wantedStories(prd, flags).map(({ id }) => id));
  const order = rounds(prd.userStories, ({ id }) => wanted.has(id));
  const listed = order.flatMap((round, index) =>
    round.map(({ id, title }, place) => (place === 0 ? `${index + 1}.` : "").padEnd(4) + oneLine(`${id} ${title}`)),
  );
  const command = ({ runner, model }: AgentChoice): string =>
    commandLine([runner.command, ...runnerArgs(terminal, runner, model)]);
  const [builder, ...fallbacks] = builders(prd, flags).map(command);
  const section = (heading: string, lines: string[], most = Infinity): void =>
    terminal.print(`${heading}\n${indented(lines.length ? lines : ["none"], most)}`);
  const limits = {
    jobs: settings.jobs,
    checkJobs: settings.checkJobs,
    maxIterations: Number.isFinite(settings.maxIterations) ? settings.maxIterations : "none",
    deadline: flags.deadline && `in ${duration((flags.deadline - Date.now()) / 1000 + 1)}`,
    timeoutSeconds: settings.timeoutSeconds,
    stuckThreshold: settings.stuckThreshold,
    maxWaitSeconds: settings.maxWaitSeconds,
    budgetUsd: settings.budgetUsd,
    budgetTokens: settings.budgetTokens,
  };

  terminal.print(`Branch: ${prd.branchName}${flags.push ? ", pushed as each story lands" : ""}`);
  section(
    "Order. The stories of one step can run side by side, and each starts as soon as its own dependencies have landed:",
    listed,
    200,
  );
  terminal.print(`Lanes: ${parentOfLanes(context)}`);
  terminal.print(`Set-up: ${(await setupCommand(context, laneSettings({ prd, checks }))) || "none"}`);
  if (flags.sandbox || settings.wrapper.length)
    terminal.print(`Wrapper: ${commandLine([...(flags.sandbox ? ["bwrap", "..."] : []), ...settings.wrapper])}`);
  terminal.print(`Agent: ${builder}`);
  if (prd.loop?.escalation)
    terminal.print(`After a failed attempt: ${builders(prd, flags, undefined, 1).map(command)[0]}`);
  if (fallbacks.length) section("Fallbacks:", fallbacks);
  if (settings.review !== "never") terminal.print(`Reviewer: ${reviewers(prd, flags).map(command)[0]}`);
  terminal.print(reviewNotice(prd, flags));
  section("Checks:", checks);
  section(
    "Limits:",
    Object.entries(limits)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name} ${value}`),
  );
  await warnOfSurprises(context, prd, flags);
}
