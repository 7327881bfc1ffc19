// Getting onto the backlog's branch without leaving a change to the backlog behind.
import { refuse } from "./ending.ts";
import { changedBetween, emptyTree, git, restoreFrom, stage, type Tree, treeWith, tryGit } from "./git.ts";
import { putBack, readGuarded } from "./guard.ts";
import { only, PRD, RUNS } from "./paths.ts";
import { run } from "./state.ts";
import { indented, say } from "./terminal.ts";

export function validateBranchName(name: string): void {
  if (name.startsWith("-") || name === "HEAD" || !tryGit(["check-ref-format", `refs/heads/${name}`]).ok) {
    refuse(`prd.json: git does not accept the branchName "${name}".`, "Choose another, such as ralph/my-feature.");
  }
}

/** The local branch, else origin's, else any remote's. */
function findBranch(name: string): string | undefined {
  const refs = git(["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]).split("\n");
  const preferred = [`refs/heads/${name}`, `refs/remotes/origin/${name}`].find((ref) => refs.includes(ref));
  return preferred ?? refs.find((ref) => ref.replace(/^refs\/remotes\/[^/]+\//, "") === name);
}

function refuseToLeaveChanges(tree: Tree, target: string, here: string, differing: string[]): void {
  const fork = tryGit(["merge-base", tree.head, target]).out || emptyTree();
  const changedHere = new Set(changedBetween(fork, here));
  const lacking = differing.filter((file) => changedHere.has(file));
  if (!lacking.length) return;
  const source = tree.branch === "(detached)" ? "<that commit>" : tree.branch;
  refuse(
    `The branch ${run.branch} exists, and lacks changes made here to:\n${indented(lacking)}`,
    `Make them on that branch instead, or commit them here and run: git switch ${run.branch} && git merge ${source}`,
  );
}

function switchToExisting(tree: Tree, target: string, putBackFrom?: string): void {
  const [before, here] = [readGuarded("."), treeWith(tree.head, tree.control)];
  const differing = only("control", changedBetween(target, here));
  const isAsPutBack = putBackFrom && !only("control", changedBetween(putBackFrom, here)).length;
  if (!isAsPutBack) refuseToLeaveChanges(tree, target, here, differing);
  // Git will not switch over files that differ from the branch's, so they become the branch's first.
  stage(tree.control);
  restoreFrom(target, differing);
  const names = target.startsWith("refs/heads/") ? [run.branch] : ["--create", run.branch, target];
  const { ok, error } = tryGit(["switch", "--quiet", ...names]);
  if (ok) return;
  putBack(before, `${RUNS}/${run.id}.log`);
  tryGit(["reset", "--quiet", "--", PRD, ".ralph"]);
  refuse(`git switch failed: ${error}`, "Mend that, then run the loop again.");
}

/** Control files that are as at the commit `putBackFrom` are the driver's own doing, and no change to carry over. */
export function switchBranch(tree: Tree, putBackFrom?: string): void {
  const target = findBranch(run.branch);
  if (target) switchToExisting(tree, target, putBackFrom);
  else git(["switch", "--quiet", "--create", run.branch]);
  say(`Switched to ${target ? "" : "a new branch, "}${run.branch}.`);
}
