// A backlog leaves with its branch, while the journal stays behind.

import type { Prd } from "../backlog/types.ts";
import { parseJson } from "../core/files.ts";
import { PRD } from "../core/paths.ts";
import { currentBranch } from "../git/checkout.ts";
import { readBlob } from "../git/objects.ts";
import { resolveCommit } from "../git/refs.ts";
import { lastRunBranch } from "./journal.ts";

export const NEXT_FEATURE = "Start the next feature, on a new branch: plop-ralph plan, or plop-ralph next";

/** The branch that the backlog at `revision` names, if every one of its stories has passed. */
export async function finishedBranchAt(root: string, revision: string): Promise<string | undefined> {
  const prd = parseJson<Prd>(String(await readBlob({ root }, `${revision}:${PRD}`)));
  return prd?.userStories?.every?.((story) => story?.status === "passed") ? prd.branchName : undefined;
}

/** Where a missing prd.json is likely to be. */
export async function backlogElsewhere(root: string): Promise<string | undefined> {
  const branch = lastRunBranch(root);
  const ref = `refs/heads/${branch}`;
  if (!branch || branch === (await currentBranch({ root })) || !(await resolveCommit({ root }, ref))) return undefined;
  return (await finishedBranchAt(root, ref)) === branch
    ? `The last run was on ${branch}, and every story has passed. Merge that branch, prd.json included. ${NEXT_FEATURE}`
    : `The last run was on ${branch}, so switch to that branch.`;
}
