// Getting onto the backlog's branch without leaving a change to the backlog behind.
import { restoreFrom, stage, treeWith } from "../core/commits.ts";
import type { Context, WorkTree } from "../core/context.ts";
import { changedBetween, emptyTree, git, isAncestor, splitLines, type Tree, tryGit } from "../core/git.ts";
import { only, PRD, RUNS } from "../core/paths.ts";
import { refuse } from "../core/refusal.ts";
import { indented } from "../core/text.ts";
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

function nameOfHead(tree: Tree): string {
  return tree.branch === "(detached)" ? tree.head.slice(0, 7) : tree.branch;
}

function refuseToLeaveChanges(context: Context, tree: Tree, target: string, here: string, differing: string[]): void {
  const fork = tryGit(context, ["merge-base", tree.head, target]).out || emptyTree(context);
  const changedHere = new Set(changedBetween(context, fork, here));
  const lacking = differing.filter((file) => changedHere.has(file));
  if (!lacking.length) return;
  const commands = indented([`git switch ${context.branch}`, `git merge ${nameOfHead(tree)}`]);
  refuse(
    `The branch ${context.branch} exists, and lacks changes made here to:\n${indented(lacking)}`,
    `Make them on that branch instead, or commit them here and run:\n${commands}\nIf it is finished, start another with plop-ralph next, or change branchName in prd.json.`,
  );
}

function switchToExisting(context: Context, tree: Tree, target: string, putBackFrom?: string): void {
  const [before, here] = [readGuarded(context.root), treeWith(context, tree.head, tree.control)];
  const differing = only("control", changedBetween(context, target, here));
  const isAsPutBack = putBackFrom && !only("control", changedBetween(context, putBackFrom, here)).length;
  if (!isAsPutBack) refuseToLeaveChanges(context, tree, target, here, differing);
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

function warnIfBehind(context: Context, tree: Tree): void {
  const count = Number(tryGit(context, ["rev-list", "--count", "--no-merges", `HEAD..${tree.head}`, "--"]).out);
  if (!count) return;
  const source = nameOfHead(tree);
  const lack = `${context.branch} lacks ${count} commit${count === 1 ? "" : "s"} of ${source}.`;
  context.terminal.warn(`${lack} To build on what is there, stop the loop and run: git merge ${source}`);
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
    terminal.say(`Switched to a new branch, ${branch}.`);
  } else if (!unjudgedStart && tree.head && isAncestor(context, target, tree.head)) {
    // Unlike `switch -C`, this refuses a branch that another worktree has.
    git(context, ["branch", "--force", "--no-track", branch, tree.head]);
    git(context, ["switch", "--quiet", branch]);
    terminal.say(`Switched to ${branch}, now level with ${nameOfHead(tree)}.`);
  } else {
    switchToExisting(context, tree, target, unjudgedStart);
    terminal.say(`Switched to ${branch}.`);
    if (tree.head && !unjudgedStart) warnIfBehind(context, tree);
  }
}
