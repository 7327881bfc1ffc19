// Where a new feature's branch sets out from.

import { isDeepStrictEqual } from "node:util";
import type { Prd, Story } from "../backlog/types.ts";
import { parseJson } from "../core/files.ts";
import { splitLines } from "../core/git-output.ts";
import { PRD } from "../core/paths.ts";
import { type BaseBranch, baseBranchOf, defaultBranch, findBranch } from "../git/base-branch.ts";
import { type GitPlace, tryGit } from "../git/client.ts";
import { readBlob, readBlobs } from "../git/objects.ts";
import { mergeBase, resolveCommit } from "../git/refs.ts";
import type { RepoSnapshot } from "./inspect.ts";

/** For `baseBranch` in prd.json. The default branch goes without saying, and so does one with no commits of its own. */
export async function baseBranchToRecord({ root, git, mergedBase }: RepoSnapshot): Promise<string | undefined> {
  const name = mergedBase?.name ?? git.localBranches.find((branch) => branch === git.currentBranch);
  if (!name) return undefined;
  const main = await defaultBranch({ root }, "");
  if (!main) return name;
  if (main.name === name) return undefined;
  const copies = [main.commit, `refs/heads/${main.name}`];
  const ownCommits = ["rev-list", "-1", "--ignore-missing", mergedBase?.commit ?? "HEAD", "--not", ...copies, "--"];
  return (await tryGit({ root }, ownCommits)).out ? name : undefined;
}

/**
 * The branch that the last feature was merged into, if the checkout is not there yet: it is still on that feature's
 * branch, or on a base branch that has not been pulled. This goes by what has been fetched.
 */
export async function findMergedBase({ root, files, git }: RepoSnapshot): Promise<BaseBranch | undefined> {
  if (!git.currentBranch) return undefined;
  const prd = backlogIn(files.get(PRD));
  if (prd?.branchName !== git.currentBranch) return remoteCopyWithMerge({ root }, git.currentBranch);

  // A feature that set out from another is merged into the default branch in the end.
  const bases = [await defaultBranch({ root }, prd.branchName), prd.baseBranch && (await baseBranchOf({ root }, prd))];
  for (const base of bases) {
    if (!base) continue;
    const local = { ...base, ref: base.name, commit: await resolveCommit({ root }, `refs/heads/${base.name}`) };
    for (const copy of local.commit && local.commit !== base.commit ? [base, local] : [base])
      if (await isMergedInto({ root }, prd.branchName, copy.commit)) return copy;
  }
  return undefined;
}

/**
 * A squash or a rebase leaves none of the branch's commits in the base. The backlog still tells: the base has, or once
 * had, a prd.json of that branch with all the stories that passed there.
 */
export async function isMergedInto(place: GitPlace, branch: string, base: string): Promise<boolean> {
  const tip = `refs/heads/${branch}`;
  const passed = passedIn(backlogIn(await readBlob(place, `${tip}:${PRD}`)), branch);
  if (passed.length === 0 || !(await readBlob(place, `${base}:${PRD}`))) return false;
  const { out: changes } = await tryGit(place, ["rev-list", "--full-history", base, `^${tip}`, "--", PRD]);
  const commits = [base, await mergeBase(place, tip, base), ...splitLines(changes)].filter(Boolean);
  const versions = await readBlobs(
    place,
    commits.map((commit) => `${commit}:${PRD}`),
  );
  return [...versions.values()].some((bytes) => {
    const passedInBase = passedIn(backlogIn(bytes), branch);
    return passed.every((story) => passedInBase.some((other) => isDeepStrictEqual(story, other)));
  });
}

async function remoteCopyWithMerge(place: GitPlace, branch: string): Promise<BaseBranch | undefined> {
  const copy = await findBranch(place, branch);
  if (!copy || copy.ref === branch) return undefined;
  const merged = backlogIn(await readBlob(place, `${copy.commit}:${PRD}`));
  if (!merged || merged.branchName === branch || passedIn(merged, merged.branchName).length === 0) return undefined;

  const fork = await mergeBase(place, "HEAD", copy.commit);
  const [atFork, there, here] = await Promise.all([
    tryGit(place, ["rev-parse", "--verify", "--quiet", `${fork}:${PRD}`]),
    tryGit(place, ["rev-parse", "--verify", "--quiet", `${copy.commit}:${PRD}`]),
    tryGit(place, ["hash-object", PRD]),
  ]);
  return fork && atFork.out === here.out && atFork.out !== there.out ? copy : undefined;
}

function backlogIn(bytes: Buffer | undefined): Prd | undefined {
  const prd = parseJson<Prd>(String(bytes));
  return Array.isArray(prd?.userStories) ? prd : undefined;
}

/** A story that was reopened and passed again has other notes. */
function passedIn(prd: Prd | undefined, branch: string): Pick<Story, "id" | "acceptanceCriteria" | "notes">[] {
  const stories = prd?.branchName === branch ? prd.userStories : [];
  return stories
    .filter((story) => story?.status === "passed")
    .map(({ id, acceptanceCriteria, notes }) => ({ id, acceptanceCriteria, notes }));
}
