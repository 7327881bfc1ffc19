// The branch that the loop's branch set out from, and is to be merged into.

import type { Prd } from "../backlog/types.ts";
import { splitLines } from "../core/git-output.ts";
import type { GitPlace } from "./client.ts";
import { tryGit } from "./client.ts";
import { isAncestor, resolveCommit } from "./refs.ts";

export interface BaseBranch {
  /** As in `main`. */
  name: string;
  /** The remote that has it too, if one does. */
  remote?: string;
  /** The copy that is further ahead, as in `main` or `origin/main`. Of two that have diverged, the remote's. */
  ref: string;
  commit: string;
}

/** The branch's own remote, else origin, else the only one. */
export async function remoteOf(place: GitPlace, branch: string): Promise<string | undefined> {
  const remotes = splitLines((await tryGit(place, ["remote"])).out);
  const upstream = (await tryGit(place, ["config", `branch.${branch}.remote`])).out;
  return [upstream, "origin", remotes.length === 1 ? remotes[0] : ""].find((name) => name && remotes.includes(name));
}

/** With a fork, git can be told to push to another remote than it pulls from. */
export async function pushRemoteOf(place: GitPlace, branch: string): Promise<string | undefined> {
  const own = await tryGit(place, ["config", `branch.${branch}.pushRemote`]);
  return own.out || (await tryGit(place, ["config", "remote.pushDefault"])).out || remoteOf(place, branch);
}

/** `name` may also be a remote's branch, a tag or a commit. */
export async function findBranch(place: GitPlace, name: string): Promise<BaseBranch | undefined> {
  if (name.startsWith("-")) return undefined;
  const remote = await remoteOf(place, name);
  const [here, there] = await Promise.all([
    resolveCommit(place, name),
    remote ? resolveCommit(place, `refs/remotes/${remote}/${name}`) : "",
  ]);
  if (!there) return here ? { name, ref: name, commit: here } : undefined;
  const isHereAhead = here && (await isAncestor(place, there, here));
  return isHereAhead
    ? { name, remote, ref: name, commit: here }
    : { name, remote, ref: `${remote}/${name}`, commit: there };
}

/** The remote's default branch, else a branch with one of the usual names. */
export async function defaultBranch(place: GitPlace, except: string): Promise<BaseBranch | undefined> {
  const remote = await remoteOf(place, except);
  const prefix = `refs/remotes/${remote}/`;
  const ofRemote =
    remote && (await tryGit(place, ["symbolic-ref", "--quiet", `${prefix}HEAD`])).out.slice(prefix.length);
  for (const name of [ofRemote, "main", "master", "trunk", "develop"]) {
    const found = name && name !== except && (await findBranch(place, name));
    if (found) return found;
  }
  return undefined;
}

/** The one that the backlog names, for as long as that exists. */
export async function baseBranchOf(place: GitPlace, { baseBranch, branchName }: Prd): Promise<BaseBranch | undefined> {
  return (baseBranch && (await findBranch(place, baseBranch))) || defaultBranch(place, branchName);
}

/** `name` may start with its remote's. Gives git's error, unless that is only that the remote has no such branch. */
export async function fetchBranch(place: GitPlace, name: string): Promise<string | undefined> {
  const remotes = splitLines((await tryGit(place, ["remote"])).out);
  const named = remotes.find((remote) => name.startsWith(`${remote}/`));
  const [remote, branch] = named ? [named, name.slice(named.length + 1)] : [await remoteOf(place, name), name];
  if (!remote || !(await tryGit(place, ["check-ref-format", `refs/heads/${branch}`])).ok) return undefined;
  const { ok, error } = await tryGit({ ...place, env: { ...(place.env ?? process.env), GIT_TERMINAL_PROMPT: "0" } }, [
    ...["fetch", "--quiet", "--no-tags", "--recurse-submodules=no"],
    ...[remote, `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`],
  ]);
  return ok || error.includes("couldn't find remote ref") ? undefined : error.split("\n")[0];
}
