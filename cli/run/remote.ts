// --push: several machines share one backlog, with the remote's branch as the only state. Nothing is ever forced.
import { writeFileSync } from "node:fs";
import { at, type Context } from "#core/context.ts";
import { git, isAncestor, splitNul, tryGit } from "#core/git.ts";
import { PRD } from "#core/paths.ts";
import { formatPrd, parsePrd } from "#core/prd.ts";
import { refuse } from "#core/refusal.ts";
import { nameFiles } from "#core/work.ts";
import { mergeBacklogs } from "../../helpers/prd/merge.ts";
import type { Prd } from "../../helpers/prd/types.ts";
import type { Move, ResultBranch } from "./branch.ts";
import type { Lane, Lanes, LaneUser } from "./lanes/index.ts";
import { checkOut } from "./lanes/setup.ts";
import type { Origin } from "./origin.ts";

function backlogAt(lane: Lane, commit: string): Prd {
  return parsePrd(git(lane, ["cat-file", "blob", `${commit}:${PRD}`]));
}

/** Both sides have commits of their own. prd.json is merged story by story, and all else by git. */
function mergeTips(lane: Lane, ours: string, theirs: string, name: string): string {
  checkOut(lane, ours);
  const { ok, error } = tryGit(lane, [
    "-c",
    "rerere.enabled=false",
    "merge",
    "--no-ff",
    "--no-commit",
    "--no-verify-signatures",
    theirs,
  ]);
  const conflicts = splitNul(git(lane, ["diff", "-z", "--name-only", "--diff-filter=U"]));
  const others = conflicts.filter((file) => file !== PRD);
  if (others.length || (!ok && !conflicts.length)) {
    refuse(
      `This branch and ${name} cannot be merged: ${others.length ? `they conflict in ${nameFiles(others)}` : error}.`,
      `Merge them by hand: git merge ${name}`,
    );
  }
  if (conflicts.length) {
    const fork = git(lane, ["merge-base", ours, theirs]);
    const [own, remote] = [backlogAt(lane, ours), backlogAt(lane, theirs)];
    const base = tryGit(lane, ["cat-file", "-e", `${fork}:${PRD}`]).ok ? backlogAt(lane, fork) : own;
    writeFileSync(at(lane, PRD), formatPrd(mergeBacklogs(base, remote, own)));
    git(lane, ["add", PRD]);
  }
  return git(
    lane,
    ["commit-tree", git(lane, ["write-tree"]), "-p", theirs, "-p", ours],
    `chore(ralph): merge ${name}\n`,
  );
}

/** Keeps the local branch and the remote's together. */
export class Remote {
  private origin: Origin;
  private results: ResultBranch;
  private lanes: Lanes;
  private context: Context;

  constructor(context: Context, origin: Origin, results: ResultBranch, lanes: Lanes) {
    this.context = context;
    this.origin = origin;
    this.results = results;
    this.lanes = lanes;
  }

  /** Brings the remote's commits into the local branch. */
  async pull(user: LaneUser): Promise<Move> {
    const theirs = await this.origin.fetch(user.log);
    const ours = this.results.tip();
    if (!theirs || isAncestor(this.context, theirs, ours)) return { kind: "moved" };
    const name = `${this.origin.name}/${this.results.name}`;
    const isBehind = isAncestor(this.context, ours, theirs);
    const target = isBehind
      ? theirs
      : await this.lanes.use("check", user, async (lane) => mergeTips(lane, ours, theirs, name));
    return this.results.advance(ours, target);
  }

  push(user: LaneUser, commit: string): Promise<boolean> {
    return this.origin.push(commit, user.log);
  }

  pushRefs(user: LaneUser, refs: string[]): Promise<void> {
    return this.origin.pushRefs(refs, user.log);
  }
}
