// Whether a plan starts a loop, starts the next feature, or adds to the backlog that is there.

import { storiesBehind } from "../../helpers/backlog/dependents.ts";
import { isSettled } from "../../helpers/backlog/edits.ts";
import type { Prd } from "../../helpers/backlog/types.ts";
import { PRD } from "../../helpers/core/paths.ts";
import type { BaseBranch } from "../../helpers/git/base-branch.ts";
import { backlogBranch, readBacklogFile } from "../../helpers/run/backlog-file.ts";
import { isRunLive } from "../../helpers/run/mailbox.ts";
import { refuseIfLocked } from "../../helpers/scaffold/locked.ts";
import { findMergedBase, isMergedInto } from "../../helpers/scaffold/starting-point.ts";
import { planSwitch } from "../next.ts";
import { newLoop, nextFeature, openBacklog, type PlanCommand, type Target } from "./target.ts";

export async function chooseTarget(command: PlanCommand): Promise<Target> {
  const { place, repo, given } = command;
  const isLive = isRunLive(place.repo);
  const [otherBranch, base] = await Promise.all([backlogBranch(place.repo), findMergedBase(repo)]);
  const hasLoop = isLive || otherBranch || base || repo.hasLoopFolder || repo.files.get(PRD);
  if (!hasLoop) return newLoop(command);

  if (given.next || (!isLive && (await isLastFeatureOver(command, otherBranch, base)))) {
    refuseIfLocked(repo.root);
    return nextFeature({ ...command, repo: base ? await planSwitch(repo, base) : repo });
  }
  return openBacklog(command, isLive || otherBranch !== undefined);
}

/** `otherBranch` has the backlog, if the checkout does not. */
async function isLastFeatureOver(
  { place, repo }: PlanCommand,
  otherBranch: string | undefined,
  base: BaseBranch | undefined,
): Promise<boolean> {
  const { currentBranch, checkedOutElsewhere } = repo.git;
  const isOnUnpulledBase = base !== undefined && base.name === currentBranch;
  if (isOnUnpulledBase && !otherBranch) return true;

  const { prd } = await readBacklogFile(place.repo);
  if (repo.files.get(PRD) && checkedOutElsewhere.includes(prd.branchName)) return true;
  if (!isFinished(prd)) return false;
  // What was merged into the base may be somebody else's feature.
  if (otherBranch) return base !== undefined && isMergedInto(repo, otherBranch, base.commit);
  return base !== undefined || prd.branchName !== currentBranch;
}

/** A story that was skipped, or waits for one, does not keep a merged feature open. */
function isFinished(prd: Prd): boolean {
  const stories = prd.userStories;
  const waiting = stories.filter(({ status }) => status === "blocked").flatMap((story) => storiesBehind(prd, story));
  return (
    stories.some(({ status }) => status === "passed") &&
    stories.every((story) => isSettled(story) || waiting.includes(story))
  );
}
