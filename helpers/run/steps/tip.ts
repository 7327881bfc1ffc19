// Running checks at the branch's tip, outside any attempt.

import type { Context } from "../../core/context.ts";
import { settingsOf } from "../../core/prd.ts";
import type { CheckResult } from "../../core/verdict.ts";
import type { Checker } from "../checks/checker.ts";
import { forgetGreens, isKnownGreen } from "../checks/greens.ts";
import { FRESH_LANE } from "../endings.ts";
import { checksFor } from "../lanes/checks.ts";
import { logContext } from "../lanes/index.ts";
import { prepare } from "../lanes/setup.ts";
import type { TipCheck, TipJob, TipResult } from "../ports.ts";
import type { StepContext } from "./context.ts";
import { checkerFor } from "./context.ts";

export async function checkTip(context: StepContext, check: TipCheck, job: TipJob): Promise<TipResult> {
  const { home, lanes } = context;
  const { tip: commit, controls } = job;
  const user = { ...logContext(home, check.name), mayWait: job.mayWait, priority: 0, setPhase() {} };
  const checker = checkerFor(context, user);
  const order = { commit, commands: controls.checks, timeoutSeconds: settingsOf(controls.prd).timeoutSeconds };
  const isKnown = (): Promise<boolean> => isKnownGreen(lanes, commit, controls.checks);
  const runAll = async (headline: string): Promise<CheckResult | undefined> => {
    if (controls.checks.length) home.terminal.print(headline);
    return (await checker.settle(order)).failed;
  };

  let found: Omit<TipResult, "flakes"> = {};
  if (check.name === "again") found = { failed: await runAll(`Running the checks at the tip, ${commit.slice(0, 7)}.`) };
  else if (check.name === "final") {
    const isDue = check.hasAllPassed && (check.hasLanded || !(await isKnown()));
    const failed = isDue ? await runAll("Running the checks once more at the tip.") : undefined;
    found = failed ? { failed } : await findBrokenStory(checker, home, job, check);
    // A story is not opened again for what fails the project's own checks too.
    const cause = found.story && !isDue ? await runAll("Running the project's checks at the tip.") : undefined;
    if (cause) found = { failed: cause };
  } else if (controls.checks.length && (await isKnown()))
    home.terminal.print("The checks have already passed on these files.");
  else {
    if (!controls.checks.length)
      home.terminal.warn("The prompt lists no checks, so a pass proves only that work was committed.");
    await lanes.use("check", user, (lane) => prepare(lane, commit));
    found = { failed: await runAll("Running the checks in a fresh lane, before any story.") };
    const consequence = "The agent will be told, and stories go one at a time until they pass.";
    if (found.failed && !found.failed.timedOut)
      home.terminal.warn(`The checks already fail there. ${consequence} ${FRESH_LANE}`);
  }
  if (found.failed && !found.story) await forgetGreens(lanes);
  return { ...found, flakes: checker.flakes };
}

async function findBrokenStory(
  checker: Checker,
  { terminal }: Context,
  { tip: commit, controls }: TipJob,
  { stories, passed }: TipCheck & { name: "final" },
): Promise<Omit<TipResult, "flakes">> {
  const done = new Set(passed);
  for (const story of stories) {
    const commands = (story.checks ?? []).filter((command) => !done.has(command));
    if (!commands.length) continue;
    terminal.print(`Running the own checks of ${story.id} at the tip.`);
    const { failed } = await checker.settle({ ...checksFor(controls, story), commit, commands });
    if (failed) return { failed, story };
    for (const command of commands) done.add(command);
  }
  return {};
}
