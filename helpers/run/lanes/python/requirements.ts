// What a project without a lockfile asks pip for.

import { posix } from "node:path";
import { parse } from "smol-toml";
import { firstCommitOfBacklog } from "../../../git/backlog-history.ts";
import type { GitPlace } from "../../../git/client.ts";
import { readBlobs } from "../../../git/objects.ts";

interface Pyproject {
  project?: { dependencies?: unknown[]; "optional-dependencies"?: Record<string, unknown[]> };
  "dependency-groups"?: Record<string, unknown[]>;
}

export function requirementsIn(file: string, text: string): string[] {
  if (posix.basename(file) !== "pyproject.toml")
    return text.split("\n").flatMap((line) => /^[A-Za-z0-9].*?(?=\s+#|\s*\\?\s*$)/.exec(line)?.[0] ?? []);
  try {
    const { project = {}, "dependency-groups": groups = {} } = parse(text) as Pyproject;
    const lists = [project.dependencies ?? [], ...Object.values({ ...project["optional-dependencies"], ...groups })];
    return lists.flat().filter((entry) => typeof entry === "string");
  } catch {
    // The checks will say what is wrong with the file.
    return [];
  }
}

/** Those that came with this backlog's stories, and that the user's environment may therefore lack. */
export async function newRequirements(place: GitPlace, commit: string, manifests: string[]): Promise<string[]> {
  const files = manifests.filter((file) => /^(pyproject\.toml|requirements.*\.txt)$/.test(posix.basename(file)));
  const start = files.length ? await firstCommitOfBacklog(place, commit) : "";
  if (!start) return [];
  const blobs = await readBlobs(
    place,
    files.flatMap((file) => [`${start}:${file}`, `${commit}:${file}`]),
  );
  const listedAt = (revision: string): string[] =>
    files.flatMap((file) => requirementsIn(file, String(blobs.get(`${revision}:${file}`) ?? "")));
  const old = new Set(listedAt(start));
  return [...new Set(listedAt(commit))].filter((requirement) => !old.has(requirement));
}
