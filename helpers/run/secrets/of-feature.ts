// The secrets that must be out of a text before it goes to or comes from a pull request.

import type { Prd } from "../../backlog/types.ts";
import type { Repo } from "../../core/context.ts";
import { baseBranchOf } from "../../git/base-branch.ts";
import { Secrets } from "./index.ts";

/** A driver masks nothing, so the branch itself may track a secret. Only what the base branch has is known to be none. */
export async function secretsOfFeature(repo: Repo, prd: Prd): Promise<Secrets> {
  const base = await baseBranchOf(repo, prd);
  const secrets = new Secrets({ ...repo, branch: prd.branchName }, base ? [base.commit] : []);
  await secrets.load();
  return secrets;
}
