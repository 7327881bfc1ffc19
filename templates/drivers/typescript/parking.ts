// Setting work aside under a ref, so that the tree is clean and nothing is lost.
import fs from "node:fs";
import path from "node:path";
import { makeFolder, readText } from "./files.ts";
import {
  changedBetween,
  commitTree,
  git,
  joinNul,
  makeCommit,
  readTree,
  restoreFrom,
  splitNul,
  stage,
  treeWith,
  tryGit,
} from "./git.ts";
import { only } from "./paths.ts";

export interface SavedWork {
  head: string;
  floor: string;
  uncommitted: string[];
  commit: string;
  /** Left out when there was nothing to save. */
  ref?: string;
}

/** Taking back a .gitignore would expose the files that it hides. */
function toUndo(floor: string, commit: string, ...flags: string[]): string[] {
  return only("work", changedBetween(floor, commit, ...flags)).filter((file) => !/(^|\/)\.gitignore$/.test(file));
}

/** Gives back the lines that a .gitignore has lost since `floor`, so that what they hid is neither saved nor removed. */
function keepIgnoring(floor: string): void {
  const changed = [
    "diff",
    "-z",
    "--name-only",
    "--no-renames",
    "--diff-filter=MD",
    floor,
    "--",
    ":(glob)**/.gitignore",
  ];
  for (const file of splitNul(git(changed))) {
    const lines = readText(file).split("\n");
    const lost = git(["cat-file", "blob", `${floor}:${file}`])
      .split(/\r?\n/)
      .filter((line) => line && !lines.includes(line));
    makeFolder(path.dirname(file));
    if (lost.length) fs.appendFileSync(file, `${lines.at(-1) ? "\n" : ""}${lost.join("\n")}\n`);
  }
}

/** Saves all work since `from`, untracked files included, under refs/ralph/. */
export function saveWork(kind: "parked" | "leftovers", id: string, from: string): SavedWork {
  // Undoing a merge would undo other people's commits.
  const floor = git(["rev-list", "-1", "--first-parent", "--merges", `${from}..HEAD`]) || from;
  // This also ends a merge that was left open.
  git(["reset", "--quiet"]);
  keepIgnoring(from);
  const { head, work } = readTree();
  const commit = makeCommit(head, treeWith(head, work), `${id} ${kind}`);
  const ref = toUndo(floor, commit).length ? `refs/ralph/${kind}/${id}-${commit.slice(0, 7)}` : undefined;
  if (ref) git(["update-ref", ref, commit]);
  return { head, floor, uncommitted: work, commit, ref };
}

/** Returns saved work to the floor, by a new commit if one is needed. Ignored files stay on disk. */
export function undoWork({ head, floor, uncommitted, commit }: SavedWork, subject: string, alsoCommit: string[]): void {
  const [added = [], deleted = [], modified = []] = ["A", "D", "ad"].map((kind) =>
    toUndo(floor, commit, `--diff-filter=${kind}`),
  );
  const ignored = splitNul(
    tryGit(["check-ignore", "--no-index", "-z", "--stdin"], joinNul([...added, ...deleted].map((file) => `./${file}`)))
      .out,
  );
  const spared = new Set(ignored.map((file) => file.slice(2)).filter((file) => fs.existsSync(file)));
  stage([...uncommitted, ...alsoCommit]);
  if (spared.size) git(["update-index", "--force-remove", "-z", "--stdin"], joinNul([...spared]));
  // Added files go first, since one may stand where a folder has to come back, or the reverse.
  for (const files of [added, [...deleted, ...modified]])
    restoreFrom(
      floor,
      files.filter((file) => !spared.has(file)),
    );
  commitTree(head, git(["write-tree"]), subject);
}
