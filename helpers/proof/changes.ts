// What commits changed, for any number of stories in a fixed number of git processes.
import { askGit } from "../repo/ask-git.ts";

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

const OBJECT_ID = /^[0-9a-f]{40,64}$/;
const DIFF_TREE = ["diff-tree", "--stdin", "--always", "-r", "-z", "--raw", "--no-abbrev", "--find-renames"];

/** The changes of each range whose commits the repo still has. */
export function changesIn(root: string, ranges: Range[]): Map<Range, Change[]> {
  const ids = ranges.flatMap(({ base, commit }) => [base, commit]).filter((id) => OBJECT_ID.test(id));
  const listing = askGit(root, ["cat-file", "--batch-check=%(objecttype) %(objectname)"], ids)?.toString() ?? "";
  const present = new Set(listing.split("\n"));
  const known = ranges.filter(({ base, commit }) => present.has(`commit ${base}`) && present.has(`commit ${commit}`));
  const pairs = known.map(({ base, commit }) => `${commit} ${base}`);
  const fields = (askGit(root, DIFF_TREE, pairs)?.toString() ?? "").split("\0").values();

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

/** The text of each blob that exists, by its id or its `commit:path`. */
export function readBlobs(root: string, names: string[]): Map<string, string> {
  const unique = [...new Set(names)];
  const output = askGit(root, ["cat-file", "--batch"], unique) ?? Buffer.alloc(0);
  const texts = new Map<string, string>();
  let at = 0;
  for (const name of unique) {
    const start = output.indexOf("\n", at) + 1;
    const [, type, size] = /^\w+ (\w+) (\d+)\n$/.exec(output.toString("utf8", at, start)) ?? [];
    if (type === "blob") texts.set(name, output.toString("utf8", start, start + Number(size)));
    at = size ? start + Number(size) + 1 : start;
  }
  return texts;
}
