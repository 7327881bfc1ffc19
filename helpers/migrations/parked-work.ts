// The first release parked a story as all of its commits, and took them off the branch in the commit that blocked it.

import type { Repo } from "../core/context.ts";
import { splitLines } from "../core/git-output.ts";
import { only, PRD } from "../core/paths.ts";
import { StandardStreams } from "../core/terminal.ts";
import { tryGit } from "../git/client.ts";
import { ensureCommitter, makeCommit } from "../git/commits.ts";
import { changedBetween, changesBetween } from "../git/refs.ts";
import { treeWithChanges } from "../git/trees.ts";

async function findRemoval(repo: Repo, revision: string, id: string, ref: string): Promise<string | undefined> {
  const log = await tryGit(repo, ["log", "--no-show-signature", "--format=%H %s", `-S${ref}`, revision, "--", PRD]);
  return splitLines(log.out)
    .find((line) => line.endsWith(` chore(ralph): ${id} blocked`))
    ?.split(" ")[0];
}

/** The same work as one commit, if the first release parked it. `revision` has the backlog's history. */
export async function migrateParkedWork(
  repo: Repo,
  revision: string,
  id: string,
  ref: string,
): Promise<string | undefined> {
  const removal = await findRemoval(repo, revision, id, ref);
  if (!removal) return undefined;
  // If the branch was rebased since, the two also differ in files that the story never touched.
  const touched = await Promise.all([removal, ref].map((commit) => changedBetween(repo, `${commit}^`, commit)));
  const files = new Set(only("work", touched.flat()));
  const changes = (await changesBetween(repo, removal, ref)).filter(({ file }) => files.has(file));
  await ensureCommitter({ ...repo, terminal: new StandardStreams() });
  return makeCommit(repo, removal, await treeWithChanges(repo, removal, changes), `bring back the work of ${id}`);
}
