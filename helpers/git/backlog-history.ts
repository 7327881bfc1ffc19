// Which commits belong to the backlog that a revision has. Every backlog starts at US-001, and names a branch of its own.

import type { Prd } from "../backlog/types.ts";
import { parseJson } from "../core/files.ts";
import { splitLines } from "../core/git-output.ts";
import { PRD } from "../core/paths.ts";
import type { GitPlace } from "./client.ts";
import { tryGit } from "./client.ts";
import { readBlobs } from "./objects.ts";

/** More would not fit on a command line. */
const MOST_MERGES = 200;

/** The prd.json of each revision that has one. Those files were never validated. */
export async function backlogAtEach(place: GitPlace, revisions: string[]): Promise<Map<string, Partial<Prd>>> {
  const blobs = await readBlobs(
    place,
    revisions.map((revision) => `${revision}:${PRD}`),
  );
  const backlogs = new Map<string, Partial<Prd>>();
  for (const revision of revisions) {
    const prd = parseJson<Prd>(String(blobs.get(`${revision}:${PRD}`) ?? ""));
    if (prd) backlogs.set(revision, prd);
  }
  return backlogs;
}

/** The commit that brought the backlog to this line of history, and then its parents. Empty if it was never committed. */
async function startOfBacklog(place: GitPlace, revision: string): Promise<string[]> {
  const search = ["-1", "--first-parent", "-m", "--no-patch", "--no-show-signature", '-G^\\s*"branchName"'];
  const { out } = await tryGit(place, ["log", ...search, "--format=%H %P", revision, "--", PRD]);
  return out.match(/\w+/g) ?? [];
}

export async function firstCommitOfBacklog(place: GitPlace, revision: string): Promise<string> {
  return (await startOfBacklog(place, revision))[0] ?? "";
}

/** As arguments of `git log`. What was merged in from a branch with another backlog, or with none, is left out. */
export async function rangeOfBacklog(place: GitPlace, revision: string): Promise<string[]> {
  const [, before] = await startOfBacklog(place, revision);
  const range = before ? [revision, `^${before}`] : [revision];
  const merges = splitLines((await tryGit(place, ["rev-list", "--merges", "--parents", ...range, "--"])).out);
  if (!merges.length) return range;

  const mergedIn = merges.flatMap((line) => line.split(" ").slice(2)).slice(0, MOST_MERGES);
  const backlogs = await backlogAtEach(place, [revision, ...mergedIn]);
  const isForeign = (commit: string): boolean =>
    backlogs.get(commit)?.branchName !== backlogs.get(revision)?.branchName;
  return [...range, ...mergedIn.filter(isForeign).map((commit) => `^${commit}`)];
}
