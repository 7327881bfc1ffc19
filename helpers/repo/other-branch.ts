import { parseJson } from "#core/files.ts";
import { lastRunBranch } from "../journal/read.ts";
import { PRD_FILE } from "../prd/read.ts";
import type { Prd } from "../prd/types.ts";
import { askGit } from "./ask-git.ts";
import { currentBranch, localBranches } from "./git.ts";

export const NEXT_FEATURE = "Start the next feature, on a new branch, with: plop-ralph next";

/** Where a missing prd.json is likely to be: it leaves with its branch, while the journal stays behind. */
export function backlogElsewhere(root: string): string | undefined {
  const branch = lastRunBranch(root);
  return branch && existsElsewhere(root, branch)
    ? `The last run was on ${branch}, so switch to that branch.`
    : undefined;
}

/** A driver will not switch to a branch that lacks the changes made to its files here. */
export function wrongBranchWarnings(root: string, branch: string): string[] {
  if (isMerged(root, branch)) {
    return [`Every story of ${branch} has passed, and is merged here. ${NEXT_FEATURE}`];
  }
  const cause = `The branch ${branch} exists and is not checked out, so the loop will not start until it has these changes.`;
  const remedy = "Switch to it first, or name a new one with --branch in a scaffold or a rebuild.";
  return existsElsewhere(root, branch) ? [`${cause} ${remedy}`] : [];
}

/** Asked of the backlog and not of the history, so that it also holds after a squash, and once the branch is deleted. */
function isMerged(root: string, branch: string): boolean {
  const prd = parseJson<Prd>(String(askGit(root, ["cat-file", "blob", `HEAD:${PRD_FILE}`])));
  const isFinished = prd?.branchName === branch && prd.userStories?.every?.((story) => story?.status === "passed");
  return isFinished && branch !== currentBranch(root);
}

function existsElsewhere(root: string, branch: string): boolean {
  return branch !== currentBranch(root) && localBranches(root).includes(branch);
}
