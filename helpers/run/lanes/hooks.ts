// Running the repository's hooks on a story's work, whether or not its agent did. They run in a lane, inside any sandbox.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runQuietly } from "../../core/checks.ts";
import { inGitFolder } from "../../core/git-output.ts";
import { fileList } from "../../core/journal.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { git } from "../../git/client.ts";
import { authorshipOf, commitAs } from "../../git/commits.ts";
import { hookLaunch, isHook } from "../../git/own-commits.ts";
import { changedBetween, changesBetween } from "../../git/refs.ts";
import type { Work } from "../work.ts";
import { treeOfWork } from "../work-commits.ts";
import { checkOut } from "./checkout.ts";
import type { Lane } from "./index.ts";
import { withoutRepeatedSignOffs } from "./message.ts";
import { neverWorkAmong, treeWithout } from "./never-work.ts";
import { hooksFolderOf, restoreRepository } from "./repository.ts";
import { isSetUp, setUp } from "./setup.ts";
import { bringHome } from "./transfer.ts";

type HookName = "pre-commit" | "commit-msg" | "pre-push";

export interface PushTarget {
  remote: string;
  url: string;
  ref: string;
  /** What the remote has there. Empty for nothing. */
  old: string;
}

function hasHook(lane: Lane, name: HookName): boolean {
  return isHook(join(hooksFolderOf(lane), name));
}

/** A set-up may be what installs a hook, so a lane that has had none cannot tell. */
function mayHaveHook(lane: Lane, ...names: HookName[]): boolean {
  return !isSetUp(lane) || names.some((name) => hasHook(lane, name));
}

/** Gives its result if it refused. */
async function runHook(
  lane: Lane,
  name: HookName,
  args: string[],
  stdinFile?: string,
): Promise<CheckResult | undefined> {
  if (!hasHook(lane, name)) return undefined;
  // The run uploads LFS content itself, since no push works from a lane.
  const launch = {
    ...hookLaunch(join(hooksFolderOf(lane), name), args, stdinFile),
    env: { GIT_LFS_SKIP_PUSH: "1", GIT_EDITOR: ":" },
  };
  const result = await runQuietly(lane, `the ${name} hook`, launch, lane.settings.timeoutSeconds, lane.log);
  restoreRepository(lane);
  return result.exitCode === 0 ? undefined : result;
}

/** Some hooks fix a file and then fail, so a refusal is tried again with what it changed. */
export async function runPreCommit(lane: Lane): Promise<CheckResult | undefined> {
  const once = async (): Promise<CheckResult | undefined> => {
    const refusal = await runHook(lane, "pre-commit", []);
    await git(lane, ["add", "--update"]);
    return refusal;
  };
  const refusal = await once();
  return refusal && !refusal.timedOut && !lane.interruption.aborted ? once() : refusal;
}

function messageFileOf(lane: Lane): string {
  return inGitFolder(lane, "COMMIT_EDITMSG");
}

export function runCommitMsg(lane: Lane, message: string): Promise<CheckResult | undefined> {
  writeFileSync(messageFileOf(lane), message);
  return runHook(lane, "commit-msg", [messageFileOf(lane)]);
}

/** Gives the work with whatever the hooks changed, or the result of the one that refused it. */
export async function runCommitHooks(lane: Lane, work: Work): Promise<Work | CheckResult> {
  const { base } = work;
  if (work.commit === base || !mayHaveHook(lane, "pre-commit", "commit-msg")) return work;
  const failedSetup = await setUp(lane, await checkOut(lane, work.commit));
  if (failedSetup) return failedSetup;
  await git(lane, ["reset", "--quiet", "--soft", base]);
  const refusal = await runPreCommit(lane);
  if (refusal) return refusal;

  const { message, env } = await authorshipOf(lane, work.commit);
  const objection = await runCommitMsg(lane, message);
  if (objection) return objection;

  const staged = await git(lane, ["write-tree"]);
  const foreign = await neverWorkAmong(lane, base, await changesBetween(lane, base, staged));
  const tree = await treeOfWork(lane, base, await treeWithout(lane, base, staged, foreign));
  const commit = await commitAs(lane, base, tree, {
    message: withoutRepeatedSignOffs(readFileSync(messageFileOf(lane), "utf8")),
    env,
  });
  await bringHome(lane, [commit], [base]);
  return { ...work, commit, files: fileList(await changedBetween(lane, base, commit)) };
}

/** Gives the hook's result if it refuses twice. No lane's environment has the push token. */
export async function runPrePush(
  lane: Lane,
  commit: string,
  { remote, url, ref, old }: PushTarget,
): Promise<CheckResult | undefined> {
  if (!mayHaveHook(lane, "pre-push")) return undefined;
  const failedSetup = await setUp(lane, await checkOut(lane, commit));
  if (failedSetup) return hasHook(lane, "pre-push") ? failedSetup : undefined;
  const input = join(lane.stateFolder, "pre-push-input");
  writeFileSync(input, `refs/heads/${lane.branch} ${commit} ${ref} ${old || "0".repeat(commit.length)}\n`);
  const once = (): Promise<CheckResult | undefined> => runHook(lane, "pre-push", [remote, url], input);
  const refusal = await once();
  return refusal && !refusal.timedOut && !lane.interruption.aborted ? once() : refusal;
}
