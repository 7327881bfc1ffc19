// The branch that holds the results. It only ever moves forward, and takes the user's checkout along if that is on it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Prd } from "../backlog/types.ts";
import type { Repo } from "../core/context.ts";
import { at } from "../core/context.ts";
import { modifiedAt, readText } from "../core/files.ts";
import { commonGitFolder, inGitFolder } from "../core/git-output.ts";
import { only, PRD } from "../core/paths.ts";
import { formatPrd } from "../core/prd.ts";
import { refuse } from "../core/user-error.ts";
import { nameFiles } from "../core/work.ts";
import { openRepo, otherWorktrees, readTree } from "./checkout.ts";
import type { GitResult } from "./client.ts";
import { git, tryGit } from "./client.ts";
import type { Committer } from "./own-commits.ts";
import { ownCommit } from "./own-commits.ts";
import { changedBetween, resolveCommit } from "./refs.ts";
import { stageFiles, treeWithFiles, treeWithText } from "./trees.ts";

/** `stale` means that the tip is no longer the one given. `held` says what of the user's is in the way. */
export type Move = { kind: "moved" } | { kind: "stale" } | { kind: "held"; by: string; obstacle?: Obstacle };

/** Files of the user's that are in the way of one commit, and not of every other. */
export interface Obstacle {
  /** Whether any of them is out of the way now. */
  hasChanged(): Promise<boolean>;
}

const OPERATIONS = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "index.lock": "git command",
};

const QUIET_MERGE = ["merge.autoStash=false", "merge.verifySignatures=false", "gc.auto=0", "maintenance.auto=false"];

/** A commit on top of `tip` that changes only prd.json. */
export async function backlogCommit(repo: Committer, tip: string, prd: Prd, subject: string): Promise<string> {
  return ownCommit(repo, [tip], await treeWithText(repo, tip, PRD, formatPrd(prd)), subject);
}

/** Those of these files that have uncommitted changes, or that git does not track. */
async function dirtyAmong(checkout: Repo, files: string[]): Promise<string[]> {
  const { work, control, ignored } = await readTree(checkout);
  const isIgnored = (file: string): boolean => ignored.some((path) => `${file}/`.startsWith(path.replace(/\/?$/, "/")));
  const dirty = new Set([...work, ...control]);
  return files.filter((file) => dirty.has(file) || (isIgnored(file) && existsSync(at(checkout, file))));
}

export class ResultBranch {
  readonly name: string;
  private repo: Committer;
  private ref: string;

  constructor(repo: Committer, name: string) {
    this.repo = repo;
    this.name = name;
    this.ref = `refs/heads/${name}`;
  }

  /** Empty if the branch is gone. */
  async tip(): Promise<string> {
    // A run asks this all the time, and a branch that has moved is mostly a file of its own.
    const loose = readText(join(commonGitFolder(this.repo), this.ref)).trim();
    return /^[0-9a-f]+$/.test(loose) ? loose : resolveCommit(this.repo, this.ref);
  }

  /** The work tree that is on the branch, if one is. */
  async checkout(): Promise<Repo | undefined> {
    if (readText(inGitFolder(this.repo, "HEAD")).trim() === `ref: ${this.ref}`) return this.repo;
    const listing = (await git(this.repo, ["worktree", "list", "--porcelain"])).split("\n\n");
    const entry = listing.find((lines) => lines.split("\n").includes(`branch ${this.ref}`));
    const root = entry && /^worktree (.*)/.exec(entry)?.[1];
    return root && existsSync(root) ? openRepo(root, this.repo.env) : undefined;
  }

  /** An operation of the user's that a new commit on the branch would spoil. */
  openOperation(checkout: Repo | undefined): string | undefined {
    const rebased = [this.repo, ...(checkout ? [] : otherWorktrees(this.repo))].flatMap((worktree) =>
      ["merge", "apply"].map((way) => readText(inGitFolder(worktree, `rebase-${way}/head-name`)).trim()),
    );
    if (rebased.includes(this.ref)) return "rebase";
    return checkout && Object.entries(OPERATIONS).find(([trace]) => existsSync(inGitFolder(checkout, trace)))?.[1];
  }

  async advance(from: string, to: string): Promise<Move> {
    if ((await this.tip()) !== from) return { kind: "stale" };
    const checkout = await this.checkout();
    const operation = this.openOperation(checkout);
    if (operation) return { kind: "held", by: `your ${operation} to end` };
    return checkout ? this.fastForward(checkout, from, to) : this.moveRef(from, to);
  }

  /** What `advance` would be held by, as far as that can be told without trying. */
  async foreseeHold(from: string, to: string): Promise<Move | undefined> {
    const checkout = await this.checkout();
    const files = checkout ? await dirtyAmong(checkout, only("work", await changedBetween(checkout, from, to))) : [];
    return checkout && files.length ? this.heldByFiles(checkout, files) : undefined;
  }

  /** Commits the loop's files as they are in the checkout. False if that changed nothing, or the tip moved first. */
  async commitEdits(checkout: Repo, tip: string, files: string[]): Promise<boolean> {
    const tree = await treeWithFiles(checkout, tip, files);
    const commit = await ownCommit(this.repo, [tip], tree, "update the backlog and the loop's files");
    await stageFiles(checkout, files);
    return commit !== tip && (await this.swap(tip, commit)).ok;
  }

  /** A fast-forward that was killed halfway leaves some files as they are in `to`. Once staged, they are in no way. */
  async resumeFastForward(from: string, to: string): Promise<void> {
    const checkout = await this.checkout();
    if (!checkout || (await this.tip()) !== from) return;
    const onDisk = await treeWithFiles(checkout, from, await changedBetween(checkout, from, to));
    const unfinished = new Set(await changedBetween(checkout, onDisk, to));
    const written = (await changedBetween(checkout, from, onDisk)).filter((file) => !unfinished.has(file));
    if (!written.length) return;
    await stageFiles(checkout, written);
    await this.advance(from, to);
  }

  private swap(from: string, to: string): Promise<GitResult> {
    return tryGit(this.repo, ["update-ref", "-m", "plop-ralph run", this.ref, to, from]);
  }

  private async moveRef(from: string, to: string): Promise<Move> {
    const { ok, error } = await this.swap(from, to);
    return ok ? { kind: "moved" } : this.explain(from, error);
  }

  private async fastForward(checkout: Repo, from: string, to: string): Promise<Move> {
    const settings = QUIET_MERGE.flatMap((setting) => ["-c", setting]);
    const merge = [...settings, "merge", "--quiet", "--ff-only", "--no-overwrite-ignore", to];
    let result = await tryGit(checkout, merge);
    const inTheWay = (): string[] => [...result.error.matchAll(/^\t(.*)$/gm)].map(([, file = ""]) => file);
    if (inTheWay().join() === PRD) {
      // An edit that is not valid yet stays on disk as it is. When it is saved again, it is merged as any stale one.
      const stageBacklogOf = (commit: string): Promise<string> =>
        git(checkout, ["reset", "--quiet", commit, "--", PRD]);
      await stageBacklogOf(to);
      result = await tryGit(checkout, merge);
      if (!result.ok) await stageBacklogOf(from);
    }
    if (result.ok) return { kind: "moved" };
    const files = inTheWay().filter((file) => file !== PRD);
    return files.length ? this.heldByFiles(checkout, files) : this.explain(from, result.error);
  }

  private async heldByFiles(checkout: Repo, files: string[]): Promise<Move> {
    const stamps = (): string => files.map((file) => modifiedAt(at(checkout, file))).join();
    const [before, dirty] = [stamps(), await dirtyAmong(checkout, files)];
    // Git also refuses over an edit that it was told to overlook. Only the file itself shows when that is gone.
    const hasChanged = async (): Promise<boolean> =>
      (await this.checkout())?.root !== checkout.root ||
      (dirty.length ? (await dirtyAmong(checkout, files)).length < dirty.length : stamps() !== before);
    return { kind: "held", by: `you to commit, stash or move ${nameFiles(files)}`, obstacle: { hasChanged } };
  }

  private async explain(from: string, error: string): Promise<Move> {
    if ((await this.tip()) !== from) return { kind: "stale" };
    if (/\.lock|unmerged/.test(error)) return { kind: "held", by: `git: ${error.split("\n")[0]}` };
    refuse(`${this.name} could not be moved: ${error}`);
  }
}
