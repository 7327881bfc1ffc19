// The connection to the remote, for --push. It needs no branch yet, so it can fetch before the run switches to one.
import { runQuietly } from "#core/checks.ts";
import { waitUntil } from "#core/clock.ts";
import type { Context } from "#core/context.ts";
import { git, isAncestor, resolveCommit, splitLines, tryGit } from "#core/git.ts";
import { refuse } from "#core/refusal.ts";
import { indentedText } from "#core/text.ts";
import type { CheckResult } from "#core/verdict.ts";

/** A token for pushing over HTTPS. The run takes it out of the environment, so no agent or check inherits it. */
export const TOKEN_VARIABLE = "RALPH_PUSH_TOKEN";
const TIMEOUT_SECONDS = 300;
const NETWORK_RETRY_SECONDS = [5, 30, 120];
const NETWORK_ERROR =
  /could not resolve|failed to connect|timed out|connection (reset|refused|closed)|error: 5\d\d|early EOF/i;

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
