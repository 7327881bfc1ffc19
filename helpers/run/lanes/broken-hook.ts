// Telling a hook that refuses a story from one that cannot run in a lane.

import { WORK_PATHS } from "../../core/paths.ts";
import { indented } from "../../core/text.ts";
import { refuse } from "../../core/user-error.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { git } from "../../git/client.ts";
import { authorshipOf, makeCommit } from "../../git/commits.ts";
import { resolveCommit } from "../../git/refs.ts";
import { emptyTree } from "../../git/trees.ts";
import { INCLUDE_FILE } from "../../git/worktree-include.ts";
import { checkOut } from "./checkout.ts";
import { runCommitMsg, runPreCommit } from "./hooks.ts";
import type { Lane } from "./index.ts";
import { setUp } from "./setup.ts";

const MISSING_PROGRAM = /command not found|Cannot find (module|package)|No module named|missing packages/;

/** The hook lacks a program, and so has judged nothing. */
function cannotRun({ exitCode, tail = "" }: CheckResult): boolean {
  return exitCode === 126 || exitCode === 127 || MISSING_PROGRAM.test(tail);
}

/** A hook may start its linter only for some kinds of file, such as those of the project's last change. */
async function stageLastChange(lane: Lane): Promise<void> {
  const last = await git(lane, ["rev-list", "-1", "--no-merges", "HEAD", "--", ...WORK_PATHS, ":(exclude).gitignore"]);
  const parent = last && (await resolveCommit(lane, `${last}^`));
  const before = parent || (await makeCommit(lane, "", await emptyTree(lane), "start with nothing"));
  await git(lane, ["reset", "--quiet", "--soft", before]);
}

/**
 * Gives the hook's result if it lacks a program without the story too. A mere refusal there would show nothing, since
 * no made-up commit is sure to meet the hook's rules.
 */
export async function failureWithoutStory(
  lane: Lane,
  base: string,
  refusal: CheckResult,
): Promise<CheckResult | undefined> {
  if (!cannotRun(refusal)) return undefined;
  if (await setUp(lane, await checkOut(lane, base))) return undefined;
  const result = refusal.command.includes("commit-msg")
    ? await runCommitMsg(lane, (await authorshipOf(lane, base)).message)
    : await stageLastChange(lane).then(() => runPreCommit(lane));
  return result && cannotRun(result) ? result : undefined;
}

export function refuseBrokenHook(log: string, { command, tail }: CheckResult): never {
  const output = tail ? `\n${indented(tail.split("\n").slice(-15))}` : "";
  refuse(
    `In a lane, ${command} fails without the story too. The story's work is kept.${output}`,
    `Fix what it reports, then run this again. If it passes in your checkout, a lane lacks something: install it in loop.setup in prd.json, or list the file in ${INCLUDE_FILE}. The whole output is in ${log}`,
  );
}
