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
  if (!branch || !existsElsewhere(root, branch)) return undefined;
  return isFinished(root, `refs/heads/${branch}`, branch)
    ? `The last run was on ${branch}, and every story has passed. Merge that branch, prd.json included. ${NEXT_FEATURE}`
    : `The last run was on ${branch}, so switch to that branch.`;
}

/** A driver will not switch to a branch that lacks the changes made to its files here. */
export function wrongBranchWarnings(root: string, branch: string): string[] {
  if (branch === currentBranch(root)) return [];
  // The backlog tells of a merge where the history cannot: after a squash, or once the branch is deleted.
  if (isFinished(root, "HEAD", branch)) {
    return [`Every story of ${branch} has passed, and is merged here. ${NEXT_FEATURE}`];
  }
  const cause = `The branch ${branch} exists and is not checked out, so the loop will not start until it has these changes.`;
  const remedy = "Switch to it first, or name a new one with --branch in a scaffold or a rebuild.";
  return localBranches(root).includes(branch) ? [`${cause} ${remedy}`] : [];
}

function isFinished(root: string, revision: string, branch: string): boolean {
  const prd = parseJson<Prd>(String(askGit(root, ["cat-file", "blob", `${revision}:${PRD_FILE}`])));
  return prd?.branchName === branch && prd.userStories?.every?.((story) => story?.status === "passed");
}

function existsElsewhere(root: string, branch: string): boolean {
  return branch !== currentBranch(root) && localBranches(root).includes(branch);
}
