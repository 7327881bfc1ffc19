import { failedCheck } from "../../core/checks.ts";
import type { Context } from "../../core/context.ts";
import type { Flake } from "../../history/types.ts";
import type { Finding } from "../../proof/finding.ts";
import { flakyTestFindings } from "../../proof/flaky-tests.ts";
import { testPaths } from "../../proof/test-paths.ts";
import type { CheckUser, RunInLane } from "../checks/checker.ts";
import { Checker } from "../checks/checker.ts";
import { rememberGreen } from "../checks/greens.ts";
import type { CheckSlots } from "../checks/slots.ts";
import { checkCommit, runExperiment, storyOnlyChecks } from "../lanes/checks.ts";
import type { Lanes } from "../lanes/index.ts";
import type { Job } from "../ports.ts";
import type { RunFlags } from "../settings.ts";
import type { Work } from "../work.ts";

/** What every step of one run works with. */
export interface StepContext {
  /** The user's checkout. */
  home: Context;
  lanes: Lanes;
  slots: CheckSlots;
  flags: RunFlags;
  /** The name under which the user commits. */
  committer: string;
  signsCommits: boolean;
  /** The tracked files that the checks change even without a story. */
  alwaysRewritten: Set<string>;
}

export function checkerFor({ lanes, slots }: StepContext, user: CheckUser): Checker {
  const runInLane: RunInLane = (order, laneUser) =>
    lanes.use(
      "check",
      laneUser,
      async (lane) => {
        const { commit, commands, variantOf } = order;
        if (variantOf) return runExperiment(lane, variantOf, commit, order);
        const checked = await checkCommit(lane, commit, order);
        if (!failedCheck(checked.results) && !lane.interruption.aborted) await rememberGreen(lanes, commit, commands);
        return checked;
      },
      { isNew: order.inNewLane },
    );
  return new Checker(slots, runInLane, user);
}

/** A finding, if one of these flakes is in a test that the story added or changed. */
export function findingsInFlakes({ controls, story }: Job, { files = [] }: Work, flakes: Flake[]): Finding[] {
  const isTest = testPaths(controls.prd.loop?.testPaths);
  return flakyTestFindings(flakes, files.filter(isTest), storyOnlyChecks(controls.checks, story));
}
