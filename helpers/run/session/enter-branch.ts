// Getting onto the backlog's branch, and committing the scaffold there. The user's uncommitted work is left alone.

import { existsSync } from "node:fs";
import type { Prd } from "../../backlog/types.ts";
import type { Context, Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { readText } from "../../core/files.ts";
import type { Tree } from "../../core/git-output.ts";
import { only, PRD, WORK_PATHS, withoutScaffoldLines } from "../../core/paths.ts";
import { countMissing, nameOfHead, refuseToLeaveChanges, warnIfBehind } from "../../core/switching.ts";
import { refuse } from "../../core/user-error.ts";
import { nameFiles } from "../../core/work.ts";
import { baseBranchOf, defaultBranch } from "../../git/base-branch.ts";
import type { ResultBranch } from "../../git/branch.ts";
import { ignoredPaths, readTree } from "../../git/checkout.ts";
import { git, tryGit } from "../../git/client.ts";
import { ensureCommitter, makeCommit } from "../../git/commits.ts";
import { readBlob } from "../../git/objects.ts";
import { changedBetween, isAncestor, listRefs, mergeBase } from "../../git/refs.ts";
import { emptyTree, restoreFiles, stageFiles, treeWithFiles } from "../../git/trees.ts";

/** A .gitignore that only gained the scaffold's lines counts among the loop's files, and is nobody's work. */
async function readCheckout(repo: Repo): Promise<Tree> {
  const tree = await readTree(repo);
  const file = ".gitignore";
  if (!tree.work.includes(file) || !existsSync(at(repo, file))) return tree;
  const committed = String((await readBlob(repo, `HEAD:${file}`)) ?? "");
  const isScaffolds = withoutScaffoldLines(readText(at(repo, file))) === withoutScaffoldLines(committed);
  return isScaffolds
    ? { ...tree, control: [...tree.control, file], work: tree.work.filter((other) => other !== file) }
    : tree;
}

/** The local branch, else origin's, else any remote's. */
async function findBranch(repo: Repo, name: string): Promise<string | undefined> {
  const refs = await listRefs(repo, `refs/heads/${name}`, `refs/remotes/*/${name}`);
  const exact = refs.filter((ref) => ref.endsWith(`/${name}`));
  return [`refs/heads/${name}`, `refs/remotes/origin/${name}`].find((ref) => exact.includes(ref)) ?? exact[0];
}

/** Git's error, if it would not switch. */
async function tryToSwitch(repo: Repo, ...args: string[]): Promise<string | undefined> {
  const { ok, error } = await tryGit(repo, ["switch", "--quiet", "--no-overwrite-ignore", ...args]);
  return ok ? undefined : error;
}

/**
 * A branch that was merged goes on from the base branch, and a scaffold that was committed here belongs on it.
 * Any other commit is the user's own, and --push would publish it.
 */
async function mayFastForward(repo: Repo, prd: Prd, target: string, head: string): Promise<boolean> {
  if (!head || !(await isAncestor(repo, target, head))) return false;
  const bases = await Promise.all([baseBranchOf(repo, prd), defaultBranch(repo, prd.branchName)]);
  const copies = bases.flatMap((base) => (base ? [base.commit, `refs/heads/${base.name}`] : []));
  const ownWork = await git(repo, [
    ...["rev-list", "-1", "--full-history", "--ignore-missing", head, "--not", target, ...copies],
    ...["--", ...WORK_PATHS, ":(exclude).gitignore"],
  ]);
  return !ownWork;
}

/** Takes the branch as it stands. */
async function switchToExisting(context: Context, tree: Tree, target: string): Promise<string | undefined> {
  const { branch, terminal } = context;
  const source = nameOfHead(tree);
  const here = await treeWithFiles(context, tree.head, tree.control);
  const fork = (await mergeBase(context, tree.head, target)) || (await emptyTree(context));
  const differing = only("control", await changedBetween(context, target, here));
  const changedHere = await changedBetween(context, fork, here);
  refuseToLeaveChanges(
    branch,
    source,
    differing.filter((file) => changedHere.includes(file)),
  );

  // Git will not switch over files that differ from the branch's, so they become the branch's first.
  await stageFiles(context, tree.control);
  await restoreFiles(context, target, differing);
  const error = await tryToSwitch(
    context,
    ...(target.startsWith("refs/heads/") ? [branch] : ["--create", branch, target]),
  );
  if (error) {
    await restoreFiles(context, here, differing);
    await tryGit(context, ["reset", "--quiet", "--", PRD, ".ralph"]);
    return error;
  }
  terminal.print(`Switched to ${branch}.`);
  if (tree.head) warnIfBehind(context, source, Number((await tryGit(context, countMissing(tree.head))).out));
  return undefined;
}

async function switchBranch(context: Context, prd: Prd, tree: Tree): Promise<string | undefined> {
  const { branch, terminal } = context;
  const target = await findBranch(context, branch);
  if (target && !(await mayFastForward(context, prd, target, tree.head)))
    return switchToExisting(context, tree, target);

  // Unlike `switch -C`, this refuses a branch that another worktree has.
  const reset = target ? await tryGit(context, ["branch", "--force", "--no-track", branch, tree.head]) : undefined;
  if (reset && !reset.ok) return reset.error;
  const error = await tryToSwitch(context, ...(target ? [branch] : ["--create", branch]));
  const done = target
    ? `Switched to ${branch}, now level with ${nameOfHead(tree)}.`
    : `Switched to a new branch, ${branch}.`;
  if (!error) terminal.print(done);
  return error;
}

export async function enterBranch(context: Context, prd: Prd, results: ResultBranch): Promise<void> {
  const { branch, terminal } = context;
  if ((await ignoredPaths(context, [PRD])).length)
    refuse("git ignores prd.json, and the loop needs it tracked.", "Run: git add --force prd.json");

  let tree = await readCheckout(context);
  if (tree.branch !== branch) {
    const error = await switchBranch(context, prd, tree);
    if (error && !(await results.tip())) refuse(`git switch failed: ${error}`);
    // The user's edits, or another worktree, keep git from switching. The run needs only the branch.
    if (error)
      return terminal.warn(
        `This checkout stays on ${tree.branch}, and stories land on ${branch} all the same. ${error}`,
      );
    tree = await readCheckout(context);
  }
  if (tree.control.length && !results.openOperation(context))
    await results.commitEdits(context, tree.head, tree.control);
  if (tree.work.length)
    terminal.print(
      `Your uncommitted work stays as it is, and the agents will not see it: ${nameFiles(tree.work)}`,
      "dim",
    );
}

/** A commit, on no branch, of what a run that started now would have at its tip. */
export async function expectedTip(context: Context): Promise<string> {
  const { head, control } = await readCheckout(context);
  if (!control.length) return head;
  await ensureCommitter({ ...context, terminal: Object.create(context.terminal, { warn: { value() {} } }) });
  return makeCommit(context, head, await treeWithFiles(context, head, control), "try the scaffold");
}
