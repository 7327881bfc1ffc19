// The rules that any commit must pass before it lands or leaves the machine, whatever the checks say.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { GITLINK } from "../../core/git-output.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { nameFiles } from "../../core/work.ts";
import { tryGit } from "../../git/client.ts";
import { readBlobs } from "../../git/objects.ts";
import { changesBetween } from "../../git/refs.ts";
import type { Failure } from "../events.ts";
import { INTERRUPTED } from "../events.ts";
import { runCommitHooks } from "../lanes/hooks.ts";
import type { Lane } from "../lanes/index.ts";
import type { Work } from "../work.ts";

/** What a commit adds to LFS is not in its blob. */
async function contentOf(lfsStorage: string | undefined, blob: Buffer): Promise<Buffer> {
  const id = /^version https:\/\/git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize \d{1,8}\n/.exec(
    blob.toString("latin1", 0, 200),
  )?.[1];
  return id && lfsStorage
    ? readFile(join(lfsStorage, "objects", id.slice(0, 2), id.slice(2, 4), id)).catch(() => blob)
    : blob;
}

export async function secretIn(
  { home, secrets, source }: Pick<Lane, "home" | "secrets"> & Partial<Lane>,
  { base, commit }: Work,
): Promise<Failure | undefined> {
  if (!secrets.areAny || commit === base) return undefined;
  const changes = (await changesBetween(home, base, commit)).filter(({ letter }) => letter !== "D");
  const blobs = await readBlobs(
    home,
    changes.map(({ hash }) => hash),
  );
  const places = secrets.areIn((await tryGit(home, ["cat-file", "commit", commit])).bytes) ? ["its message"] : [];
  for (const { file, hash } of changes) {
    const blob = blobs.get(hash);
    if (secrets.areIn(Buffer.from(file)) || (blob && secrets.areIn(await contentOf(source?.lfsStorage, blob))))
      places.push(secrets.mask(file));
  }
  if (!places.length) return undefined;
  return {
    outcome: "refused",
    reason: `its commit holds a secret, in ${nameFiles(places)}`,
    advice:
      "That is the value of a variable in your environment, or in a file such as .env. Take it out, and have the code read it when it runs. To change the message, use git commit --amend.",
  };
}

/** The run never pushes a submodule, and a branch that points at a commit which only this machine has cannot be cloned. */
export async function unpushedSubmodule(
  lane: Pick<Lane, "home" | "source">,
  { base, commit }: Work,
): Promise<Failure | undefined> {
  const pointers = (await changesBetween(lane.home, base, commit)).filter(({ mode }) => mode === GITLINK);
  for (const { file, hash } of pointers) {
    const theirs = lane.source.submodules.get(file)?.repo ?? lane.home;
    const committers = await tryGit(theirs, [
      "log",
      "--no-show-signature",
      "--format=%cn",
      hash,
      "--not",
      "--remotes",
      "--",
    ]);
    if (!/ \(ralph US-\d+\)$/m.test(committers.out)) continue;
    const reason = `it needs the commit ${hash} of the submodule ${file}, which only this machine has. Push that from there first`;
    return { outcome: "refused", reason, needsPerson: true };
  }
  return undefined;
}

/** With `hook`, it is a hook that refused. */
export type Refusal = Failure & { hook?: CheckResult };

/** Gives the work as the hooks left it. */
export async function vet(lane: Lane, work: Work, isPushed: boolean): Promise<Work | Refusal> {
  const accepted = await runCommitHooks(lane, work);
  if (lane.interruption.aborted) return INTERRUPTED;
  if ("command" in accepted) {
    const advice = accepted.command.includes("commit-msg") ? "Change the message with git commit --amend." : undefined;
    const hook = isOfHook(accepted) ? accepted : undefined;
    return { outcome: "refused", reason: describeRefusal(accepted), tail: accepted.tail, advice, hook };
  }
  return (
    (await secretIn(lane, accepted)) ?? (isPushed ? await unpushedSubmodule(lane, accepted) : undefined) ?? accepted
  );
}

function isOfHook({ command }: Pick<CheckResult, "command">): boolean {
  return command.endsWith(" hook");
}

export function describeRefusal({ command, timedOut }: CheckResult): string {
  if (!isOfHook({ command })) return `the set-up \`${command}\` failed on its commit`;
  return `${command} ${timedOut ? "timed out on" : "refused"} its commit`;
}
