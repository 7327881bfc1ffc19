// The one way in which the package starts git. It is asynchronous, so a big checkout stalls nothing else.
import { setImmediate as nextTurn } from "node:timers/promises";
import { execa } from "execa";
import pLimit from "p-limit";
import { GIT_SETTINGS } from "../core/git-output.ts";
import { WINDOWS } from "../core/paths.ts";
import { refuse } from "../core/user-error.ts";

/** Where git runs. The environment is this process's unless one is given. */
export interface GitPlace {
  root: string;
  env?: NodeJS.ProcessEnv;
}

export interface GitResult {
  ok: boolean;
  /** Without its last line break. */
  out: string;
  bytes: Buffer;
  error: string;
}

/** Starting a process blocks for some milliseconds, so each start gets a turn of the event loop to itself. */
const oneAtATime = pLimit(1);

/** It runs no hook. */
export function tryGit(place: GitPlace, args: string[], input?: string | Buffer): Promise<GitResult> {
  return tryGitAsUser(place, [...GIT_SETTINGS, ...args], input);
}

/** With none of the user's settings overridden, for a question about those. */
export async function tryGitAsUser(
  { root, env = process.env }: GitPlace,
  args: string[],
  input?: string | Buffer,
): Promise<GitResult> {
  await oneAtATime(nextTurn);
  const result = await execa("git", args, {
    cwd: root,
    // Some of git's errors are read, so they must be in English.
    env: { ...env, LC_ALL: "C" },
    extendEnv: false,
    ...(input ? { input } : { stdin: "ignore" }),
    encoding: "buffer",
    stripFinalNewline: false,
    maxBuffer: 2 ** 30,
    reject: false,
    // In its own process group, Ctrl-C cannot stop git halfway.
    detached: !WINDOWS,
  });
  const bytes = Buffer.from(result.stdout ?? []);
  const error =
    Buffer.from(result.stderr ?? [])
      .toString()
      .trim() ||
    (result.originalMessage ?? "");
  return { ok: result.exitCode === 0, out: bytes.toString().replace(/\n$/, ""), bytes, error };
}

/** What git printed. A failure is an error for the user. */
export async function git(place: GitPlace, args: string[], input?: string | Buffer): Promise<string> {
  const { ok, out, error } = await tryGit(place, args, input);
  const command = args.find((arg) => !arg.startsWith("-") && !arg.includes("="));
  return ok ? out : refuse(`git ${command} failed: ${error}`);
}
