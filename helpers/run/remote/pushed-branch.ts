// --push: several machines share one backlog, with the remote's branch as the only state. It only ever moves forward.

import type { Prd } from "../../backlog/types.ts";
import type { Context } from "../../core/context.ts";
import { indentedText, oneLine } from "../../core/text.ts";
import { refuse, UserError } from "../../core/user-error.ts";
import type { CheckResult } from "../../core/verdict.ts";
import type { Move } from "../../git/branch.ts";
import { backlogCommit } from "../../git/branch.ts";
import { ownCommit } from "../../git/own-commits.ts";
import { isAncestor } from "../../git/refs.ts";
import type { Failure } from "../events.ts";
import { runPrePush } from "../lanes/hooks.ts";
import type { Lanes } from "../lanes/index.ts";
import { logContext } from "../lanes/index.ts";
import type { BlockingChange, Branch, BranchSnapshot, Landing, News } from "../ports.ts";
import type { Candidate } from "../proven.ts";
import type { LiveBacklog } from "../queue/live-backlog.ts";
import { describeRefusal } from "../steps/vet.ts";
import { mergeTips } from "./merge-tips.ts";
import type { Origin, Pushed } from "./origin.ts";
import { refuseRewrittenHistory } from "./rewrites.ts";

const TRIES_OF_A_REFUSED_PUSH = 3;

/** A story has landed once the remote has it. The local branch follows. */
export class PushedBranch implements Branch {
  private context: Context;
  private local: LiveBacklog;
  private origin: Origin;
  private lanes: Lanes;
  /** The last of the remote's tips that the local branch has caught up with. */
  private followed?: string;

  constructor(context: Context, local: LiveBacklog, origin: Origin, lanes: Lanes) {
    this.context = context;
    this.local = local;
    this.origin = origin;
    this.lanes = lanes;
  }

  get snapshot(): BranchSnapshot {
    return this.local.snapshot;
  }

  async follow(isRunning: (id: string) => boolean): Promise<News> {
    const news = await this.local.follow(isRunning);
    const move = await this.catchUp();
    if (move.kind === "moved") return news;
    return { ...news, heldBy: move.kind === "held" ? move.by : "your commits to end" };
  }

  /** So that a run starts from what has landed. `follow` meets any obstacle again, and then ends the run in the usual way. */
  async tryToCatchUp(): Promise<void> {
    try {
      await this.catchUp();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  }

  async land({ parent, commit }: Candidate, toBlock: BlockingChange): Promise<Landing> {
    // It is not pushed while the local branch could not follow, since every other story would then have to wait.
    const hold = await this.local.branch.foreseeHold(parent, commit);
    if (hold) return hold;

    const objection = await this.askHook(commit);
    if (objection) {
      this.refuseIfHookObjects(await this.askHook(parent));
      return {
        kind: "refused",
        failure: { outcome: "refused", reason: describeRefusal(objection), tail: objection.tail },
      };
    }
    const pushed = await this.push(commit);
    if (typeof pushed === "string") return { kind: pushed === "taken" ? "moved" : "stale" };

    // The commit that blocks the story also shows whether the remote takes any other.
    const reason = `${this.origin.name} refused its commit: ${oneLine(pushed.words)}`;
    const failure: Failure = { outcome: "refused", reason, needsPerson: true };
    const { subject, prd } = toBlock(failure);
    const blocking = await backlogCommit(this.context, parent, prd, subject);
    this.refuseIfHookObjects(await this.askHook(blocking));
    const other = await this.origin.push(blocking, this.followed ?? "");
    if (typeof other !== "string") this.origin.connection.refuse(["push"], other);
    return other === "taken" ? { kind: "refused", failure, isRecorded: true } : { kind: "stale" };
  }

  commitBacklog(subject: string, prd: Prd): Promise<Move> {
    return this.local.commitBacklog(subject, prd);
  }

  async publish(): Promise<void> {
    while ((await this.catchUp()).kind === "moved" && this.snapshot.tip !== this.origin.tip) {
      this.refuseIfHookObjects(await this.askHook(this.snapshot.tip));
      const pushed = await this.push(this.snapshot.tip);
      if (typeof pushed !== "string") this.origin.connection.refuse(["push"], pushed);
    }
  }

  private async askHook(commit: string): Promise<CheckResult | undefined> {
    const user = logContext(this.context, "push");
    const objection = await this.lanes.use("check", user, (lane) => runPrePush(lane, commit, this.origin.target()));
    return user.interruption.aborted ? refuse("The push was interrupted.") : objection;
  }

  private refuseIfHookObjects(objection: CheckResult | undefined): void {
    if (!objection) return;
    refuse(
      `${this.context.branch} cannot be pushed, even without a new story: ${describeRefusal(objection)}.\n${indentedText(objection.tail ?? "")}`,
      "Fix that, then run this again. What was proven is kept.",
    );
  }

  private async push(commit: string): Promise<Pushed> {
    const began = Date.now();
    for (let tries = 1; ; tries++) {
      const pushed = await this.origin.push(commit, this.followed ?? "");
      // The user may have rewritten the local branch, and then the remote's tip has to be looked at again.
      if (pushed === "moved") this.followed = undefined;
      if (typeof pushed === "string" || tries === TRIES_OF_A_REFUSED_PUSH) return pushed;
      if (!(await this.origin.connection.pause(tries - 1, began, `${this.origin.name} refused a push`))) return pushed;
    }
  }

  private async catchUp(): Promise<Move> {
    const { context, origin } = this;
    const [ours, theirs] = [this.snapshot.tip, origin.tip];
    if (theirs === this.followed) return { kind: "moved" };
    await refuseRewrittenHistory(context, origin, ours, theirs);
    let move: Move = { kind: "moved" };
    if (theirs && !(await isAncestor(context, theirs, ours)))
      move = await this.local.advance(
        ours,
        (await isAncestor(context, ours, theirs)) ? theirs : await this.merge(ours, theirs),
      );
    if (move.kind === "moved") this.followed = theirs;
    return move;
  }

  private async merge(ours: string, theirs: string): Promise<string> {
    const { context } = this;
    const name = `${this.origin.name}/${context.branch}`;
    const tree = await this.lanes.use("merge", logContext(context, "push"), (lane) =>
      mergeTips(lane, ours, theirs, name),
    );
    return ownCommit(context, [theirs, ours], tree, `merge ${name}`);
  }
}
