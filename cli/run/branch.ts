// The branch that holds the results. It only ever moves forward, and takes the user's checkout along if that is on it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { makeCommit, stage, stageChanges, treeWith, withScratchIndex } from "#core/commits.ts";
import type { Repo } from "#core/context.ts";
import { readText } from "#core/files.ts";
import {
  type Change,
  changedBetween,
  changesBetween,
  git,
  inGitFolder,
  openRepo,
  resolveCommit,
  tryGit,
} from "#core/git.ts";
import { PRD } from "#core/paths.ts";
import { formatPrd } from "#core/prd.ts";
import { refuse } from "#core/refusal.ts";
import { nameFiles } from "#core/work.ts";
import type { Prd } from "../../helpers/prd/types.ts";
import { commonGitFolder, registeredWorktrees } from "./lanes/worktree.ts";

/** `stale` means that the tip is no longer the one given. `held` says what of the user's is in the way. */
export type Move = { kind: "moved" } | { kind: "stale" } | { kind: "held"; by: string };

const OPERATIONS = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "index.lock": "git command",
};
const QUIET_MERGE = ["merge.autoStash=false", "merge.verifySignatures=false", "gc.auto=0", "maintenance.auto=false"];

function prdEntry(repo: Repo, prd: Prd): Change {
  return { file: PRD, mode: "100644", hash: git(repo, ["hash-object", "-w", "--stdin"], formatPrd(prd)), letter: "M" };
}

export function treeWithBacklog(repo: Repo, commit: string, prd: Prd): string {
  const scratch = withScratchIndex(repo);
  git(scratch, ["read-tree", commit]);
  stageChanges(scratch, [prdEntry(repo, prd)]);
  return git(scratch, ["write-tree"]);
}

export class ResultBranch {
  readonly name: string;
  /** Told of each move that is made here, before anything else can see it. */
  onMove?: (tip: string) => void;
  private repo: Repo;
  private ref: string;

  constructor(repo: Repo, name: string) {
    this.repo = repo;
    this.name = name;
    this.ref = `refs/heads/${name}`;
  }

  /** Empty if the branch is gone. */
  tip(): string {
    // A run asks this all the time, and a branch that has moved is mostly a file of its own.
    const loose = readText(join(commonGitFolder(this.repo), this.ref)).trim();
    return /^[0-9a-f]+$/.test(loose) ? loose : resolveCommit(this.repo, this.ref);
  }

  /** The work tree that is on the branch, if one is. */
  checkout(): Repo | undefined {
    if (this.isOn(this.repo)) return this.repo;
    const listing = git(this.repo, ["worktree", "list", "--porcelain"]).split("\n\n");
    const entry = listing.find((lines) => lines.split("\n").includes(`branch ${this.ref}`));
    const root = entry && /^worktree (.*)/.exec(entry)?.[1];
    return root && existsSync(root) ? openRepo({ root, env: this.repo.env }) : undefined;
  }

  /** An operation of the user's that a new commit on the branch would spoil. */
  operationInHand(checkout: Repo | undefined): string | undefined {
    const gitFolders = [inGitFolder(this.repo, "."), ...(checkout ? [] : registeredWorktrees(this.repo).values())];
    const rebased = gitFolders.flatMap((folder) =>
      ["merge", "apply"].map((way) => readText(`${folder}/rebase-${way}/head-name`).trim()),
    );
    if (rebased.includes(this.ref)) return "rebase";
    return checkout && Object.entries(OPERATIONS).find(([trace]) => existsSync(inGitFolder(checkout, trace)))?.[1];
  }

  advance(from: string, to: string): Move {
    if (this.tip() !== from) return { kind: "stale" };
    const checkout = this.checkout();
    const operation = this.operationInHand(checkout);
    if (operation) return { kind: "held", by: `your ${operation} to end` };
    const move = checkout ? this.fastForward(checkout, from, to) : this.moveRef(from, to);
    if (move.kind === "moved") this.onMove?.(to);
    return move;
  }

  commitBacklog(tip: string, prd: Prd, subject: string): Move {
    return this.advance(tip, makeCommit(this.repo, tip, treeWithBacklog(this.repo, tip, prd), subject));
  }

  /** Commits files of the checkout as they are on disk. False if the tip moved first. */
  commitEdits(checkout: Repo, tip: string, files: string[], subject: string): boolean {
    const commit = makeCommit(checkout, tip, treeWith(checkout, tip, files), subject);
    stage(checkout, files);
    return tryGit(checkout, ["update-ref", "-m", "plop-ralph run", this.ref, commit, tip]).ok;
  }

  /** A fast-forward that was killed halfway leaves some files as they are in `to`. Once staged, they are in no way. */
  resumeFastForward(from: string, to: string): void {
    const checkout = this.checkout();
    if (!checkout || this.tip() !== from) return;
    const files = changedBetween(checkout, from, to);
    const onDisk = treeWith(checkout, from, files);
    const [touched, unfinished] = [
      changedBetween(checkout, from, onDisk),
      new Set(changedBetween(checkout, onDisk, to)),
    ];
    const written = touched.filter((file) => !unfinished.has(file));
    if (!written.length) return;
    stage(checkout, written);
    this.advance(from, to);
  }

  private isOn(repo: Repo): boolean {
    return readText(inGitFolder(repo, "HEAD")).trim() === `ref: ${this.ref}`;
  }

  private moveRef(from: string, to: string): Move {
    const { ok, error } = tryGit(this.repo, ["update-ref", "-m", "plop-ralph run", this.ref, to, from]);
    return ok ? { kind: "moved" } : this.explain(from, error);
  }

  private fastForward(checkout: Repo, from: string, to: string): Move {
    const merge = [
      ...QUIET_MERGE.flatMap((setting) => ["-c", setting]),
      "merge",
      "--quiet",
      "--ff-only",
      "--no-overwrite-ignore",
      to,
    ];
    let result = tryGit(checkout, merge);
    const inTheWay = (): string[] => [...result.error.matchAll(/^\t(.*)$/gm)].map(([, file = ""]) => file);
    if (inTheWay().join() === PRD) {
      // An edit that is not valid yet stays on disk as it is. When it is saved again, it is merged as any stale one.
      const entryIn = (one: string, other: string): Change[] =>
        changesBetween(checkout, other, one).filter(({ file }) => file === PRD);
      stageChanges(checkout, entryIn(to, from));
      result = tryGit(checkout, merge);
      if (!result.ok) stageChanges(checkout, entryIn(from, to));
    }
    if (result.ok) return { kind: "moved" };
    const files = inTheWay().filter((file) => file !== PRD);
    return files.length
      ? { kind: "held", by: `you to commit, stash or move ${nameFiles(files)}` }
      : this.explain(from, result.error);
  }

  private explain(from: string, error: string): Move {
    if (this.tip() !== from) return { kind: "stale" };
    if (/\.lock|unmerged/.test(error)) return { kind: "held", by: `git: ${error.split("\n")[0]}` };
    refuse(`${this.name} could not be moved: ${error}`);
  }
}
