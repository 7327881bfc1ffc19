// Running checks at the branch's tip, outside any attempt.

import { failedCheck, runChecks } from "../../core/checks.ts";
import type { Controls } from "../controls.ts";
import { FRESH_LANE } from "../endings.ts";
import { checksFor } from "../lanes/checks.ts";
import type { Lane } from "../lanes/index.ts";
import { logContext } from "../lanes/index.ts";
import { prepare } from "../lanes/setup.ts";
import type { BranchSnapshot, TipCheck, TipResult } from "../ports.ts";
import type { StepContext } from "./context.ts";

export function checkTip(
  { home, lanes }: StepContext,
  check: TipCheck,
  { tip, controls }: BranchSnapshot,
): Promise<TipResult> {
  return lanes.use("check", logContext(home, check.name === "baseline" ? "baseline" : "final"), async (lane) => {
    const { terminal } = home;
    if (check.name === "stories") terminal.print("Running each story's own checks at the tip.");
    else if (controls.checks.length) terminal.print("Running the checks in a fresh lane, before any story.");
    else terminal.warn("The prompt lists no checks, so a pass proves only that work was committed.");
    await prepare(lane, tip);
    return check.name === "baseline" ? checkBaseline(lane, controls) : findBrokenStory(lane, controls, check);
  });
}

async function checkBaseline(lane: Lane, { checks }: Controls): Promise<TipResult> {
  const failed = failedCheck(await runChecks(lane, checks, lane.settings.timeoutSeconds, lane.log));
  const consequence = "The agent will be told, and stories go one at a time until they pass.";
  if (failed && !failed.timedOut) lane.terminal.warn(`The checks already fail there. ${consequence} ${FRESH_LANE}`);
  return { failed };
}

async function findBrokenStory(
  lane: Lane,
  controls: Controls,
  check: TipCheck & { name: "stories" },
): Promise<TipResult> {
  const passed = new Set(check.passed);
  for (const story of check.stories) {
    const commands = (story.checks ?? []).filter((command) => !passed.has(command));
    const failed = failedCheck(await runChecks(lane, commands, checksFor(controls, story).timeoutSeconds, lane.log));
    if (failed) return { failed, story };
    for (const command of commands) passed.add(command);
  }
  return {};
}
