// Under --push a machine's disk may not last, so the remote also gets the work that has not landed.
// It gets only what an agent committed, and only if that passes the rules for what lands.

import { createHash } from "node:crypto";
import { isSettled } from "../../backlog/edits.ts";
import { NOTES, refsInNotes } from "../../backlog/notes.ts";
import type { Story } from "../../backlog/types.ts";
import type { Context } from "../../core/context.ts";
import { findStory } from "../../core/prd.ts";
import { oneLine } from "../../core/text.ts";
import { describeError } from "../../core/user-error.ts";
import { backlogAtEach } from "../../git/backlog-history.ts";
import { isAncestor, resolveCommit, updateRefs } from "../../git/refs.ts";
import { passedStories } from "../../history/merged.ts";
import { runPrePush } from "../lanes/hooks.ts";
import type { Lanes } from "../lanes/index.ts";
import { logContext } from "../lanes/index.ts";
import type { Ledger } from "../ledger.ts";
import { workParkedAt } from "../parked.ts";
import type { Branch } from "../ports.ts";
import { describeRefusal, vet } from "../steps/vet.ts";
import type { StoryState, Transition } from "../story.ts";
import type { Work } from "../work.ts";
import { backupPrefix } from "../work.ts";
import { workBetween } from "../work-commits.ts";
import type { Origin } from "./origin.ts";
import { refuseRewrittenHistory } from "./rewrites.ts";

/** It changes with what the story asks, and when the user has it started over. */
function versionOf({ title, description, acceptanceCriteria, notes = "" }: Story): string {
  const asked = [title, description, acceptanceCriteria, notes.split(NOTES.startedOver).length];
  return createHash("sha256").update(JSON.stringify(asked)).digest("hex").slice(0, 8);
}

export class Backups {
  private context: Context;
  private origin: Origin;
  private lanes: Lanes;
  private branch: Branch;
  private sending: Promise<void> = Promise.resolve();
  /** The refs that have been tried, and for each story the last that the remote took. */
  private tried = new Set<string>();
  private newest = new Map<string, string>();

  constructor(context: Context, origin: Origin, lanes: Lanes, branch: Branch) {
    this.context = context;
    this.origin = origin;
    this.lanes = lanes;
    this.branch = branch;
  }

  /** Takes up the work that another machine left. It is checked and reviewed here afresh. */
  async adopt(ledger: Ledger, stories: Story[]): Promise<void> {
    const { context, origin } = this;
    if (!origin.backups.length) return;
    // A backup outlives its story's landing until that run ends, and the user's edits may keep the branch here behind.
    const theirs = (await backlogAtEach(context, [origin.trackingRef])).get(origin.trackingRef);
    const landed = passedStories(theirs ?? {}).map(({ id }) => id);
    const isOpen = (story: Story): boolean =>
      !isSettled(story) && !landed.includes(story.id) && !ledger.states.has(story.id);
    for (const story of stories.filter(isOpen)) {
      const refs = origin.backups.filter((ref) => ref.startsWith(this.prefixOf(story)));
      const ref = refs.find((name) => name.includes("-built-")) ?? refs[0];
      if (!ref) continue;
      await origin.fetchRefs([ref]);
      const commit = await resolveCommit(context, ref);
      const work = await workBetween(context, `${commit}^`, commit);
      const adopted = { kind: "adopted" as const, past: { attempts: 0 }, work, isClaimed: ref.includes("-built-") };
      await ledger.apply(story, adopted, { prd: this.branch.snapshot.controls.prd, tip: "", now: Date.now() });
      await updateRefs(context, [[ref]]);
      context.terminal.print(`${story.id} goes on from the work that another run left on ${origin.name}.`);
    }
  }

  /** Returns at once. A story that is about to land needs no backup, but one that waits for its review may. */
  noteTransition({ state, effects }: Transition): void {
    for (const effect of effects) if (effect.kind === "park") this.send(state.story, effect.work, effect.ref, false);
    if (state.stage.name === "reviewing") this.backUp(state);
  }

  /** Sends what is left, and deletes the backups that have served. */
  async finish(states: StoryState[]): Promise<void> {
    for (const state of states) this.backUp(state);
    const { prd } = this.branch.snapshot.controls;
    for (const story of prd.userStories.filter(({ status }) => status === "blocked")) {
      const ref = refsInNotes(story).at(-1);
      const work = ref && !this.origin.parked.includes(ref) && (await workParkedAt(this.context, ref));
      if (work) this.send(story, work, ref, false);
    }
    await this.sending;
    const hasServed = (ref: string): boolean => {
      const id = /\/(US-\d+)-[^/]*$/.exec(ref)?.[1] ?? "";
      return findStory(prd, id)?.status === "passed" || (this.newest.get(id) ?? ref) !== ref;
    };
    const served = [...new Set([...this.origin.backups, ...this.newest.values()])].filter(
      (ref) => ref.startsWith(backupPrefix(prd.branchName)) && hasServed(ref),
    );
    if (served.length) await this.origin.deleteRefs(served);
  }

  private prefixOf(story: Story): string {
    return `${backupPrefix(this.context.branch)}${story.id}-${versionOf(story)}-`;
  }

  private backUp({ story, stage }: StoryState): void {
    if (!stage.work || stage.name === "blocking") return;
    const how = ["ready", "preparing", "building"].includes(stage.name) ? "begun" : "built";
    this.send(story, stage.work, `${this.prefixOf(story)}${how}-${stage.work.commit.slice(0, 7)}`, "evidence" in stage);
  }

  private send({ id }: Story, work: Work, ref: string, isVetted: boolean): void {
    if (work.commit === work.base || this.tried.has(ref)) return;
    this.tried.add(ref);
    this.sending = this.sending.then(async () => {
      const obstacle = await this.push(work, ref, isVetted).catch(describeError);
      if (obstacle)
        this.context.terminal.warn(`The work of ${id} has no backup, and stays on this machine: ${oneLine(obstacle)}`);
      else this.newest.set(id, ref);
    });
  }

  /** Gives the reason, if it was not pushed. */
  private async push(work: Work, ref: string, isVetted: boolean): Promise<string | undefined> {
    const { context, origin } = this;
    const vetted = await this.lanes.use("check", logContext(context, "push"), async (lane) => {
      const accepted = isVetted ? work : await vet(lane, work, true);
      const objection = "commit" in accepted && (await runPrePush(lane, accepted.commit, origin.target(ref)));
      return objection ? { reason: describeRefusal(objection) } : accepted;
    });
    if (context.interruption.aborted) return "the run was interrupted";
    if ("reason" in vetted) return vetted.reason;

    // Its parent goes with it, and must not be history that somebody has purged.
    const reply = await origin.pushRef(vetted.commit, ref, async () => {
      const { tip } = this.branch.snapshot;
      await refuseRewrittenHistory(context, origin, tip, origin.tip);
      return isAncestor(context, work.base, tip);
    });
    if (!reply) return "it was built on history that has since been rewritten";
    return reply.ok ? undefined : `${origin.name} refused it. ${reply.words}`;
  }
}
