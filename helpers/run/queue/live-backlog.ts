// The branch and its backlog, followed while the user edits, commits and switches branch.

import { isDeepStrictEqual } from "node:util";
import { isSettled } from "../../backlog/edits.ts";
import { mergeBacklogs } from "../../backlog/merge.ts";
import { NOTES, reopenings, withNotes } from "../../backlog/notes.ts";
import { parsePrd } from "../../backlog/read.ts";
import type { Prd, Story } from "../../backlog/types.ts";
import type { Context, Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { makeRunsFolder, replaceFile } from "../../core/files.ts";
import { only, PRD } from "../../core/paths.ts";
import { findStory, formatPrd, withStory } from "../../core/prd.ts";
import { refuse, UserError } from "../../core/user-error.ts";
import type { Move, ResultBranch } from "../../git/branch.ts";
import { backlogCommit } from "../../git/branch.ts";
import { git } from "../../git/client.ts";
import { readBlob } from "../../git/objects.ts";
import { ownCommit } from "../../git/own-commits.ts";
import { changedBetween, isAncestor } from "../../git/refs.ts";
import { outdatedPasses } from "../../proof/outdated-passes.ts";
import { listOf } from "../../text/wording.ts";
import type { Controls } from "../controls.ts";
import { controlsAt, controlsOnDisk } from "../controls.ts";
import type { Branch, BranchSnapshot, News } from "../ports.ts";
import type { Candidate } from "../proven.ts";
import { treeOfWork } from "../work-commits.ts";
import { EditsOnDisk } from "./edits-on-disk.ts";

type IsRunning = (id: string) => boolean;

export class LiveBacklog implements Branch {
  snapshot: BranchSnapshot;
  private context: Context;
  readonly branch: ResultBranch;
  private validate: (controls: Controls) => void;
  /** For each story that this run has seen pass or be blocked: the oldest commit with the statuses from just before. */
  private settledAfter = new Map<string, string>();
  private lastSettled: string;
  private edits = new EditsOnDisk();
  /** No commit of the user's has come since the passed stories were compared with what was proven. */
  private arePassesCurrent = false;

  /** `validate` refuses controls with which the run could not go on. */
  constructor(
    context: Context,
    branch: ResultBranch,
    snapshot: BranchSnapshot,
    validate: (controls: Controls) => void,
  ) {
    this.context = context;
    this.branch = branch;
    this.snapshot = snapshot;
    this.validate = validate;
    this.lastSettled = snapshot.tip;
  }

  async follow(isRunning: IsRunning): Promise<News> {
    const news = await this.followUser(isRunning);
    await this.reopenOutdatedPasses();
    return news;
  }

  /** If the branch cannot move now, this is tried again at the next look. */
  private async reopenOutdatedPasses(): Promise<void> {
    const { tip, isTipInvalid } = this.snapshot;
    if (this.arePassesCurrent || isTipInvalid) return;
    const outdated = await outdatedPasses(this.context, tip, this.prd.userStories);
    this.arePassesCurrent = !outdated.length;
    if (!outdated.length) return;
    const reopened = outdated.map((story): Story => ({ ...withNotes(story, NOTES.changedAfterPass), status: "todo" }));
    const ids = listOf(outdated.map(({ id }) => id));
    const move = await this.commitBacklog(`open ${ids} again`, reopened.reduce(withStory, this.prd));
    if (move.kind === "moved") this.context.terminal.print(`Opened ${ids} again: the criteria changed after the pass.`);
  }

  private async followUser(isRunning: IsRunning): Promise<News> {
    const committed = await this.followCommits(isRunning);
    const checkout = await this.branch.checkout();
    if (!checkout || this.branch.openOperation(checkout)) return committed;

    const edited = await this.edits.find(checkout, this.snapshot.tip);
    if (!edited.length) return committed;
    await this.unlessInvalid("your edit", () => this.commitEdits(checkout, edited, isRunning));
    const { passedByEdit = [], ...edits } = await this.followCommits(isRunning);
    return {
      stray: committed.stray ?? edits.stray,
      outsideCommit: edits.outsideCommit ?? committed.outsideCommit,
      passedByEdit: [...(committed.passedByEdit ?? []), ...passedByEdit],
    };
  }

  land({ parent, commit }: Candidate): Promise<Move> {
    return this.advance(parent, commit);
  }

  async commitBacklog(subject: string, prd: Prd): Promise<Move> {
    const { tip } = this.snapshot;
    return this.advance(tip, await backlogCommit(this.context, tip, prd, subject));
  }

  async publish(): Promise<void> {}

  /** Our own commits skip the search for stray commits and unproven passes. */
  async advance(from: string, to: string): Promise<Move> {
    const move = await this.branch.advance(from, to);
    if (move.kind === "moved") await this.load(to);
    return move;
  }

  private get prd(): Prd {
    return this.snapshot.controls.prd;
  }

  private async followCommits(isRunning: IsRunning): Promise<News> {
    const { tip: before, controls: old } = this.snapshot;
    const tip = await this.branch.tip();
    const { name } = this.branch;
    if (tip === before) return {};
    this.arePassesCurrent = false;
    if (!tip) refuse(`The branch ${name} was deleted.`, `Bring it back with: git branch ${name} ${before}`);

    const log = await git(this.context, ["log", "--no-show-signature", "--format=%H %cn", `${before}..${tip}`, "--"]);
    const byAgents = [...log.matchAll(/^(\w+) .*\(ralph (US-\d+)\)$/gm)].map(([, commit = "", id = ""]) => ({
      commit,
      id,
    }));
    const stray = byAgents.find(({ id }) => isRunning(id));
    if (stray) await this.takeBackControlFiles(before, tip);
    else await this.unlessInvalid(`the commit ${tip.slice(0, 7)}`, () => this.fixStaleCommit(before, tip));
    await this.load(await this.branch.tip());

    const isNewlyPassed = ({ id, status }: Story): boolean =>
      status === "passed" && (findStory(old.prd, id)?.status ?? "passed") !== "passed";
    const passedByEdit = this.prd.userStories.filter(isNewlyPassed).map(({ id }) => id);
    for (const id of passedByEdit)
      this.context.terminal.warn(`${id} was set to passed by an edit of prd.json, so nothing has proven it.`);
    const hasNewWork = only("work", await changedBetween(this.context, before, tip)).length > 0;
    const hasNewChecks = !isDeepStrictEqual(old.checks, this.snapshot.controls.checks);
    return { stray, passedByEdit, outsideCommit: hasNewWork || hasNewChecks ? tip : undefined };
  }

  /** A commit that changes work too, such as a revert, opens its stories on purpose. */
  private async fixStaleCommit(before: string, tip: string): Promise<void> {
    const changed = await changedBetween(this.context, before, tip);
    if (!changed.includes(PRD) || only("work", changed).length || !(await isAncestor(this.context, before, tip)))
      return;
    const { prd } = await controlsAt(this.context, tip);
    const fixed = await this.withoutStaleness(prd);
    if (fixed === prd) return;
    await this.branch.advance(tip, await backlogCommit(this.context, tip, fixed, "keep the stories that have ended"));
  }

  private async takeBackControlFiles(good: string, tip: string): Promise<void> {
    const tree = await treeOfWork(this.context, good, tip);
    await this.branch.advance(tip, await ownCommit(this.context, [tip], tree, "take back an unproven claim"));
  }

  private async load(tip: string): Promise<void> {
    let { controls } = this.snapshot;
    const isValid = await this.unlessInvalid(`the commit ${tip.slice(0, 7)}`, async () => {
      const loaded = await controlsAt(this.context, tip);
      this.validate(loaded);
      controls = loaded;
    });
    // The statuses must follow the branch whatever else is invalid, or a story that has landed would be built again.
    if (!isValid) controls = await this.withBacklogOf(tip, controls);
    const wasOpen = new Set(this.prd.userStories.filter((story) => !isSettled(story)).map(({ id }) => id));
    const settled = controls.prd.userStories.filter((story) => isSettled(story) && wasOpen.has(story.id));
    for (const { id } of settled) this.settledAfter.set(id, this.lastSettled);
    if (settled.length) this.lastSettled = tip;
    this.snapshot = { tip, controls, isTipInvalid: !isValid };
  }

  private async withBacklogOf(tip: string, controls: Controls): Promise<Controls> {
    try {
      const updated = {
        ...controls,
        prd: parsePrd((await readBlob(this.context, `${tip}:${PRD}`)) ?? Buffer.alloc(0)),
      };
      this.validate(updated);
      return updated;
    } catch (error) {
      if (error instanceof UserError) return controls;
      throw error;
    }
  }

  private async commitEdits(checkout: Repo, files: string[], isRunning: IsRunning): Promise<void> {
    const controls = controlsOnDisk({ root: checkout.root, terminal: this.context.terminal });
    const prd = this.withoutUnprovenPasses(await this.withoutStaleness(controls.prd), isRunning);
    this.validate({ ...controls, prd: parsePrd(Buffer.from(formatPrd(prd))) });
    if (prd !== controls.prd)
      replaceFile(at(checkout, PRD), formatPrd(prd), { scratchFolder: makeRunsFolder(checkout.root) });
    if (await this.branch.commitEdits(checkout, this.snapshot.tip, files))
      this.context.terminal.print(`Committed your change to ${files.join(", ")}. It holds from the next attempt.`);
  }

  /** An editor that was opened before a story ended saves it as open again. Only the user's own changes are taken. */
  private async withoutStaleness(edited: Prd): Promise<Prd> {
    const stale = [...this.settledAfter].find(([id]) => {
      const [now, saved] = [findStory(this.prd, id), findStory(edited, id)];
      if (!now || !saved || !isSettled(now) || isSettled(saved)) return false;
      if (now.status === "passed") return reopenings(saved) <= reopenings(now);
      // Whoever reopens a blocked story on purpose has seen its notes.
      return !(saved.notes ?? "").includes(now.notes ?? "");
    });
    if (!stale) return edited;
    const [id, commit] = stale;
    this.context.terminal.print(
      `prd.json was saved from before ${id} ended. Your changes are kept, and it is not opened again.`,
    );
    return mergeBacklogs((await controlsAt(this.context, commit)).prd, this.prd, edited);
  }

  /** The agent may have found its way to the checkout, and marked its story there. */
  private withoutUnprovenPasses(edited: Prd, isRunning: IsRunning): Prd {
    const isUnproven = ({ id, status }: Story): boolean =>
      status === "passed" && isRunning(id) && findStory(this.prd, id)?.status !== "passed";
    const claimed = edited.userStories.find(isUnproven);
    if (!claimed) return edited;
    this.context.terminal.warn(
      `${claimed.id} was marked passed in your checkout while it is running. Only its proof can pass it.`,
    );
    const userStories = edited.userStories.map(
      (story): Story => (isUnproven(story) ? { ...story, status: "todo" } : story),
    );
    return { ...edited, userStories };
  }

  /** Tells whether `act` went through. */
  private async unlessInvalid(what: string, act: () => Promise<void>): Promise<boolean> {
    try {
      await act();
      return true;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.context.terminal.warn(`The run cannot use ${what}, and keeps the last good version. ${error.message}`);
      return false;
    }
  }
}
