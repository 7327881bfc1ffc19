// From whatever the repo looks like to a tree that an iteration can start on.

import fs from "node:fs";
import { sleep } from "../../../../helpers/core/clock.ts";
import { exclude } from "../../../../helpers/core/clutter.ts";
import { at } from "../../../../helpers/core/context.ts";
import { ensureProgressFile, modifiedAt, readText, remove } from "../../../../helpers/core/files.ts";
import type { Tree } from "../../../../helpers/core/git-output.ts";
import { COMMIT_FAILURE } from "../../../../helpers/core/paths.ts";
import { indented } from "../../../../helpers/core/text.ts";
import { refuse } from "../../../../helpers/core/user-error.ts";
import { hashWork } from "../core/commits.ts";
import { tryGit } from "../core/git.ts";
import { switchBranch } from "./branch.ts";
import { type Checkout, lookAtTree } from "./checkout.ts";
import { commitControlFiles, upgradeState, withdraw } from "./recovery.ts";
import { resumeStory } from "./resume.ts";
import { refuseUnlessRunnable, withScaffoldGitignore } from "./scaffold.ts";
import { acceptHiddenChanges } from "./unseen.ts";

const TEE_DELAY_MS = 200;

/** The first line of output. A file that holds it is where the output goes. */
export function openingLine(runId: string): string {
  return `Run ${runId}`;
}

function isOwnLog(checkout: Checkout, name: string): boolean {
  const file = at(checkout, name);
  if (!fs.existsSync(file)) return false;
  const { dev, ino } = fs.statSync(file);
  const isOpenHere = [1, 2]
    .map((fd) => fs.fstatSync(fd))
    .some((out) => out.isFile() && out.dev === dev && out.ino === ino);
  const isRecent = modifiedAt(file) >= checkout.began - 2000;
  return isOpenHere || (isRecent && readText(file).includes(openingLine(checkout.runId)));
}

/** For `ralph >night.log` and `ralph | tee night.log`. */
export async function excludeOwnLog(checkout: Checkout): Promise<void> {
  const { untracked } = withScaffoldGitignore(checkout, lookAtTree(checkout));
  if (untracked.every((file) => file === ".gitignore")) return;
  await sleep(TEE_DELAY_MS);
  const logs = lookAtTree(checkout).untracked.filter((file) => isOwnLog(checkout, file));
  exclude(checkout, logs, "this run's output");
}

function refuseWork({ work }: Tree): never {
  refuse(
    `There is uncommitted work that is not this loop's to resume:\n${indented(work)}`,
    "Commit it, ignore it, or stash it with git stash push --include-untracked -- <files>. Then run the loop again.",
  );
}

function lookAtScaffold(checkout: Checkout): Tree {
  checkout.tree = withScaffoldGitignore(checkout, lookAtTree(checkout));
  return checkout.tree;
}

/** Runs at the start and after each wait, since a person may have been here. */
export function prepare(checkout: Checkout, afterWait = false): void {
  const { state, backlog } = checkout;
  refuseUnlessRunnable(checkout, backlog.load(), checkout.model);
  const { branchName } = backlog.load();
  const tree = lookAtScaffold(checkout);
  if (afterWait && (tree.branch !== checkout.branch || branchName !== checkout.branch)) {
    refuse(`The repo left the branch ${checkout.branch} during the wait.`, "Run the loop again when you are done.");
  }
  checkout.branch = branchName;
  state.useBranch(branchName);
  upgradeState(checkout);
  const { story, left, unproven } = state.current;
  if (tree.work.length && (!story || hashWork(checkout, tree) !== left?.work)) refuseWork(tree);

  // Git may have pruned these commits since.
  const toWithdraw =
    unproven && tryGit(checkout, ["rev-list", "-1", unproven.start, unproven.tip]).ok ? unproven : undefined;
  if (tree.branch !== branchName) switchBranch(checkout, tree, toWithdraw?.start);
  if (toWithdraw) withdraw(checkout, toWithdraw);
  const prd = backlog.load();
  if (tree.branch !== branchName || toWithdraw) {
    refuseUnlessRunnable(checkout, prd, checkout.model);
    lookAtScaffold(checkout);
  }
  if (prd.branchName !== branchName) {
    refuse(`On ${branchName}, prd.json names the branch ${prd.branchName}.`, "Correct its branchName.");
  }

  commitControlFiles(checkout, "update the backlog and the loop's files");
  if (unproven) state.save({ unproven: undefined });
  resumeStory(checkout, prd);
  if (checkout.tree.work.length && !state.current.story) refuseWork(checkout.tree);
  if (!checkout.tree.work.length) remove(at(checkout, COMMIT_FAILURE));
  ensureProgressFile(checkout.root);
  if (afterWait) acceptHiddenChanges(checkout);
}
