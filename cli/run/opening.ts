// What a run says of itself before it starts, and what --dry-run prints.
import type { Context } from "#core/context.ts";
import { commandLine, runnerArgs } from "#core/runner.ts";
import { duration, indented, oneLine } from "#core/text.ts";
import type { Prd } from "../../helpers/prd/types.ts";
import { unlistedEnvWarning } from "../../helpers/repo/worktree-include.ts";
import { countOf, listOf } from "../../helpers/wording.ts";
import type { Controls } from "./controls.ts";
import { lanesFolder } from "./lanes/folder.ts";
import { setupCommand } from "./lanes/setup.ts";
import { rounds } from "./pick.ts";
import { type AgentChoice, builders, type RunFlags, reviewers, runSettings, wantedStories } from "./settings.ts";

type Speaker = Pick<Context, "root" | "env" | "stateFolder" | "terminal">;

const REVIEW_NOTICES = {
  always:
    "Each pass gets a second paid call, in which NAME reviews it. To pay less: --review doubt, --review never, or a cheaper loop.reviewer.",
  doubt: "A story with a finding about its tests gets a second paid call, in which NAME reviews it.",
  never: "No story is reviewed. One with a finding about its tests is refused, or lands flagged.",
};

function reviewNotice(prd: Prd, flags: RunFlags): string {
  return REVIEW_NOTICES[runSettings(prd, flags).review].replace("NAME", () => reviewers(prd, flags)[0]?.name ?? "");
}

function warnOfSurprises(context: Speaker, prd: Prd, flags: RunFlags): void {
  const open = wantedStories(prd, flags).filter(({ status }) => status === "todo" || status === "in_progress");
  if (
    runSettings(prd, flags).jobs > 1 &&
    open.length > 1 &&
    prd.userStories.every(({ dependsOn }) => !dependsOn?.length)
  ) {
    const cause = "No story names a dependsOn, so all may run side by side, even if the backlog means them in order.";
    context.terminal.warn(`${cause} One that fails beside an earlier story gets a free attempt after it.`);
  }
  const envWarning = unlistedEnvWarning(context);
  if (envWarning) context.terminal.warn(envWarning);
}

export function sayOpening(context: Speaker, prd: Prd, flags: RunFlags): void {
  const open = wantedStories(prd, flags).filter(({ status }) => status === "todo" || status === "in_progress");
  if (!open.length) return;
  const { jobs } = runSettings(prd, flags);
  const [first, ...fallbacks] = builders(prd, flags).map(({ name }) => name);
  const standIns = fallbacks.length ? `, or else ${listOf(fallbacks, "or")}` : "";
  const pace = jobs === 1 ? "one at a time" : `up to ${jobs} at a time`;
  context.terminal.say(
    `${countOf(open.length, "story", "stories")} to build on ${prd.branchName}, ${pace}, by ${first}${standIns}.`,
  );
  context.terminal.say(reviewNotice(prd, flags));
  warnOfSurprises(context, prd, flags);
}

export function dryRun(context: Speaker, { prd, checks }: Controls, flags: RunFlags): void {
  const { terminal } = context;
  const settings = runSettings(prd, flags);
  const wanted = new Set(wantedStories(prd, flags).map(({ id }) => id));
  const order = rounds(prd.userStories, ({ id }) => wanted.has(id));
  const listed = order.flatMap((round, index) =>
    round.map(({ id, title }, place) => `${place ? "" : `${index + 1}.`}`.padEnd(4) + oneLine(`${id} ${title}`)),
  );
  const command = ({ runner, model }: AgentChoice): string =>
    commandLine([runner.command, ...runnerArgs(terminal, runner, model)]);
  const [builder, ...fallbacks] = builders(prd, flags).map(command);
  const section = (heading: string, lines: string[], most = Infinity): void =>
    terminal.say(`${heading}\n${indented(lines.length ? lines : ["none"], most)}`);
  const limits = {
    jobs: settings.jobs,
    maxIterations: Number.isFinite(settings.maxIterations) ? settings.maxIterations : "none",
    deadline: flags.deadline && `in ${duration((flags.deadline - Date.now()) / 1000 + 1)}`,
    ...Object.fromEntries(
      (["timeoutSeconds", "stuckThreshold", "maxWaitSeconds", "budgetUsd", "budgetTokens"] as const).map((name) => [
        name,
        settings[name],
      ]),
    ),
  };

  terminal.say(`Branch: ${prd.branchName}${flags.push ? ", pushed as each story lands" : ""}`);
  section(
    "Order. The stories of one step can run side by side, and each starts as soon as its own dependencies have landed:",
    listed,
    200,
  );
  terminal.say(`Lanes: ${lanesFolder(context)}`);
  terminal.say(`Set-up: ${setupCommand(context, settings.setup) || "none"}`);
  if (flags.sandbox || settings.wrapper.length)
    terminal.say(`Wrapper: ${commandLine([...(flags.sandbox ? ["bwrap", "..."] : []), ...settings.wrapper])}`);
  terminal.say(`Agent: ${builder}`);
  if (fallbacks.length) section("Fallbacks:", fallbacks);
  if (settings.review !== "never") terminal.say(`Reviewer: ${reviewers(prd, flags).map(command)[0]}`);
  terminal.say(reviewNotice(prd, flags));
  section("Checks:", checks);
  section(
    "Limits:",
    Object.entries(limits)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name} ${value}`),
  );
  warnOfSurprises(context, prd, flags);
}
