// Commits that go on the branch. Like the user's own, they are signed, and the commit-msg hook has seen their messages.

import { accessSync, constants, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join, resolve } from "node:path";
import { quote } from "shlex";
import type { ChildJob } from "../core/child.ts";
import { runChild } from "../core/child.ts";
import type { Context, Repo } from "../core/context.ts";
import { newRunId } from "../core/context.ts";
import { remove } from "../core/files.ts";
import type { Launch } from "../core/programs.ts";
import { StandardStreams } from "../core/terminal.ts";
import { indentedText } from "../core/text.ts";
import { refuse } from "../core/user-error.ts";
import { git, tryGitAsUser } from "./client.ts";
import type { Authorship } from "./commits.ts";
import { signsCommits } from "./commits.ts";
import { treeOf } from "./trees.ts";

export interface Committer extends Repo, Partial<Pick<Context, "terminal" | "interruption" | "newMask">> {
  /** The words that confine a hook, which may change only this folder. */
  confineHook?(writable: string): string[];
}

const TIMEOUT_SECONDS = 60;

export function isHook(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Through an alias, git starts a hook as it always does: with its own shell and PATH, also on Windows. */
export function hookLaunch(file: string, args: string[], stdinFile?: string): Launch {
  const line = [file, ...args].map(quote).join(" ") + (stdinFile ? ` <${quote(stdinFile)}` : "");
  return { file: "git", args: ["-c", `alias.run-hook=!${line}`, "run-hook"] };
}

/** A hook or a signing program may ask a question, so it gets no terminal, and a time limit. */
async function runUnattended(
  place: Committer,
  job: Launch & Pick<ChildJob, "env" | "stdinFile">,
  wrapper?: string[],
): Promise<{ ok: boolean; out: string; error: string }> {
  const { terminal = new StandardStreams(), interruption = new AbortController().signal } = place;
  const context = { ...place, terminal, interruption, wrapper, runId: newRunId(), branch: "", onChild() {} };
  const output = ["", ""];
  const onOutput = (chunk: Buffer, stream: 0 | 1): void => {
    output[stream] += chunk.toString();
  };
  const { exitCode } = await runChild(context, { ...job, timeoutSeconds: TIMEOUT_SECONDS, log: devNull, onOutput });
  const [out = "", error = ""] = output.map((text) => text.trim());
  return { ok: exitCode === 0, out, error: error || (exitCode === undefined ? "It timed out." : out) };
}

async function withMessageFile<Value>(
  { stateFolder }: Repo,
  message: string,
  act: (file: string) => Promise<Value>,
): Promise<Value> {
  const folder = mkdtempSync(join(stateFolder, "message-"));
  writeFileSync(join(folder, "COMMIT_EDITMSG"), message);
  return act(join(folder, "COMMIT_EDITMSG")).finally(() => remove(folder));
}

export async function commitAsUser(
  place: Committer,
  parents: string[],
  tree: string,
  { message, env }: Authorship,
  isSigned: boolean,
): Promise<string> {
  const args = ["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])];
  if (!isSigned) return git({ root: place.root, env: { ...place.env, ...env } }, args, message);
  const { ok, out, error } = await withMessageFile(place, message, (stdinFile) =>
    runUnattended(place, { file: "git", args: [...args, "-S"], env, stdinFile }),
  );
  if (ok) return out;
  refuse(
    `Commits here must be signed, and git cannot sign one without a person:\n${indentedText(error)}`,
    "Unlock the key for the whole run, or turn signing off here: git config commit.gpgSign false\nNo work is lost.",
  );
}

/** The loop cannot reword its message, so one that the hook refuses is used all the same. */
export async function ownMessage(place: Committer, subject: string): Promise<string> {
  const message = `chore(ralph): ${subject}\n`;
  const hook = resolve(place.root, (await tryGitAsUser(place, ["rev-parse", "--git-path", "hooks/commit-msg"])).out);
  if (!isHook(hook)) return message;
  return withMessageFile(place, message, async (file) => {
    const { ok, error } = await runUnattended(place, hookLaunch(hook, [file]), place.confineHook?.(join(file, "..")));
    if (!ok)
      place.terminal?.warn(`The commit-msg hook refuses the loop's own message, which is used all the same: ${error}`);
    return ok ? readFileSync(file, "utf8") : message;
  });
}

/** A commit of the loop's own. With one parent and nothing to commit, it gives that parent. */
export async function ownCommit(place: Committer, parents: string[], tree: string, subject: string): Promise<string> {
  const [first, second] = parents;
  if (first && !second && tree === (await treeOf(place, first))) return first;
  const [message, isSigned] = await Promise.all([ownMessage(place, subject), signsCommits(place)]);
  return commitAsUser(place, parents.filter(Boolean), tree, { message, env: {} }, isSigned);
}
