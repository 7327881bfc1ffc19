import { lastRunBranch } from "../journal/read.ts";
import { currentBranch, localBranches } from "./git.ts";

/** Where a missing prd.json is likely to be: it leaves with its branch, while the journal stays behind. */
export function backlogElsewhere(root: string): string | undefined {
  const branch = lastRunBranch(root);
  return branch && existsElsewhere(root, branch)
    ? `The last run was on ${branch}, so switch to that branch.`
    : undefined;
}

/** A driver will not switch to a branch that lacks the changes made to its files here. */
export function wrongBranchWarnings(root: string, branch: string): string[] {
  const cause = `The branch ${branch} exists and is not checked out, so the loop will not start until it has these changes.`;
  const remedy = "Switch to it first, or name a new one with --branch in a scaffold or a rebuild.";
  return existsElsewhere(root, branch) ? [`${cause} ${remedy}`] : [];
}

function existsElsewhere(root: string, branch: string): boolean {
  return branch !== currentBranch(root) && localBranches(root).includes(branch);
}
