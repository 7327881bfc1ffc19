// The repository that a branch is pushed to, and the one that its pull request belongs in.

import type { WorkTree } from "../core/context.ts";
import { splitLines } from "../core/git-output.ts";
import { findProgram } from "../core/programs.ts";
import { refuse } from "../core/user-error.ts";
import { pushRemoteOf } from "../git/base-branch.ts";
import { tryGit } from "../git/client.ts";
import { addressOf } from "./address.ts";
import { byHand, GitHub } from "./client.ts";

export interface Repository {
  id: string;
  /** As in `owner/name`. */
  nameWithOwner: string;
  owner: { login: string };
  defaultBranchRef: { name: string; target: { oid: string } } | null;
}

export interface Hosting {
  github: GitHub;
  branch: string;
  /** Where the branch is pushed. */
  head: Repository;
  /** What that is a fork of. */
  parent?: Repository;
  /** Where a new pull request is opened: one of those two. */
  target: Repository;
}

const FIELDS = "id nameWithOwner owner { login } defaultBranchRef { name target { oid } }";
const REPOSITORY = `query ($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { ${FIELDS} parent { ${FIELDS} } }
}`;
const BRANCH = `query ($id: ID!, $ref: String!) {
  node(id: $id) { ... on Repository { ref(qualifiedName: $ref) { target { oid } } } }
}`;

/** A fork may be a product of its own. As with gh, the parent counts if it is a remote, and `gh repo set-default` decides. */
async function contributesTo(place: WorkTree, parent: Repository, pushRemote: string): Promise<boolean> {
  const parentName = parent.nameWithOwner.toLowerCase();
  const chosen = (await tryGit(place, ["config", `remote.${pushRemote}.gh-resolved`])).out;
  if (chosen) return chosen.toLowerCase() === parentName;
  for (const remote of splitLines((await tryGit(place, ["remote"])).out)) {
    const address = await addressOf(place, remote);
    if (address && `${address.owner}/${address.name}`.toLowerCase() === parentName) return true;
  }
  return false;
}

export async function findHosting(place: WorkTree, branch: string): Promise<Hosting> {
  const remote =
    (await pushRemoteOf(place, branch)) ??
    refuse("This repo has no remote named origin.", `Add one: git remote add origin URL\n${byHand(branch)}`);
  if (!findProgram(place, "gh"))
    refuse(
      "This needs gh, the GitHub CLI, which is not on PATH.",
      `Get it at https://cli.github.com\n${byHand(branch)}`,
    );
  const { host, owner, name } =
    (await addressOf(place, remote)) ??
    refuse(
      `The remote ${remote} is not on GitHub, or on a GitHub Enterprise host that gh is logged in to.`,
      byHand(branch),
    );

  const github = new GitHub({ ...place, branch }, host);
  type Found = { repository: (Repository & { parent: Repository | null }) | null };
  const head =
    (await github.query<Found>(REPOSITORY, { owner, name })).repository ??
    refuse(
      `${host} shows gh no repository ${owner}/${name}.`,
      `Check the URL of ${remote}, and whose login gh has: gh auth status`,
    );
  const parent = head.parent ?? undefined;
  const target = parent && (await contributesTo(place, parent, remote)) ? parent : head;
  return { github, branch, head, parent, target };
}

/** The commit at which a branch is on GitHub. Nothing if it is not there. */
export async function tipOnGitHub({ github, target }: Hosting, branch: string): Promise<string | undefined> {
  type Found = { node: { ref: { target: { oid: string } } | null } | null };
  return (await github.query<Found>(BRANCH, { id: target.id, ref: `refs/heads/${branch}` })).node?.ref?.target.oid;
}
