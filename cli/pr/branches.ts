// The two ends of a pull request: the commit to push, and the branch to merge it into.

import type { Prd } from "../../helpers/backlog/types.ts";
import type { Context } from "../../helpers/core/context.ts";
import { refuse } from "../../helpers/core/user-error.ts";
import { nameFiles } from "../../helpers/core/work.ts";
import { baseBranchOf } from "../../helpers/git/base-branch.ts";
import { ResultBranch } from "../../helpers/git/branch.ts";
import { readTree } from "../../helpers/git/checkout.ts";
import { ensureCommitter } from "../../helpers/git/commits.ts";
import { existingCommits } from "../../helpers/git/objects.ts";
import { resolveCommit } from "../../helpers/git/refs.ts";
import type { PullRequest } from "../../helpers/github/pull-requests.ts";
import type { Hosting } from "../../helpers/github/repositories.ts";
import { tipOnGitHub } from "../../helpers/github/repositories.ts";
import { controlsOnDisk } from "../../helpers/run/controls.ts";
import { isRunLive } from "../../helpers/run/mailbox.ts";
import { refuseUnfinishedIteration } from "../../helpers/run/session/handover.ts";

export interface Base {
  name: string;
  /** The newest of its commits that is known to be both on GitHub and here. */
  commit?: string;
}

/** Between runs, what `amend` or `remove` changed is only in the checkout. It is committed as a run would commit it. */
export async function tipToPush(context: Context): Promise<string> {
  const { branch, terminal } = context;
  const results = new ResultBranch(context, branch);
  if (!(await results.tip()))
    refuse(`There is nothing to merge, since ${branch} does not exist yet.`, "Build stories with: plop-ralph run");
  await refuseUnfinishedIteration(context);
  const tree = await readTree(context);
  if (tree.branch !== branch) return results.tip();

  if (tree.control.length && !isRunLive(context) && !results.openOperation(context)) {
    // It refuses files that a run could not use.
    controlsOnDisk(context);
    await ensureCommitter(context);
    if (await results.commitEdits(context, tree.head, tree.control))
      terminal.print(`Committed the changes to ${nameFiles(tree.control)}.`);
  }
  if (tree.work.length) terminal.print(`Your uncommitted work is left out: ${nameFiles(tree.work)}`, "dim");
  return results.tip();
}

/** An open pull request keeps the base that it has. GitHub knows its default branch better than a clone does. */
export async function findBase(context: Context, hosting: Hosting, prd: Prd, open?: PullRequest): Promise<Base> {
  const { nameWithOwner, defaultBranchRef } = hosting.target;
  const here = await baseBranchOf(context, prd);
  const baseAt = async (name: string, tipThere = ""): Promise<Base> => {
    if ((await existingCommits(context, [tipThere])).size) return { name, commit: tipThere };
    const wasFetched = here?.name === name && here.remote;
    return wasFetched
      ? { name, commit: await resolveCommit(context, `refs/remotes/${here.remote}/${name}`) }
      : { name };
  };
  if (open) return baseAt(open.baseRefName, open.baseRef?.target.oid);

  const { baseBranch } = prd;
  if (baseBranch) {
    const tipThere = await tipOnGitHub(hosting, baseBranch);
    if (tipThere) return baseAt(baseBranch, tipThere);
    if (here?.name === baseBranch)
      refuse(
        `${context.branch} is to be merged into ${baseBranch}, which ${nameWithOwner} does not have.`,
        "Push that branch first. If it was merged, delete it here, or change baseBranch in prd.json.",
      );
  }
  const { name, target } =
    defaultBranchRef ?? refuse(`${nameWithOwner} is empty.`, "Push the branch to merge into first.");
  return baseAt(name, target.oid);
}
