// Running the checks on one commit, in a lane where no agent has been.

import { appendFileSync, writeFileSync } from "node:fs";
import type { Story } from "../../backlog/types.ts";
import { runChecks, runQuietly } from "../../core/checks.ts";
import { readText } from "../../core/files.ts";
import { settingsOf } from "../../core/prd.ts";
import { throughShell } from "../../core/programs.ts";
import { plain } from "../../core/text.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { excerptOfFailure, failedOnlyForCoverage } from "../../proof/test-output.ts";
import type { Controls } from "../controls.ts";
import type { Lane } from "./index.ts";
import { checkOut, prepare, setUp } from "./setup.ts";

export interface Checks {
  commands: string[];
  timeoutSeconds: number;
}

export function checksFor({ prd, checks }: Controls, story: Story): Checks {
  const commands = [...checks, ...(story.checks ?? [])];
  return { commands, timeoutSeconds: story.timeoutSeconds ?? settingsOf(prd).timeoutSeconds };
}

export function storyOnlyChecks(projectsChecks: string[], { checks = [] }: Story): string[] {
  return checks.filter((command) => !projectsChecks.includes(command));
}

/** A set-up that fails counts as a failed check, since the commit may be what broke it. */
export async function checkCommit(lane: Lane, commit: string, checks: Checks): Promise<CheckResult[]> {
  if (!checks.commands.length) return [];
  await checkOut(lane, commit);
  const failedSetup = await setUp(lane);
  return failedSetup ? [failedSetup] : runChecks(lane, checks.commands, checks.timeoutSeconds, lane.log);
}

/** Runs checks on a variant of a commit, with that commit's dependencies. They are often meant to fail, so nothing is shown. */
export async function runExperiment(
  lane: Lane,
  original: string,
  variant: string,
  checks: Checks,
): Promise<CheckResult[]> {
  const output = `${lane.stateFolder}/experiment.log`;
  await prepare(lane, original);
  await checkOut(lane, variant);
  for (const command of checks.commands) {
    writeFileSync(output, "");
    const result = await runQuietly(lane, command, throughShell(command), checks.timeoutSeconds, output);
    const printed = plain(readText(output));
    appendFileSync(lane.log, printed);
    if (result.exitCode !== 0 && !failedOnlyForCoverage(printed))
      return [{ ...result, tail: excerptOfFailure(printed, result.tail ?? "") }];
  }
  return [];
}
