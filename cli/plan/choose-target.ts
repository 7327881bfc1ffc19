// Whether a plan starts a loop, starts the next feature, or adds to the backlog that is there.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { storiesBehind } from "../../helpers/backlog/dependents.ts";
import { isSettled } from "../../helpers/backlog/edits.ts";
import type { Prd } from "../../helpers/backlog/types.ts";
import { JOURNAL, PRD } from "../../helpers/core/paths.ts";
import type { BaseBranch } from "../../helpers/git/base-branch.ts";
import { isMergedInto } from "../../helpers/history/merged.ts";
import { backlogBranch, readBacklogFile } from "../../helpers/run/backlog-file.ts";
import { isRunLive } from "../../helpers/run/mailbox.ts";
import type { RepoSnapshot } from "../../helpers/scaffold/inspect.ts";
import { refuseIfLocked } from "../../helpers/scaffold/locked.ts";
import { findMergedBase } from "../../helpers/scaffold/starting-point.ts";
import { fetchMergedBase, planSwitch } from "../next.ts";
import { newLoop, nextFeature, openBacklog, type PlanCommand, type Target } from "./target.ts";

export async function chooseTarget(command: PlanCommand): Promise<Target> {
  const { place, repo, interviewer, given } = command;
  if (isRunLive(place.repo) && !given.next) return openBacklog(command, true);
  const otherBranch = await backlogBranch(place.repo);
  const hasLoop = otherBranch || repo.hasLoopFolder || repo.files.get(PRD);
  const base = hasLoop ? await fetchMergedBase(interviewer, repo) : await findMergedBase(repo);
  if (!hasLoop && !base) return newLoop(command);

  if (given.next || (await isLastFeatureOver(command, otherBranch, base))) {
    refuseIfLocked(repo.root);
    return nextFeature({ ...command, repo: base ? await planSwitch(repo, base) : repo });
  }
  return openBacklog(command, otherBranch !== undefined);
}

/** `otherBranch` has the backlog, if the checkout does not. */
async function isLastFeatureOver(
  { place, repo }: PlanCommand,
  otherBranch: string | undefined,
  base: BaseBranch | undefined,
): Promise<boolean> {
  const { currentBranch } = repo.git;
  const isOnUnpulledBase = base !== undefined && base.name === currentBranch;
  if (isOnUnpulledBase && !otherBranch) return true;

  const { prd } = await readBacklogFile(place.repo);
  if (repo.files.get(PRD) && belongsToAnotherWorktree(repo, prd)) return true;
  if (!isFinished(prd)) return false;
  // What was merged into the base may be somebody else's feature.
  if (otherBranch) return base !== undefined && isMergedInto(repo, otherBranch, base.commit);
  return base !== undefined || prd.branchName !== currentBranch;
}

/** A new worktree has the prd.json that was committed where it started, and is there for a feature of its own. */
function belongsToAnotherWorktree({ root, git }: RepoSnapshot, { branchName }: Prd): boolean {
  if (git.checkedOutElsewhere.includes(branchName)) return true;
  const isInUseHere = git.currentBranch === branchName || existsSync(join(root, JOURNAL));
  return git.mainWorktreesBranch === branchName && !isInUseHere;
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
