// Starting git for the network: with the push token, a time limit, and patience.

import { appendFileSync } from "node:fs";
import { runChild } from "../../core/child.ts";
import { waitUntil } from "../../core/clock.ts";
import type { Context } from "../../core/context.ts";
import { backoffSeconds } from "../../core/decide.ts";
import { GIT_SETTINGS } from "../../core/git-output.ts";
import { Tail } from "../../core/output.ts";
import { duration, indentedText, secondsSince } from "../../core/text.ts";
import type { Settings } from "../../core/types.ts";
import { refuse } from "../../core/user-error.ts";
import { logContext } from "../lanes/index.ts";

/** A token for pushing over HTTPS. The run takes it out of the environment, so no agent, check or hook inherits it. */
export const TOKEN_VARIABLE = "RALPH_PUSH_TOKEN";

const TIMEOUT_SECONDS = 900;
const PASSING_FAULT = new RegExp(
  [
    "could not resolve|failed to connect|couldn't connect|timed out|connection (reset|refused|closed)|unreachable",
    "(error:|HTTP) (429|5\\d\\d)|internal server error|bad gateway|unavailable|try again|early EOF|hung up unexpectedly",
  ].join("|"),
  "i",
);

export interface Patience {
  settings(): Settings;
  mayWait(): boolean;
}

export interface Reply {
  ok: boolean;
  out: string;
  /** The end of what git and the remote said. */
  words: string;
}

/** Only the remote's own host gets the token. */
export function tokenSetting(url: string, token: string): string | undefined {
  const host = /^(https?:\/\/)(?:[^/]*@)?([^/']+)/.exec(url)?.slice(1).join("");
  return host && `'http.${host}/.extraheader=AUTHORIZATION: basic ${btoa(`x-access-token:${token}`)}'`;
}

export class Connection {
  readonly name: string;
  private context: Context;
  private patience: Patience;
  private env: NodeJS.ProcessEnv;

  constructor(context: Context, name: string, patience: Patience, setting: string | undefined) {
    this.context = { ...context, onChild() {} };
    this.name = name;
    this.patience = patience;
    const settings = [context.env.GIT_CONFIG_PARAMETERS, setting].filter(Boolean).join(" ");
    this.env = { GIT_TERMINAL_PROMPT: "0", LC_ALL: "C", ...(settings && { GIT_CONFIG_PARAMETERS: settings }) };
  }

  async once(args: string[]): Promise<Reply> {
    const { log } = logContext(this.context, "push");
    appendFileSync(log, `\n$ git ${args[0]}\n`);
    const [out, tail] = [[] as Buffer[], new Tail()];
    const { exitCode, timedOut } = await runChild(this.context, {
      ...{ file: "git", args: [...GIT_SETTINGS, ...args], env: this.env, timeoutSeconds: TIMEOUT_SECONDS, log },
      onOutput: (chunk, stream) => void (stream ? tail.add(chunk) : out.push(chunk)),
    });
    return {
      ok: exitCode === 0,
      out: Buffer.concat(out).toString(),
      words: timedOut ? "It timed out." : tail.lines(20),
    };
  }

  /** A passing fault is waited out, and refused once that takes too long. Any other failure is given back. */
  async patiently(args: string[]): Promise<Reply> {
    const began = Date.now();
    for (let waits = 0; ; waits++) {
      const reply = await this.once(args);
      if (reply.ok || !PASSING_FAULT.test(reply.words)) return reply;
      if (!(await this.pause(waits, began, `${this.name} does not answer`))) this.refuse(args, reply);
    }
  }

  async mustSucceed(args: string[]): Promise<string> {
    const reply = await this.patiently(args);
    return reply.ok ? reply.out : this.refuse(args, reply);
  }

  /** Waits with backoff. False if the run may not wait any longer. */
  async pause(waits: number, began: number, cause: string): Promise<boolean> {
    const { retrySeconds, maxWaitSeconds } = this.patience.settings();
    const seconds = Math.min(backoffSeconds(retrySeconds, waits), maxWaitSeconds - secondsSince(began));
    if (seconds <= 0 || !this.patience.mayWait()) return false;
    this.context.terminal.print(`${cause}. The run tries again in ${duration(seconds)}.`, "yellow");
    return !(await waitUntil(seconds, () => !this.patience.mayWait()));
  }

  refuse([command]: string[], { words }: Pick<Reply, "words">): never {
    refuse(
      `git ${command} failed with ${this.name}:\n${indentedText(words || "It gave no answer.")}`,
      "Fix that, then run this again. What was proven is kept.",
    );
  }
}
