// Making commits with plumbing, on no branch, so that no hook can hold them up.

import type { Context, WorkTree } from "../core/context.ts";
import { useStandInIdentity } from "../core/context.ts";
import type { GitPlace, GitResult } from "./client.ts";
import { git, tryGit } from "./client.ts";
import { treeOf } from "./trees.ts";

/** The message and the author of a commit, to give to another. */
export interface Authorship {
  message: string;
  env: NodeJS.ProcessEnv;
}

/** The committer's name. Where git knows nobody, this puts a stand-in into the environment. */
export async function ensureCommitter(context: Pick<Context, "root" | "env" | "terminal">): Promise<string> {
  const identOf = (role: string): Promise<GitResult> => tryGit(context, ["var", `GIT_${role}_IDENT`]);
  const [author, committer] = await Promise.all([identOf("AUTHOR"), identOf("COMMITTER")]);
  return author.ok && committer.ok ? committer.out.replace(/ <.*/, "") : useStandInIdentity(context).name;
}

export async function signsCommits(place: GitPlace): Promise<boolean> {
  return (await tryGit(place, ["config", "--type=bool", "commit.gpgSign"])).out === "true";
}

export async function authorshipOf(place: GitPlace, commit: string): Promise<Authorship> {
  const format = "--format=%an%x00%ae%x00%aI%x00%B";
  const fields = await git(place, ["log", "-1", "--no-show-signature", format, commit, "--"]);
  const [name, email, date, message = ""] = fields.split("\0");
  return { message, env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date } };
}

export function commitAs(repo: WorkTree, parent: string, tree: string, { message, env }: Authorship): Promise<string> {
  const parents = parent ? ["-p", parent] : [];
  return git({ root: repo.root, env: { ...repo.env, ...env } }, ["commit-tree", tree, ...parents], message);
}

/** A commit of the loop's own that goes on no branch. With nothing to commit, it gives `parent`. */
export async function makeCommit(repo: WorkTree, parent: string, tree: string, subject: string): Promise<string> {
  if (parent && tree === (await treeOf(repo, parent))) return parent;
  return commitAs(repo, parent, tree, { message: `chore(ralph): ${subject}\n`, env: {} });
}
