// What commits changed, for any number of stories in a fixed number of git processes.

import type { GitPlace } from "../git/client.ts";
import { git } from "../git/client.ts";
import { existingCommits } from "../git/objects.ts";

export interface Change {
  path: string;
  /** Differs from `path` after a rename. */
  oldPath: string;
  /** Blob ids. A file that was added has no `before`, and one that was deleted no `after`. */
  before?: string;
  after?: string;
}

export interface Range {
  base: string;
  commit: string;
}

const DIFF_TREE = ["diff-tree", "--stdin", "--always", "-r", "-z", "--raw", "--no-abbrev", "--find-renames"];

/** The changes of each range whose commits the repo still has. */
export async function changesIn(place: GitPlace, ranges: Range[]): Promise<Map<Range, Change[]>> {
  const present = await existingCommits(
    place,
    ranges.flatMap(({ base, commit }) => [base, commit]),
  );
  const known = ranges.filter(({ base, commit }) => present.has(base) && present.has(commit));
  const pairs = known.map(({ base, commit }) => `${commit} ${base}\n`).join("");
  const fields = (await git(place, DIFF_TREE, pairs)).split("\0").values();
  const found = new Map<Range, Change[]>();
  let changes: Change[] = [];
  for (const field of fields) {
    const next = known[found.size];
    if (field.startsWith(":")) changes.push(changeFrom(field, () => fields.next().value ?? ""));
    else if (next && field === next.commit) {
      changes = [];
      found.set(next, changes);
    }
  }
  return found;
}

function changeFrom(record: string, nextPath: () => string): Change {
  const [, , before, after, kind] = record.split(" ");
  const oldPath = nextPath();
  const blob = (id = ""): string | undefined => (/^0+$/.test(id) ? undefined : id);
  return { oldPath, path: kind?.startsWith("R") ? nextPath() : oldPath, before: blob(before), after: blob(after) };
}
