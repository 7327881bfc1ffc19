// Putting a commit into a lane, as a fresh clone would have it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { remove } from "../../core/files.ts";
import { splitNul } from "../../core/git-output.ts";
import { makeFoldersWritable, removeTree } from "../../files/remove-tree.ts";
import type { GitPlace } from "../../git/client.ts";
import { git, tryGit } from "../../git/client.ts";
import { MANIFEST_PATTERNS } from "../../proof/manifests.ts";
import { copyIgnoredFiles } from "./copied-files.ts";
import type { Lane } from "./index.ts";
import { cachePaths, dependencyPaths, mayHoldSource, projectFolders, TASK_CACHES } from "./kept-folders.ts";
import type { PrivateRepo } from "./repository.ts";
import { overlook, patternFor, resetRefs, restoreRepository } from "./repository.ts";

export interface Checkout {
  commit: string;
  /** The files that say what the project depends on, each with the id of its content. */
  manifests: Map<string, string>;
}

/** The tracked files that match, each with the id of its content. */
export async function trackedFiles(place: GitPlace, pathspecs: string[]): Promise<Map<string, string>> {
  if (!pathspecs.length) return new Map();
  const entries = splitNul(await git(place, ["ls-files", "-z", "--stage", "--", ...pathspecs]));
  return new Map(entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.split(" ")[1] ?? ""]));
}

export function manifestsOf(place: GitPlace): Promise<Map<string, string>> {
  const pathspecs = MANIFEST_PATTERNS.map((name) => `:(glob)**/${name}`);
  return trackedFiles(place, [...pathspecs, ":(exclude,glob)**/node_modules/**"]);
}

/** Git fails on a read-only folder. */
async function gitWithForce(repo: Repo, args: string[]): Promise<void> {
  if ((await tryGit(repo, args)).ok) return;
  await makeFoldersWritable(repo.root);
  await git(repo, args);
}

/** The tracked files become those of `commit`. */
export async function resetTo(repo: PrivateRepo, commit: string, branch?: string): Promise<void> {
  await resetRefs(repo, commit, branch);
  await gitWithForce(repo, ["reset", "--quiet", "--hard"]);
}

export function removeUntracked(repo: Repo, kept: string[] = []): Promise<void> {
  return gitWithForce(repo, ["clean", "--quiet", "-ffdx", ...kept.flatMap((path) => ["-e", patternFor(path)])]);
}

/** Leaves the commit's files, the copied ones, and what is worth keeping. */
export async function cleanLane(lane: Lane, manifests: string[], keepsDependencies = true): Promise<void> {
  const dependencies = dependencyPaths(manifests);
  const caches = cachePaths(manifests).filter((path) => existsSync(at(lane, path)));
  const kept = [...caches, ...dependencies.filter((path) => keepsDependencies && existsSync(at(lane, path)))];
  // A folder such as vendor/ may be the project's own, and then holds what the last story left.
  if (kept.some(mayHoldSource)) await gitWithForce(lane, ["clean", "--quiet", "-ffd"]);
  await removeUntracked(lane, kept);
  for (const folder of projectFolders(manifests))
    for (const cache of TASK_CACHES.map((name) => at(lane, folder + name)).filter(existsSync)) await removeTree(cache);
  remove(join(lane.stateFolder, "exclude"));
  overlook(lane, caches);
  await copyIgnoredFiles(lane, dependencies);
}

export async function checkOut(lane: Lane, commit: string): Promise<Checkout> {
  restoreRepository(lane);
  await resetTo(lane, commit, lane.branch);
  if (lane.kind === "merge") return removeUntracked(lane).then(() => ({ commit, manifests: new Map() }));
  const manifests = await manifestsOf(lane);
  await cleanLane(lane, [...manifests.keys()]);
  return { commit, manifests };
}
