// Reading many of git's objects in one process.

import type { GitPlace } from "./client.ts";
import { git, tryGit } from "./client.ts";

function asLines(names: string[]): string {
  return names.map((name) => `${name}\n`).join("");
}

/** The bytes of each blob that exists, by its id or its `commit:path`. */
export async function readBlobs(place: GitPlace, names: string[]): Promise<Map<string, Buffer>> {
  const unique = [...new Set(names)];
  const { bytes } = await tryGit(place, ["cat-file", "--batch"], asLines(unique));
  const blobs = new Map<string, Buffer>();
  let at = 0;
  for (const name of unique) {
    const start = bytes.indexOf("\n", at) + 1;
    const [, type, size] = /^\w+ (\w+) (\d+)\n$/.exec(bytes.toString("utf8", at, start)) ?? [];
    if (type === "blob") blobs.set(name, bytes.subarray(start, start + Number(size)));
    at = size ? start + Number(size) + 1 : start;
  }
  return blobs;
}

export async function readBlob(place: GitPlace, name: string): Promise<Buffer | undefined> {
  return (await readBlobs(place, [name])).get(name);
}

/** Those of these whole ids that name a commit which the repository has. */
export async function existingCommits(place: GitPlace, ids: string[]): Promise<Set<string>> {
  const wellFormed = ids.filter((id) => /^[0-9a-f]{40,64}$/.test(id));
  if (!wellFormed.length) return new Set();
  const listing = await git(place, ["cat-file", "--batch-check=%(objecttype) %(objectname)"], asLines(wellFormed));
  return new Set(listing.match(/(?<=^commit )\w+$/gm));
}
