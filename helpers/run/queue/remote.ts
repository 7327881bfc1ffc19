// --push: several machines share one backlog, with the remote's branch as the only state. Nothing is ever forced.

import { writeFileSync } from "node:fs";
import { mergeBacklogs } from "../../backlog/merge.ts";
import { parsePrd } from "../../backlog/read.ts";
import type { Prd } from "../../backlog/types.ts";
import type { Context } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { PRD } from "../../core/paths.ts";
import { formatPrd } from "../../core/prd.ts";
import { refuse } from "../../core/user-error.ts";
import { nameFiles } from "../../core/work.ts";
import type { Move } from "../../git/branch.ts";
import { git, tryGit } from "../../git/client.ts";
import { readBlob } from "../../git/objects.ts";
import { isAncestor, mergeBase } from "../../git/refs.ts";
import type { Lane, Lanes } from "../lanes/index.ts";
import { logContext } from "../lanes/index.ts";
import { unmergedFiles } from "../lanes/merge.ts";
import { checkOut } from "../lanes/setup.ts";
import type { Branch, BranchSnapshot, News } from "../ports.ts";
import type { Candidate } from "../proven.ts";
import type { LiveBacklog } from "./live-backlog.ts";
import type { Origin } from "./origin.ts";

async function backlogAt(lane: Lane, commit: string): Promise<Prd | undefined> {
  const bytes = await readBlob(lane, `${commit}:${PRD}`);
  return bytes && parsePrd(bytes);
}

/** Both sides have commits of their own. prd.json is merged story by story, and all else by git. */
async function mergeTips(lane: Lane, ours: string, theirs: string, name: string): Promise<string> {
  await checkOut(lane, ours);
  const merge = ["-c", "rerere.enabled=false", "merge", "--no-ff", "--no-commit", "--no-verify-signatures", theirs];
  const { ok, error } = await tryGit(lane, merge);
  const conflicts = await unmergedFiles(lane);
  const others = conflicts.filter((file) => file !== PRD);
  const refuseMerge = (why: string): never =>
    refuse(`This branch and ${name} cannot be merged: ${why}.`, `Merge them by hand: git merge ${name}`);
  if (others.length) refuseMerge(`they conflict in ${nameFiles(others)}`);
  if (!ok && !conflicts.length) refuseMerge(error);

  if (conflicts.length) {
    const commits = [ours, theirs, await mergeBase(lane, ours, theirs)];
    const [own, remote, base] = await Promise.all(commits.map((commit) => backlogAt(lane, commit)));
    if (!own || !remote) return refuseMerge(`one of them has no ${PRD}`);
    writeFileSync(at(lane, PRD), formatPrd(mergeBacklogs(base ?? own, remote, own)));
    await git(lane, ["add", PRD]);
  }
  const tree = await git(lane, ["write-tree"]);
  return git(lane, ["commit-tree", tree, "-p", theirs, "-p", ours], `chore(ralph): merge ${name}\n`);
}

/** A story has landed once the remote has it. The local branch follows. */
export class PushedBranch implements Branch {
  private context: Context;
  private local: LiveBacklog;
  private origin: Origin;
  private lanes: Lanes;
  /** The remote's tip, until the local branch has it. */
  private ahead: string;

  constructor(context: Context, local: LiveBacklog, origin: Origin, lanes: Lanes) {
    this.context = context;
    this.local = local;
    this.origin = origin;
    this.lanes = lanes;
    this.ahead = origin.tip;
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

  /** It is not pushed while the local branch could not follow, since every other story would then have to wait. */
  async land({ parent, commit }: Candidate): Promise<Move> {
    return (
      (await this.local.branch.foreseeHold(parent, commit)) ?? { kind: (await this.push(commit)) ? "moved" : "stale" }
    );
  }

  commitBacklog(subject: string, prd: Prd): Promise<Move> {
    return this.local.commitBacklog(subject, prd);
  }

  async publish(refs: string[]): Promise<void> {
    await this.origin.pushRefs(refs);
    while ((await this.catchUp()).kind === "moved" && !(await this.push(this.snapshot.tip)));
  }

  private async push(commit: string): Promise<boolean> {
    const wasTaken = await this.origin.push(commit);
    this.ahead = this.origin.tip;
    return wasTaken;
  }

  private async catchUp(): Promise<Move> {
    const { context, ahead: theirs } = this;
    const ours = this.snapshot.tip;
    let move: Move = { kind: "moved" };
    if (theirs && !(await isAncestor(context, theirs, ours))) {
      const name = `${this.origin.name}/${context.branch}`;
      const target = (await isAncestor(context, ours, theirs))
        ? theirs
        : await this.lanes.use("check", logContext(context, "push"), (lane) => mergeTips(lane, ours, theirs, name));
      move = await this.local.advance(ours, target);
    }
    if (move.kind === "moved") this.ahead = "";
    return move;
  }
}
