// Running the checks on one commit, in a lane where no agent has been.
import { failedCheck, runChecks } from "#core/checks.ts";
import type { CheckResult } from "#core/verdict.ts";
import type { TryChecks } from "../../../helpers/proof/experiments.ts";
import type { Lane } from "./index.ts";
import { checkOut, setUp } from "./setup.ts";

export interface Checks {
  commands: string[];
  timeoutSeconds: number;
}

/** A set-up that fails counts as a failed check, since the commit may be what broke it. */
export async function checkCommit(lane: Lane, commit: string, checks: Checks): Promise<CheckResult[]> {
  if (!checks.commands.length) return [];
  checkOut(lane, commit);
  const failedSetup = await setUp(lane);
  return failedSetup ? [failedSetup] : runChecks(lane, checks.commands, checks.timeoutSeconds, lane.log);
}

/** For experiments on what the lane has just checked. They are often meant to fail, so nothing is shown. */
export function experimenter(lane: Lane, checks: Checks): TryChecks {
  const terminal = Object.create(lane.terminal, { say: { value: () => {} } });
  return async (commit) => {
    checkOut(lane, commit);
    return failedCheck(await runChecks({ ...lane, terminal }, checks.commands, checks.timeoutSeconds, lane.log));
  };
}
