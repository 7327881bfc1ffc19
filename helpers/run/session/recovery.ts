// Picking up after a run that died. It needs the lock, and comes before any lane is used or removed.

import type { Context } from "../../core/context.ts";
import { ResultBranch } from "../../git/branch.ts";
import { isAncestor } from "../../git/refs.ts";
import { collect } from "../lanes/collect.ts";
import type { Lanes } from "../lanes/index.ts";
import { logContext } from "../lanes/index.ts";
import { Ledger } from "../ledger.ts";
import type { Candidate } from "../proven.ts";
import { StoryStore, storageOf } from "../store.ts";
import type { Stage, StoryState, Transition } from "../story.ts";
import { afterCrash } from "../story.ts";

async function recoverStory(
  context: Context,
  lanes: Lanes,
  state: StoryState,
  tips: string[],
): Promise<Transition | undefined> {
  const { story, stage, past, iteration } = state;
  if (stage.name === "building") {
    const assignment = { story, past, tip: stage.tip, conflicted: stage.work?.conflicted };
    const user = logContext(context, "recovery");
    const collected = await lanes.use("build", user, (lane) => collect(lane, assignment), iteration?.lane);
    if (collected.facts?.files?.length)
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

async function recoverBranch(context: Context, lanes: Lanes, store: StoryStore, remoteTip: string): Promise<Ledger> {
  const ledger = new Ledger(await store.load(), storageOf(context, store));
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

/** Gives the stages of this branch's stories, with none of them running. Other branches share its lanes. */
export async function recover(context: Context, lanes: Lanes, remoteTip = ""): Promise<Ledger> {
  for (const store of StoryStore.allOf(context))
    if (store.branch !== context.branch) await recoverBranch(context, lanes, store, "");
  return recoverBranch(context, lanes, new StoryStore(context, context.branch), remoteTip);
}
