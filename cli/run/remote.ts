// --push: several machines share one backlog, with the remote's branch as the only state. Nothing is ever forced.
import { writeFileSync } from "node:fs";
import { runQuietly } from "#core/checks.ts";
import { waitUntil } from "#core/clock.ts";
import { at, type Context } from "#core/context.ts";
import { git, isAncestor, resolveCommit, splitLines, splitNul, tryGit } from "#core/git.ts";
import { PRD } from "#core/paths.ts";
import { formatPrd, parsePrd } from "#core/prd.ts";
import { refuse } from "#core/refusal.ts";
import { indentedText } from "#core/text.ts";
import type { CheckResult } from "#core/verdict.ts";
import { nameFiles } from "#core/work.ts";
import { mergeBacklogs } from "../../helpers/prd/merge.ts";
import type { Prd } from "../../helpers/prd/types.ts";
import type { Move, ResultBranch } from "./branch.ts";
import type { Lane, Lanes, LaneUser } from "./lanes/index.ts";
import { checkOut } from "./lanes/setup.ts";

/** A token for pushing over HTTPS. The run takes it out of the environment, so no agent or check inherits it. */
export const TOKEN_VARIABLE = "RALPH_PUSH_TOKEN";
const TIMEOUT_SECONDS = 300;
const NETWORK_RETRY_SECONDS = [5, 30, 120];
const NETWORK_ERROR =
  /could not resolve|failed to connect|timed out|connection (reset|refused|closed)|error: 5\d\d|early EOF/i;

/** The connection to the remote. It needs no branch yet, so it can fetch before the run switches to one. */
export class Origin {
  readonly name: string;
  private context: Context;
  private env: NodeJS.ProcessEnv;
  private trackingRef: string;

  constructor(context: Context, token: string | undefined) {
    const remotes = splitLines(git(context, ["remote"]));
    const upstream = tryGit(context, ["config", `branch.${context.branch}.remote`]).out;
    const name = [upstream, "origin", remotes.length === 1 ? remotes[0] : ""].find(
      (name) => name && remotes.includes(name),
    );
    this.name =
      name ??
      refuse("--push needs a remote named origin, and this repo has none.", "Add one: git remote add origin URL");
    this.context = context;
    this.trackingRef = `refs/remotes/${this.name}/${context.branch}`;
    const header = token && `'http.extraheader=AUTHORIZATION: basic ${btoa(`x-access-token:${token}`)}'`;
    this.env = { GIT_TERMINAL_PROMPT: "0", ...(header && { GIT_CONFIG_PARAMETERS: header }) };
  }

  /** Refuses the remote's default branch, and forgets a branch that the remote no longer has. */
  async inspect(log: string): Promise<void> {
    const { branch, root, env } = this.context;
    const query = ["ls-remote", "--symref", this.name, "HEAD", `refs/heads/${branch}`];
    await this.mustSucceed(query, log);
    const answer = git({ root, env: { ...env, ...this.env } }, query);
    if (!splitLines(answer).some((line) => /^\w+\t(.*)/.exec(line)?.[1] === `refs/heads/${branch}`))
      git(this.context, ["update-ref", "-d", this.trackingRef]);
    const head = /^ref: refs\/heads\/(\S+)/.exec(answer)?.[1];
    if (head ? head !== branch : !["main", "master"].includes(branch)) return;
    refuse(
      `${branch} is the default branch of ${this.name}, and --push never pushes that.`,
      "Name another as branchName in prd.json.",
    );
  }

  /** The remote's tip, or nothing if it lacks the branch. */
  async fetch(log: string): Promise<string> {
    // Unlike a plain name, a pattern that matches nothing is no error.
    const refspecs = [
      `+refs/heads/${this.context.branch}*:${this.trackingRef}*`,
      "refs/ralph/parked/*:refs/ralph/parked/*",
    ];
    await this.mustSucceed(["fetch", "--quiet", "--no-tags", this.name, ...refspecs], log);
    return resolveCommit(this.context, this.trackingRef);
  }

  /** False if the remote refused because its tip has moved. */
  async push(commit: string, log: string): Promise<boolean> {
    const result = await this.run(["push", "--quiet", this.name, `${commit}:refs/heads/${this.context.branch}`], log);
    if (result.exitCode === 0) return true;
    const theirs = await this.fetch(log);
    if (!theirs || (theirs !== commit && isAncestor(this.context, theirs, commit))) this.refuse(result);
    // The answer to a push that got through can be lost on its way back.
    return isAncestor(this.context, commit, theirs);
  }

  async pushRefs(refs: string[], log: string): Promise<void> {
    if (refs.length) await this.mustSucceed(["push", "--quiet", this.name, ...refs], log);
  }

  /** The user's hooks are off, since they would test the checkout and not the commit. */
  private async run(args: string[], log: string): Promise<CheckResult> {
    const launch = { file: "git", args: ["-c", "core.hooksPath=/dev/null", ...args], env: this.env };
    const { interruption } = this.context;
    for (let tries = 0; ; tries++) {
      const result = await runQuietly(
        { ...this.context, onChild: () => {} },
        `git ${args[0]}`,
        launch,
        TIMEOUT_SECONDS,
        log,
      );
      const pause = result.timedOut || NETWORK_ERROR.test(result.tail ?? "") ? NETWORK_RETRY_SECONDS[tries] : undefined;
      if (!pause || (await waitUntil(pause, () => interruption.aborted))) return result;
    }
  }

  private async mustSucceed(args: string[], log: string): Promise<void> {
    const result = await this.run(args, log);
    if (result.exitCode !== 0) this.refuse(result);
  }

  private refuse({ command, tail }: CheckResult): never {
    refuse(
      `${command} failed with ${this.name}:\n${indentedText(tail || "It gave no answer.")}`,
      "Mend that, then run this again. What was proven is kept.",
    );
  }
}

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
