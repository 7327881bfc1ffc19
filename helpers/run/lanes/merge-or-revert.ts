// As much of a merge or a revert as git can do alone, as one commit. What conflicts is committed with its markers.

import { writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { mergeBacklogs } from "../../backlog/merge.ts";
import type { MergeOrRevert } from "../../backlog/merge-or-revert.ts";
import { parsePrd } from "../../backlog/read.ts";
import { withoutRevertedStory } from "../../backlog/removal.ts";
import type { Prd, Story } from "../../backlog/types.ts";
import { prdProblems } from "../../backlog/validate.ts";
import { at } from "../../core/context.ts";
import { filesOf } from "../../core/git-output.ts";
import { only, PRD, RULES } from "../../core/paths.ts";
import { findStory, formatPrd } from "../../core/prd.ts";
import { refuse } from "../../core/user-error.ts";
import { backlogAtEach } from "../../git/backlog-history.ts";
import { git } from "../../git/client.ts";
import { commitAs } from "../../git/commits.ts";
import { readBlob } from "../../git/objects.ts";
import { commitAsUser } from "../../git/own-commits.ts";
import { changesBetween, isAncestor, mergeBase, resolveCommit } from "../../git/refs.ts";
import { restoreFiles, stageFiles } from "../../git/trees.ts";
import { rangesToRevert } from "../../history/reverting.ts";
import { treeOfWork } from "../work-commits.ts";
import { checkOut } from "./checkout.ts";
import type { Lane } from "./index.ts";
import { mergeWith, pick, unmergedFiles } from "./merge.ts";
import { bringHome } from "./transfer.ts";

export interface StartingPoint {
  commit: string;
  /** The parents of the commit that lands. */
  parents: string[];
  conflicts: string[];
}

/** The id of a commit stands in the conflict markers, and earlier work applies only where those are the same. */
const FIXED_DATES = { GIT_AUTHOR_DATE: "@0 +0000", GIT_COMMITTER_DATE: "@0 +0000" };

export function startAt(tip: string): StartingPoint {
  return { commit: tip, parents: [tip], conflicts: [] };
}

/** What has no markers, such as a submodule, stays as it is at the tip. */
async function stageConflicts(lane: Lane, tip: string): Promise<void> {
  await git(lane, ["add", "--all"]);
  const unmerged = (await unmergedFiles(lane)).map((file) => `:(literal)${file}`);
  if (unmerged.length) await git(lane, ["reset", "--quiet", tip, "--", ...unmerged]);
}

async function writeAndStage(lane: Lane, file: string, text: string): Promise<void> {
  writeFileSync(at(lane, file), text);
  await stageFiles(lane, [file]);
}

/** The other side's edits count only if it has this very backlog, and not another feature's. */
async function backlogAfterMerge(lane: Lane, tip: string, theirs: string, prd: Prd): Promise<Prd> {
  const fork = await mergeBase(lane, tip, theirs);
  const backlogs = await backlogAtEach(lane, [fork, theirs]);
  const [before, after] = [backlogs.get(fork), backlogs.get(theirs)];
  const isOurs = (other: Partial<Prd> | undefined): other is Prd =>
    other?.branchName === prd.branchName && !prdProblems(other).length;
  return isOurs(before) && isOurs(after) && !isDeepStrictEqual(before, after) ? mergeBacklogs(before, prd, after) : prd;
}

/** Another feature may have been merged meanwhile, with a loop of its own. This one must go on working, and no rule is lost. */
async function keepOwnControls(lane: Lane, tip: string, theirs: string, conflicts: string[]): Promise<void> {
  const changes = await changesBetween(lane, tip, await git(lane, ["write-tree"]));
  const spoiled = changes.filter(({ file, letter }) => letter === "D" || conflicts.includes(file) || file === PRD);
  await restoreFiles(lane, tip, only("control", filesOf(spoiled)));
  if (!conflicts.includes(RULES)) return;
  const [own = [], other = []] = await Promise.all(
    [tip, theirs].map(async (commit) =>
      String((await readBlob(lane, `${commit}:${RULES}`)) ?? "")
        .trimEnd()
        .split("\n"),
    ),
  );
  await writeAndStage(lane, RULES, `${[...own, ...other.filter((line) => !own.includes(line))].join("\n")}\n`);
}

async function merge(lane: Lane, tip: string, theirs: string, prd: Prd): Promise<string[]> {
  const conflicts = await mergeWith(lane, ["merge", "--no-ff", "--no-commit", "--no-verify-signatures", theirs]);
  await stageConflicts(lane, tip);
  await keepOwnControls(lane, tip, theirs, conflicts);
  const merged = await backlogAfterMerge(lane, tip, theirs, prd);
  if (merged !== prd) await writeAndStage(lane, PRD, formatPrd(merged));
  return only("work", conflicts);
}

async function revert(lane: Lane, tip: string, story: Story, prd: Prd): Promise<string[]> {
  const conflicts: string[] = [];
  for (const { base, commit } of await rangesToRevert(lane.home, tip, prd, story)) {
    const message = `revert ${story.id}\n`;
    const inverse = await commitAs(lane, commit, await treeOfWork(lane, commit, base), { message, env: FIXED_DATES });
    conflicts.push(...(await pick(lane, inverse)));
    await stageConflicts(lane, tip);
  }
  await writeAndStage(lane, PRD, formatPrd(withoutRevertedStory(prd, story)));
  return [...new Set(conflicts)];
}

/** Gives the tip itself if there is nothing left to do. */
export async function mergeOrRevert(
  lane: Lane,
  tip: string,
  { merges, reverts }: MergeOrRevert,
): Promise<StartingPoint> {
  const prd = parsePrd((await readBlob(lane, `${tip}:${PRD}`)) ?? Buffer.alloc(0));
  const story = reverts === undefined ? undefined : findStory(prd, reverts);
  if (merges && !(await resolveCommit(lane, merges)))
    refuse(
      `This clone lacks the commit ${merges}, which is to be merged.`,
      "Fetch it, or merge the newest: plop-ralph sync",
    );
  if (merges ? await isAncestor(lane, merges, tip) : !story) return startAt(tip);

  await checkOut(lane, tip);
  const conflicts = await (story ? revert(lane, tip, story, prd) : merge(lane, tip, merges as string, prd));
  const parents = merges ? [tip, merges] : [tip];
  const message = `chore(ralph): ${story ? `revert ${story.id}` : "merge"}, as far as git could\n`;
  const commit = await commitAsUser(lane, parents, await git(lane, ["write-tree"]), { message, env: {} }, false);
  await bringHome(lane, [commit], parents);
  return { commit, parents, conflicts };
}
