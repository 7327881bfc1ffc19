// The connection to the remote, for --push. It needs no branch yet, so it can fetch before the run switches to one.

import { runQuietly } from "../../core/checks.ts";
import { waitUntil } from "../../core/clock.ts";
import type { Context } from "../../core/context.ts";
import { GIT_SETTINGS, splitLines } from "../../core/git-output.ts";
import { indentedText } from "../../core/text.ts";
import { refuse } from "../../core/user-error.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { git, tryGit } from "../../git/client.ts";
import { isAncestor, resolveCommit, updateRefs } from "../../git/refs.ts";
import { logContext } from "../lanes/index.ts";

/** A token for pushing over HTTPS. The run takes it out of the environment, so no agent or check inherits it. */
export const TOKEN_VARIABLE = "RALPH_PUSH_TOKEN";

const TIMEOUT_SECONDS = 300;
const NETWORK_RETRY_SECONDS = [5, 30, 120];
const NETWORK_ERROR =
  /could not resolve|failed to connect|timed out|connection (reset|refused|closed)|error: 5\d\d|early EOF/i;

export class Origin {
  readonly name: string;
  /** The remote's tip when it was last seen. Empty if it lacks the branch. */
  tip = "";
  private context: Context;
  private env: NodeJS.ProcessEnv;
  private trackingRef: string;

  private constructor(context: Context, name: string, token: string | undefined) {
    this.name = name;
    this.context = context;
    this.trackingRef = `refs/remotes/${name}/${context.branch}`;
    const header = token && `'http.extraheader=AUTHORIZATION: basic ${btoa(`x-access-token:${token}`)}'`;
    this.env = { GIT_TERMINAL_PROMPT: "0", ...(header && { GIT_CONFIG_PARAMETERS: header }) };
  }

  static async connect(context: Context, token: string | undefined): Promise<Origin> {
    const remotes = splitLines(await git(context, ["remote"]));
    const upstream = (await tryGit(context, ["config", `branch.${context.branch}.remote`])).out;
    const name =
      [upstream, "origin", remotes.length === 1 ? remotes[0] : ""].find((name) => name && remotes.includes(name)) ??
      refuse("--push needs a remote named origin, and this repo has none.", "Add one: git remote add origin URL");
    const origin = new Origin(context, name, token);
    await origin.inspect();
    await origin.fetch();
    return origin;
  }

  /** False if the remote refused because its tip has moved. */
  async push(commit: string): Promise<boolean> {
    const result = await this.run(["push", "--quiet", this.name, `${commit}:refs/heads/${this.context.branch}`]);
    if (result.exitCode === 0) {
      this.tip = commit;
      return true;
    }
    await this.fetch();
    const theirs = this.tip;
    if (!theirs || (theirs !== commit && (await isAncestor(this.context, theirs, commit)))) this.refuse(result);
    // The answer to a push that got through can be lost on its way back.
    return isAncestor(this.context, commit, theirs);
  }

  async pushRefs(refs: string[]): Promise<void> {
    if (refs.length) await this.mustSucceed(["push", "--quiet", this.name, ...refs]);
  }

  /** Refuses the remote's default branch, and forgets a branch that the remote no longer has. */
  private async inspect(): Promise<void> {
    const { branch, root, env } = this.context;
    const query = ["ls-remote", "--symref", this.name, "HEAD", `refs/heads/${branch}`];
    await this.mustSucceed(query);
    const answer = await git({ root, env: { ...env, ...this.env } }, query);
    if (!splitLines(answer).some((line) => /^\w+\t(.*)/.exec(line)?.[1] === `refs/heads/${branch}`))
      await updateRefs(this.context, [[this.trackingRef]]);
    const head = /^ref: refs\/heads\/(\S+)/.exec(answer)?.[1];
    if (head ? head !== branch : !["main", "master"].includes(branch)) return;
    refuse(
      `${branch} is the default branch of ${this.name}, and --push never pushes that.`,
      "Name another as branchName in prd.json.",
    );
  }

  private async fetch(): Promise<void> {
    // Unlike a plain name, a pattern that matches nothing is no error.
    const refspecs = [
      `+refs/heads/${this.context.branch}*:${this.trackingRef}*`,
      "refs/ralph/parked/*:refs/ralph/parked/*",
    ];
    await this.mustSucceed(["fetch", "--quiet", "--no-tags", this.name, ...refspecs]);
    this.tip = await resolveCommit(this.context, this.trackingRef);
  }

  /** Unlike a local command, one that uses the network needs a time limit and must end at a signal. */
  private async run(args: string[]): Promise<CheckResult> {
    const launch = { file: "git", args: [...GIT_SETTINGS, ...args], env: this.env };
    const context = { ...this.context, onChild() {} };
    for (let tries = 0; ; tries++) {
      const result = await runQuietly(
        context,
        `git ${args[0]}`,
        launch,
        TIMEOUT_SECONDS,
        logContext(context, "push").log,
      );
      const pause = result.timedOut || NETWORK_ERROR.test(result.tail ?? "") ? NETWORK_RETRY_SECONDS[tries] : undefined;
      if (!pause || (await waitUntil(pause, () => context.interruption.aborted))) return result;
    }
  }

  private async mustSucceed(args: string[]): Promise<void> {
    const result = await this.run(args);
    if (result.exitCode !== 0) this.refuse(result);
  }

  private refuse({ command, tail }: CheckResult): never {
    refuse(
      `${command} failed with ${this.name}:\n${indentedText(tail || "It gave no answer.")}`,
      "Fix that, then run this again. What was proven is kept.",
    );
  }
}
