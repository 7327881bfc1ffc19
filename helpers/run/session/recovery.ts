// Picking up after a run that died. It needs the lock, and comes before any lane is used or removed.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Context, Repo } from "../../core/context.ts";
import { ResultBranch } from "../../git/branch.ts";
import { readTree } from "../../git/checkout.ts";
import { isAncestor } from "../../git/refs.ts";
import { reconnect, removeWorktreeLane, setupOutputsOf, worktreeLanes } from "../../migrations/worktree-lanes.ts";
import { endAssignment, repairAndCollect } from "../lanes/assignment.ts";
import type { Collection } from "../lanes/collect.ts";
import { collect } from "../lanes/collect.ts";
import { copiedFiles } from "../lanes/copied-files.ts";
import { setIgnoredFilesAside } from "../lanes/ignored-files.ts";
import type { Lane, Lanes } from "../lanes/index.ts";
import { logContext } from "../lanes/index.ts";
import { Ledger } from "../ledger.ts";
import type { Candidate } from "../proven.ts";
import { StoryStore, storageOf } from "../store.ts";
import type { Stage, StoryState, Transition } from "../story.ts";
import { afterCrash } from "../story.ts";

async function openWorktreeLane(context: Context, lanes: Lanes, worktree: Repo): Promise<Lane> {
  await reconnect(worktree);
  return { ...(await lanes.laneAt(worktree.root, "build", 0, logContext(context, "recovery"))), ...worktree };
}

/** Nothing if the lane is gone, and the agent had committed nothing. */
async function collectAfterCrash(
  context: Context,
  lanes: Lanes,
  { story, past, iteration }: StoryState,
  { tip, folder, head, work }: Stage & { name: "building" },
): Promise<Collection | undefined> {
  const assignment = { story, past, tip, conflicted: work?.conflicted };
  if (!folder) {
    const worktree = worktreeLanes(context).find(({ root }) => basename(root) === `build-${iteration?.lane}`);
    return worktree && collect(await openWorktreeLane(context, lanes, worktree), assignment);
  }
  // In a copy of the repository, that folder is still the original's.
  const own = basename(dirname(folder)) === basename(lanes.folder) ? folder : join(lanes.folder, basename(folder));
  const lane = await lanes.laneAt(own, "build", 0, logContext(context, "recovery"));
  const found = await repairAndCollect(lane, assignment, head);
  if (found) await setIgnoredFilesAside(lane, story.id, found.ignored);
  endAssignment(lane);
  return found;
}

async function recoverStory(
  context: Context,
  lanes: Lanes,
  state: StoryState,
  tips: string[],
): Promise<Transition | undefined> {
  const { story, stage, iteration } = state;
  if (stage.name === "building") {
    const collected = await collectAfterCrash(context, lanes, state, stage);
    if (collected?.facts?.files?.length)
      context.terminal.print(`${story.id} has work from a run that died. It is kept.`);
    return afterCrash(state, { collected, hasLanded: false });
  }
  const commit = greenCandidate(stage)?.commit;
  const hasLanded =
    commit !== undefined && (await Promise.all(tips.map((tip) => isAncestor(context, commit, tip)))).includes(true);
  return iteration || hasLanded ? afterCrash(state, { hasLanded }) : undefined;
}

function greenCandidate(stage: Stage): Candidate | undefined {
  if (stage.name === "queued" && stage.trial?.result === "green") return stage.trial.candidate;
  return "candidate" in stage ? stage.candidate : undefined;
}

async function recoverBranch(
  context: Context,
  lanes: Lanes,
  store: StoryStore,
  remoteTip: string,
  ids?: string[],
): Promise<Ledger> {
  const ledger = new Ledger(await store.load(ids), storageOf(context, store));
  const branch = new ResultBranch(context, store.branch);
  for (const { stage } of ledger.all()) {
    const candidate = stage.name === "queued" && stage.trial?.result === "green" && stage.trial.candidate;
    if (candidate) await branch.resumeFastForward(candidate.parent, candidate.commit);
  }
  const tips = [await branch.tip(), remoteTip].filter(Boolean);
  for (const state of ledger.all()) {
    const transition = await recoverStory(context, lanes, state, tips);
    if (transition) await ledger.commit(transition);
  }
  return ledger;
}

async function removeWorktreeLanes(context: Context, lanes: Lanes): Promise<void> {
  for (const worktree of worktreeLanes(context)) {
    if (basename(worktree.root).startsWith("build") && existsSync(worktree.root)) {
      const lane = await openWorktreeLane(context, lanes, worktree);
      const known = [...setupOutputsOf(worktree), ...(await copiedFiles(lane))];
      const ignored = (await readTree(lane)).ignored.filter((path) => !known.includes(path));
      const aside = await setIgnoredFilesAside(lane, basename(lane.root), ignored);
      if (aside) context.terminal.print(`The files that git ignored in an old lane are now in ${aside}`);
    }
    await removeWorktreeLane(worktree);
  }
}

/** Gives the stages of this branch's stories, with none of them running. Other branches share its lanes. */
export async function recover(context: Context, lanes: Lanes, remoteTip = ""): Promise<Ledger> {
  for (const store of StoryStore.allOf(context).filter(({ branch }) => branch !== context.branch)) {
    // A damaged file is named when its own branch is run.
    const readable: string[] = [];
    for (const id of store.ids()) if (await store.isReadable(id)) readable.push(id);
    await recoverBranch(context, lanes, store, "", readable);
  }
  const ledger = await recoverBranch(context, lanes, new StoryStore(context, context.branch), remoteTip);
  await removeWorktreeLanes(context, lanes);
  return ledger;
}
