// The backlog and the loop's files, followed while the user edits, commits and switches branch.
import { Backlog } from "#core/backlog.ts";
import { makeCommit, stageChanges, withScratchIndex } from "#core/commits.ts";
import type { Context, Repo } from "#core/context.ts";
import { changedBetween, changesBetween, git, isAncestor, splitLines, splitNul } from "#core/git.ts";
import { kindOf, only, PRD } from "#core/paths.ts";
import { findStory, parsePrd } from "#core/prd.ts";
import { Refusal, refuse } from "#core/refusal.ts";
import { mergeBacklogs } from "../../helpers/prd/merge.ts";
import type { Prd, Story } from "../../helpers/prd/types.ts";
import type { ResultBranch } from "./branch.ts";
import { type Controls, controlsAt, controlsOnDisk } from "./controls.ts";

export interface Watcher {
  /** Throws a Refusal if the run could not go on with these. */
  validate(controls: Controls): void;
  isInHand(id: string): boolean;
  /** An agent has left its lane, and committed straight to the branch. */
  onStray(id: string, commit: string): void;
}

const EDITORS_FILE = /~$|\/\.?#|\.tmp$|\/4913$/;

export class LiveBacklog {
  tip: string;
  /** The last that were valid. */
  controls: Controls;
  /** The tip's own files are not valid, so a lane must be given the last that were. */
  isTipInvalid = false;
  /** The stories that an edit or a commit, and no proof, has passed during this run. */
  passedByEdit: string[] = [];
  private context: Context;
  private branch: ResultBranch;
  private watcher: Watcher;
  /** For each story that this run has seen pass or be blocked: the oldest commit with the statuses from just before. */
  private settledAfter = new Map<string, string>();
  private lastSettled: string;

  constructor(context: Context, branch: ResultBranch, watcher: Watcher) {
    this.context = context;
    this.branch = branch;
    this.watcher = watcher;
    this.tip = branch.tip();
    this.lastSettled = this.tip;
    this.controls = controlsAt(context, this.tip);
    // A move of the run's own needs no suspicion.
    branch.onMove = (tip) => this.load(tip);
  }

  get prd(): Prd {
    return this.controls.prd;
  }

  /** Takes in the user's commits, and commits their valid edits to the loop's files. */
  refresh(): void {
    this.follow();
    const checkout = this.branch.checkout();
    if (!checkout || this.branch.operationInHand(checkout)) return;
    const status = git(checkout, [
      "--no-optional-locks",
      "status",
      "--porcelain",
      "-z",
      "-uall",
      "--no-renames",
      "--",
      PRD,
      ".ralph",
    ]);
    const edited = only(
      "control",
      splitNul(status).map((entry) => entry.slice(3)),
    ).filter((file) => !EDITORS_FILE.test(file));
    if (edited.length) this.unlessInvalid("your edit", () => this.commitEdits(checkout, edited));
  }

  private follow(): void {
    const tip = this.branch.tip();
    if (tip === this.tip) return;
    if (!tip)
      refuse(
        `The branch ${this.branch.name} was deleted.`,
        `Bring it back with: git branch ${this.branch.name} ${this.tip}`,
      );
    const [before, old] = [this.tip, this.prd];
    const newCommits = splitLines(
      git(this.context, ["log", "--no-show-signature", "--format=%H %cn", `${before}..${tip}`, "--"]),
    );
    const strays = newCommits.map((line) => /^(\w+) .*\(ralph (US-\d+)\)$/.exec(line) ?? []);
    const [, commit = "", id] = strays.find(([, , story]) => story && this.watcher.isInHand(story)) ?? [];
    if (id) {
      this.takeBackControlFiles(before, tip);
      this.watcher.onStray(id, commit);
    } else this.unlessInvalid(`the commit ${tip.slice(0, 7)}`, () => this.mendStaleCommit(before, tip));
    this.load(this.branch.tip());
    this.noteUnprovenPasses(old);
  }

  /** A commit that changes work too, such as a revert, opens its stories on purpose. */
  private mendStaleCommit(before: string, tip: string): void {
    const changed = changedBetween(this.context, before, tip);
    if (!changed.includes(PRD) || only("work", changed).length || !isAncestor(this.context, before, tip)) return;
    const { prd } = controlsAt(this.context, tip);
    const mended = this.withoutStaleness(prd);
    if (mended !== prd) this.branch.commitBacklog(tip, mended, "keep the stories that have ended");
  }

  private noteUnprovenPasses(old: Prd): void {
    const open = new Set(old.userStories.filter(({ status }) => status !== "passed").map(({ id }) => id));
    for (const { id } of this.prd.userStories.filter(({ id, status }) => status === "passed" && open.has(id))) {
      this.passedByEdit.push(id);
      this.context.terminal.warn(`${id} was set to passed by an edit of prd.json, so nothing has proven it.`);
    }
  }

  private takeBackControlFiles(good: string, tip: string): void {
    const scratch = withScratchIndex(this.context);
    git(scratch, ["read-tree", tip]);
    stageChanges(
      scratch,
      changesBetween(this.context, tip, good).filter(({ file }) => kindOf(file) === "control"),
    );
    this.branch.advance(
      tip,
      makeCommit(this.context, tip, git(scratch, ["write-tree"]), "take back an unproven claim"),
    );
  }

  private load(tip: string): void {
    this.tip = tip;
    this.isTipInvalid = true;
    this.unlessInvalid(`the commit ${tip.slice(0, 7)}`, () => {
      const controls = controlsAt(this.context, tip);
      this.watcher.validate(controls);
      const wasOpen = new Set(this.prd.userStories.filter((story) => !isSettled(story)).map(({ id }) => id));
      const settled = controls.prd.userStories.filter((story) => isSettled(story) && wasOpen.has(story.id));
      for (const { id } of settled) this.settledAfter.set(id, this.lastSettled);
      if (settled.length) this.lastSettled = tip;
      this.controls = controls;
      this.isTipInvalid = false;
    });
  }

  private commitEdits(checkout: Repo, files: string[]): void {
    const controls = controlsOnDisk({ root: checkout.root, terminal: this.context.terminal });
    const prd = this.withoutUnprovenPasses(this.withoutStaleness(controls.prd));
    this.watcher.validate({ ...controls, prd });
    if (prd !== controls.prd) new Backlog(checkout.root).save(parsePrd(JSON.stringify(prd)));
    const before = this.tip;
    this.branch.commitEdits(checkout, before, files, "update the backlog and the loop's files");
    this.follow();
    if (this.tip !== before)
      this.context.terminal.say(`Committed your change to ${files.join(", ")}. It holds from the next attempt.`);
  }

  /** An editor that was opened before a story ended saves it as open again. Only the user's own changes are taken. */
  private withoutStaleness(edited: Prd): Prd {
    const stale = [...this.settledAfter].find(([id]) => {
      const [now, saved] = [findStory(this.prd, id), findStory(edited, id)];
      if (!now || !saved || !isSettled(now) || isSettled(saved)) return false;
      // Whoever reopens a blocked story on purpose has seen its notes.
      return now.status === "passed" || !(saved.notes ?? "").includes(now.notes ?? "");
    });
    if (!stale) return edited;
    this.context.terminal.say(
      `prd.json was saved from before ${stale[0]} ended. Your changes are kept, and it is not opened again.`,
    );
    return mergeBacklogs(controlsAt(this.context, stale[1]).prd, this.prd, edited);
  }

  /** The agent may have found its way to the checkout, and marked its story there. */
  private withoutUnprovenPasses(edited: Prd): Prd {
    const isUnproven = ({ id, status }: Story): boolean =>
      status === "passed" && this.watcher.isInHand(id) && findStory(this.prd, id)?.status !== "passed";
    const claimed = edited.userStories.find(isUnproven);
    if (!claimed) return edited;
    this.context.terminal.warn(
      `${claimed.id} was marked passed in your checkout while it is in hand. Only its proof can pass it.`,
    );
    return {
      ...edited,
      userStories: edited.userStories.map((story) => (isUnproven(story) ? { ...story, status: "todo" } : story)),
    };
  }

  private unlessInvalid(what: string, act: () => void): void {
    try {
      act();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.context.terminal.warn(`The run cannot use ${what}, and keeps the last good version. ${error.message}`);
    }
  }
}

export function isSettled({ status }: Story): boolean {
  return status === "passed" || status === "blocked";
}
