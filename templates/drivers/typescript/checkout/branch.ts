// Getting onto the backlog's branch without leaving a change to the backlog behind.

import type { Context, WorkTree } from "../../../../helpers/core/context.ts";
import type { Tree } from "../../../../helpers/core/git-output.ts";
import { splitLines } from "../../../../helpers/core/git-output.ts";
import { only, PRD, RUNS } from "../../../../helpers/core/paths.ts";
import { countMissing, nameOfHead, refuseToLeaveChanges, warnIfBehind } from "../../../../helpers/core/switching.ts";
import { refuse } from "../../../../helpers/core/user-error.ts";
import { restoreFrom, stage, treeWith } from "../core/commits.ts";
import { changedBetween, emptyTree, git, isAncestor, tryGit } from "../core/git.ts";
import { putBack, readGuarded } from "./guard.ts";

export function validateBranchName(repo: WorkTree, name: string): void {
  if (name.startsWith("-") || name === "HEAD" || !tryGit(repo, ["check-ref-format", `refs/heads/${name}`]).ok) {
    refuse(`prd.json: git does not accept the branchName "${name}".`, "Choose another, such as ralph/my-feature.");
  }
}

/** The local branch, else origin's, else any remote's. */
function findBranch(repo: WorkTree, name: string): string | undefined {
  const refs = splitLines(git(repo, ["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]));
  const preferred = [`refs/heads/${name}`, `refs/remotes/origin/${name}`].find((ref) => refs.includes(ref));
  return preferred ?? refs.find((ref) => ref.replace(/^refs\/remotes\/[^/]+\//, "") === name);
}

function switchToExisting(context: Context, tree: Tree, target: string, putBackFrom?: string): void {
  const [before, here] = [readGuarded(context.root), treeWith(context, tree.head, tree.control)];
  const differing = only("control", changedBetween(context, target, here));
  const isAsPutBack = putBackFrom && !only("control", changedBetween(context, putBackFrom, here)).length;
  const fork = tryGit(context, ["merge-base", tree.head, target]).out || emptyTree(context);
  const changedHere = isAsPutBack ? [] : changedBetween(context, fork, here);
  refuseToLeaveChanges(
    context.branch,
    nameOfHead(tree),
    differing.filter((file) => changedHere.includes(file)),
  );
  // Git will not switch over files that differ from the branch's, so they become the branch's first.
  stage(context, tree.control);
  restoreFrom(context, target, differing);
  const names = target.startsWith("refs/heads/") ? [context.branch] : ["--create", context.branch, target];
  const { ok, error } = tryGit(context, ["switch", "--quiet", "--no-overwrite-ignore", ...names]);
  if (ok) return;
  putBack(context, before, `${RUNS}/${context.runId}.log`);
  tryGit(context, ["reset", "--quiet", "--", PRD, ".ralph"]);
  refuse(`git switch failed: ${error}`);
}

/**
 * `unjudgedStart` is the commit at which an iteration began that strayed from the branch. Control files that are as
 * they were there are the driver's own doing, and no change to carry over.
 */
export function switchBranch(context: Context, tree: Tree, unjudgedStart?: string): void {
  const { branch, terminal } = context;
  const target = findBranch(context, branch);
  if (!target) {
    git(context, ["switch", "--quiet", "--create", branch]);
    terminal.print(`Switched to a new branch, ${branch}.`);
  } else if (!unjudgedStart && tree.head && isAncestor(context, target, tree.head)) {
    // Unlike `switch -C`, this refuses a branch that another worktree has.
    git(context, ["branch", "--force", "--no-track", branch, tree.head]);
    git(context, ["switch", "--quiet", branch]);
    terminal.print(`Switched to ${branch}, now level with ${nameOfHead(tree)}.`);
  } else {
    switchToExisting(context, tree, target, unjudgedStart);
    terminal.print(`Switched to ${branch}.`);
    if (tree.head && !unjudgedStart)
      warnIfBehind(context, nameOfHead(tree), Number(tryGit(context, countMissing(tree.head)).out));
  }
}
