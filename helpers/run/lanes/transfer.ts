// Bringing a lane's commits into the user's repository.

import { existsSync, statSync } from "node:fs";
import { cp } from "node:fs/promises";
import { delimiter, join } from "node:path";
import pLimit from "p-limit";
import type { Repo } from "../../core/context.ts";
import { readText } from "../../core/files.ts";
import { commonGitFolder, inGitFolder } from "../../core/git-output.ts";
import { refuse } from "../../core/user-error.ts";
import { git, tryGit } from "../../git/client.ts";
import type { PrivateRepo } from "./repository.ts";

const POLL_MS = 100;

/**
 * `known` are commits that `home` has already. Git runs only in `home`, so nothing that is set in the lane has any effect.
 * `git fetch` would overwrite the user's FETCH_HEAD.
 */
export async function copyCommits(from: Repo, home: Repo, commits: string[], known: string[]): Promise<void> {
  const wanted = commits.filter((commit) => !known.includes(commit));
  if (!wanted.length) return;
  const objects = join(commonGitFolder(from), "objects");
  const alternate = objects.includes(delimiter) ? JSON.stringify(objects) : objects;
  const reader = { root: home.root, env: { ...home.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternate } };
  const revisions = [...wanted, ...known.map((commit) => `^${commit}`)].map((line) => `${line}\n`).join("");
  const pack = await tryGit(reader, ["pack-objects", "--quiet", "--revs", "--stdout", "--window=0"], revisions);
  if (!pack.ok) refuse(`The commits in ${from.root} cannot be read: ${pack.error}`);
  await git(home, ["unpack-objects", "-q"], pack.bytes);
}

/** With their LFS content. */
export async function bringHome(lane: PrivateRepo, commits: string[], known: string[]): Promise<void> {
  const { repo: home, lfsStorage } = lane.source;
  await copyCommits(lane, home, commits, known);
  const content = inGitFolder(lane, "lfs/objects");
  // LFS links what it has read from the user's store, so those files are the same already.
  const filter = (from: string, to: string): boolean => statSync(from).isDirectory() || !existsSync(to);
  if (existsSync(content)) await cp(content, join(lfsStorage, "objects"), { recursive: true, filter });
}

/** A lane can be deleted at any time, so each commit that an agent makes there is brought home as soon as it is seen. */
export function followCommits(
  lane: PrivateRepo,
  start: string,
  onCommit: (commit: string) => Promise<void>,
): { stop(): Promise<void> } {
  const oneAtATime = pLimit(1);
  let last = start;
  const look = async (): Promise<void> => {
    const newest = readText(inGitFolder(lane, "logs/HEAD")).trimEnd().split("\n").at(-1) ?? "";
    const commit = /^\w+ ([0-9a-f]{40,64}) .*\tcommit/.exec(newest)?.[1];
    if (!commit || commit === last) return;
    await bringHome(lane, [commit], [start, last]);
    last = commit;
    await onCommit(commit);
  };
  // What is missed here is collected when the agent ends.
  const ignore = (): void => {};
  const timer = setInterval(() => oneAtATime.activeCount || oneAtATime(look).catch(ignore), POLL_MS).unref();
  return {
    stop() {
      clearInterval(timer);
      return oneAtATime(ignore);
    },
  };
}
