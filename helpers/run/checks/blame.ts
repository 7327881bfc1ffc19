// Whose fault it is when a story's commit stays red.

import type { CheckResult } from "../../core/verdict.ts";
import { describeFailure } from "../../core/verdict.ts";
import type { Failure } from "../events.ts";
import { INTERRUPTED } from "../events.ts";
import { checksFor, storyOnlyChecks } from "../lanes/checks.ts";
import type { Job } from "../ports.ts";
import type { Checker } from "./checker.ts";

/** The project's checks up to the one that failed. None if that is the story's own, which its base cannot pass. */
function checksOfBase({ controls, story }: Job, failed: CheckResult): string[] {
  if (storyOnlyChecks(controls.checks, story).includes(failed.command)) return [];
  const place = controls.checks.indexOf(failed.command);
  // A set-up that failed is run again along with the first check.
  return controls.checks.slice(0, Math.max(place, 0) + 1);
}

/** Runs the failed check afresh without the story. If it fails there too, nobody is charged. */
export async function failureOfBase(
  checker: Checker,
  job: Job,
  base: string,
  failed: CheckResult,
): Promise<Failure | undefined> {
  // A tip that was red from the start is what this story has to fix.
  if (job.redCheck) return undefined;
  const { timeoutSeconds } = checksFor(job.controls, job.story);
  const commands = checksOfBase(job, failed);
  if (commands.length) job.terminal.print("  Running that check without the story.", "dim");
  const { failed: check } = await checker.settle({ commit: base, commands, timeoutSeconds });
  if (job.interruption.aborted) return INTERRUPTED;
  return (
    check && {
      ...INTERRUPTED,
      reason: `${describeFailure(check)} without the story too`,
      redBase: { commit: base, check },
    }
  );
}

/** With `others`, the work passes alone, and fails together with that. */
export function failureOfCheck(check: CheckResult, others?: string): Failure {
  if (!others) return { outcome: "checks-failed", reason: describeFailure(check), tail: check.tail };
  return { outcome: "conflict", reason: `together with ${others}, ${describeFailure(check)}`, tail: check.tail };
}
