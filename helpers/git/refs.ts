// Refs, and what lies between two commits.

import type { Change } from "../core/git-output.ts";
import { DIFF_TREE, filesOf, parseChanges, splitLines } from "../core/git-output.ts";
import type { GitPlace } from "./client.ts";
import { git, tryGit } from "./client.ts";
import { existingCommits } from "./objects.ts";

/** The whole names of the refs that match these patterns. */
export async function listRefs(place: GitPlace, ...patterns: string[]): Promise<string[]> {
  return splitLines(await git(place, ["for-each-ref", "--format=%(refname)", ...patterns]));
}

/** Sets all of these refs, or none. One with no commit is deleted. */
export async function updateRefs(place: GitPlace, refs: [name: string, commit?: string][]): Promise<void> {
  const commands = refs.map(([name, commit]) => (commit ? `update ${name} ${commit}\n` : `delete ${name}\n`));
  if (refs.length) await git(place, ["update-ref", "--create-reflog", "--stdin"], commands.join(""));
}

/** The commit that a name stands for. Empty if there is none. */
export async function resolveCommit(place: GitPlace, name: string): Promise<string> {
  return (await tryGit(place, ["rev-parse", "--verify", "--quiet", `${name}^{commit}`])).out;
}

export async function isAncestor(place: GitPlace, older: string, newer: string): Promise<boolean> {
  return older === newer || (await tryGit(place, ["merge-base", "--is-ancestor", older, newer])).ok;
}

/** Empty if the two have no commit in common. */
export async function mergeBase(place: GitPlace, one: string, other: string): Promise<string> {
  return one === other ? one : (await tryGit(place, ["merge-base", one, other])).out;
}

export async function changesBetween(place: GitPlace, older: string, newer: string): Promise<Change[]> {
  return older === newer ? [] : parseChanges(await git(place, [...DIFF_TREE, older, newer]));
}

export async function changedBetween(place: GitPlace, older: string, newer: string): Promise<string[]> {
  return filesOf(await changesBetween(place, older, newer));
}

/** Those of these whole ids that are in the history of `revision`. */
export async function commitsOn(place: GitPlace, revision: string, ids: string[]): Promise<Set<string>> {
  const existing = [...(await existingCommits(place, ids))];
  if (!existing.length) return new Set();
  const input = [...existing, `^${revision}`].map((line) => `${line}\n`).join("");
  const elsewhere = new Set(splitLines((await tryGit(place, ["rev-list", "--stdin"], input)).out));
  return new Set(existing.filter((commit) => !elsewhere.has(commit)));
}
