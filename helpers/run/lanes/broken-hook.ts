// Telling a hook that refuses a story from one that refuses whatever it is given in a lane.

import { writeFileSync } from "node:fs";
import { at } from "../../core/context.ts";
import { WORK_PATHS } from "../../core/paths.ts";
import { indented } from "../../core/text.ts";
import { refuse } from "../../core/user-error.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { git } from "../../git/client.ts";
import { authorshipOf, makeCommit } from "../../git/commits.ts";
import { resolveCommit } from "../../git/refs.ts";
import { emptyTree, stageFiles } from "../../git/trees.ts";
import { INCLUDE_FILE } from "../../git/worktree-include.ts";
import { checkOut } from "./checkout.ts";
import { runCommitMsg, runPreCommit } from "./hooks.ts";
import type { Lane } from "./index.ts";
import { setUp } from "./setup.ts";

const HARMLESS_FILE = "hook-test.txt";
const MISSING_PROGRAM = /command not found|Cannot find (module|package)|No module named|missing packages/;

/** The hook lacks a program, and so has judged nothing. */
function cannotRun({ exitCode, tail = "" }: CheckResult): boolean {
  return exitCode === 126 || exitCode === 127 || MISSING_PROGRAM.test(tail);
}

async function stageHarmlessFile(lane: Lane): Promise<void> {
  writeFileSync(at(lane, HARMLESS_FILE), "This file tests the hook.\n");
  await stageFiles(lane, [HARMLESS_FILE]);
}

/** A hook may want more of a commit, such as a changelog entry. The project's last change should have that. */
async function stageLastChange(lane: Lane): Promise<void> {
  const last = await git(lane, ["rev-list", "-1", "--no-merges", "HEAD", "--", ...WORK_PATHS]);
  const parent = last && (await resolveCommit(lane, `${last}^`));
  const before = parent || (await makeCommit(lane, "", await emptyTree(lane), "start with nothing"));
  await git(lane, ["reset", "--quiet", "--soft", before]);
}

/** Gives the hook's result if it also refuses without the story. It gets no empty commit, which some hooks refuse. */
export async function refusalWithoutStory(
  lane: Lane,
  base: string,
  refusal: CheckResult,
): Promise<CheckResult | undefined> {
  const atBase = async (runHook: () => Promise<CheckResult | undefined>): Promise<CheckResult | undefined> =>
    (await setUp(lane, await checkOut(lane, base))) ? undefined : runHook();
  const preCommitAfter = (stage: (lane: Lane) => Promise<void>): Promise<CheckResult | undefined> =>
    atBase(() => stage(lane).then(() => runPreCommit(lane)));
  const neverRuns = (other: CheckResult | undefined): boolean =>
    Boolean(other && cannotRun(other) && cannotRun(refusal));

  if (refusal.command.includes("commit-msg")) {
    // No message is sure to meet the hook's rules, so a mere refusal shows nothing.
    if (!cannotRun(refusal)) return undefined;
    const ofMessage = await atBase(async () => runCommitMsg(lane, (await authorshipOf(lane, base)).message));
    return neverRuns(ofMessage) ? ofMessage : undefined;
  }
  const ofLastChange = await preCommitAfter(stageLastChange);
  // A hook may start its linter only for some kinds of file, and so let the harmless one through.
  if (!ofLastChange || neverRuns(ofLastChange)) return ofLastChange;
  return preCommitAfter(stageHarmlessFile);
}

export function refuseBrokenHook(log: string, { command, timedOut, tail }: CheckResult): never {
  const output = tail ? `\n${indented(tail.split("\n").slice(-15))}` : "";
  refuse(
    `In a lane, ${command} ${timedOut ? "times out" : "fails"} without the story too. The story's work is kept.${output}`,
    `Fix what it reports, then run this again. If it passes in your checkout, a lane lacks something: install it in loop.setup in prd.json, or list the file in ${INCLUDE_FILE}. The whole output is in ${log}`,
  );
}
