// What a loop says when the branch that it must switch to has gone its own way.

import type { Context } from "./context.ts";
import type { Tree } from "./git-output.ts";
import { indented } from "./text.ts";
import { refuse } from "./user-error.ts";

export function nameOfHead(tree: Tree): string {
  return tree.branch === "(detached)" ? tree.head.slice(0, 7) : tree.branch;
}

/** `lacking` are the loop's files that were changed on `source`, and not on the branch. */
export function refuseToLeaveChanges(branch: string, source: string, lacking: string[]): void {
  if (!lacking.length) return;
  const commands = indented([`git switch ${branch}`, `git merge ${source}`]);
  refuse(
    `The branch ${branch} exists, and lacks changes made here to:\n${indented(lacking)}`,
    `Make them on that branch instead, or commit them here and run:\n${commands}\nIf it is finished, start another with plop-ralph next, or change branchName in prd.json.`,
  );
}

/** Asks git how many commits of `commit` HEAD lacks. */
export function countMissing(commit: string): string[] {
  return ["rev-list", "--count", "--no-merges", `HEAD..${commit}`, "--"];
}

export function warnIfBehind({ branch, terminal }: Context, source: string, count: number): void {
  if (!count) return;
  const lack = `${branch} lacks ${count} commit${count === 1 ? "" : "s"} of ${source}.`;
  terminal.warn(`${lack} To build on what is there, stop the loop and run: git merge ${source}`);
}
