// Where a new feature's branch sets out from.

import type { Prd } from "../backlog/types.ts";
import { parseJson } from "../core/files.ts";
import { PRD } from "../core/paths.ts";
import { backlogAtEach } from "../git/backlog-history.ts";
import { type BaseBranch, defaultBranch, findBranch } from "../git/base-branch.ts";
import { type GitPlace, tryGit } from "../git/client.ts";
import { readBlob } from "../git/objects.ts";
import { mergeBase, resolveCommit } from "../git/refs.ts";
import { isMergedInto, passedStories } from "../history/merged.ts";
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

/** Where the last feature may have been merged. One that set out from another reaches the default branch in the end. */
export async function possibleBases(repo: RepoSnapshot): Promise<BaseBranch[]> {
  const { branchName = "", baseBranch } = backlogOf(repo);
  const bases = await Promise.all([
    defaultBranch(repo, branchName),
    typeof baseBranch === "string" ? findBranch(repo, baseBranch) : undefined,
  ]);
  return bases.filter((base) => base !== undefined);
}

/**
 * The branch that the last feature was merged into, if the checkout is not there yet: it is still on that feature's
 * branch, or on a base branch that has not been pulled. This goes by what has been fetched.
 */
export async function findMergedBase(repo: RepoSnapshot): Promise<BaseBranch | undefined> {
  const { currentBranch } = repo.git;
  if (!currentBranch) return undefined;
  if (backlogOf(repo).branchName !== currentBranch) return remoteCopyWithMerge(repo, currentBranch);

  for (const base of await possibleBases(repo)) {
    // Of a local branch and a remote's that have diverged, either may have the merge.
    const local = { ...base, ref: base.name, commit: await resolveCommit(repo, `refs/heads/${base.name}`) };
    for (const copy of local.commit && local.commit !== base.commit ? [base, local] : [base]) {
      const hasLoop = await readBlob(repo, `${copy.commit}:${PRD}`);
      if (hasLoop && (await isMergedInto(repo, currentBranch, copy.commit))) return copy;
    }
  }
  return undefined;
}

/** The remote's copy of a branch, if a feature has been merged there and prd.json has not changed here meanwhile. */
async function remoteCopyWithMerge(place: GitPlace, branch: string): Promise<BaseBranch | undefined> {
  const copy = await findBranch(place, branch);
  if (!copy || copy.ref === branch) return undefined;
  const merged = (await backlogAtEach(place, [copy.commit])).get(copy.commit);
  if (!merged || merged.branchName === branch || passedStories(merged).length === 0) return undefined;

  const fork = await mergeBase(place, "HEAD", copy.commit);
  const [atFork, there, here] = await Promise.all([
    tryGit(place, ["rev-parse", "--verify", "--quiet", `${fork}:${PRD}`]),
    tryGit(place, ["rev-parse", "--verify", "--quiet", `${copy.commit}:${PRD}`]),
    tryGit(place, ["hash-object", PRD]),
  ]);
  return fork && atFork.out === here.out && atFork.out !== there.out ? copy : undefined;
}

function backlogOf({ files }: RepoSnapshot): Partial<Prd> {
  return parseJson<Prd>(String(files.get(PRD))) ?? {};
}
