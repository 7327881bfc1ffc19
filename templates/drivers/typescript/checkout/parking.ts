// Setting work aside under a ref, so that the tree is clean and nothing is lost.

import fs from "node:fs";
import path from "node:path";
import { exclude } from "../../../../helpers/core/clutter.ts";
import { at, type Repo } from "../../../../helpers/core/context.ts";
import { makeFolder, readText } from "../../../../helpers/core/files.ts";
import { type Change, inGitFolder, splitLines, splitNul } from "../../../../helpers/core/git-output.ts";
import { only } from "../../../../helpers/core/paths.ts";
import { indented } from "../../../../helpers/core/text.ts";
import { refuse } from "../../../../helpers/core/user-error.ts";
import { makeCommit, moveHead, stageChanges, stageWork, unstage, withScratchIndex } from "../core/commits.ts";
import { changedBetween, changesBetween, git, gitBytes, tryGit } from "../core/git.ts";
import { type Checkout, lookAtTree } from "./checkout.ts";
import { filesChangedBy } from "./ownership.ts";

export interface SetAside {
  /** One commit on top of the branch, which holds just what was taken off it. Left out if that was nothing. */
  ref?: string;
  files: string[];
  /** Files that still differ from the base, because somebody else changed them too. */
  kept: string[];
}

/** Their names must fit on a command line. */
const FILES_PER_PATCH = 50;

/** What each operation leaves in the git folder, and the command that forgets it and touches no file. */
const OPEN_OPERATIONS = {
  sequencer: ["cherry-pick", "--quit"],
  "rebase-apply/applying": ["am", "--quit"],
  "rebase-apply": ["rebase", "--quit"],
  "rebase-merge": ["rebase", "--quit"],
  BISECT_LOG: ["bisect", "reset", "HEAD"],
};

export function closeOperations(repo: Repo): void {
  // This ends a merge, and a single cherry-pick or revert.
  git(repo, ["reset", "--quiet"]);
  for (const [trace, command] of Object.entries(OPEN_OPERATIONS)) {
    if (fs.existsSync(inGitFolder(repo, trace))) git(repo, command);
  }
}

/** Taking back a .gitignore would expose the files that it hides. */
function undoable(files: string[]): string[] {
  return only("work", files).filter((file) => path.posix.basename(file) !== ".gitignore");
}

/** Gives back the lines that a .gitignore has lost since `base`, so that what they hid is neither saved nor removed. */
function keepIgnoring(repo: Repo, base: string, othersFiles: Set<string>): void {
  const query = ["diff", "-z", "--name-only", "--no-renames", "--diff-filter=MD", base, "--", ":(glob)**/.gitignore"];
  for (const file of splitNul(git(repo, query)).filter((file) => !othersFiles.has(file))) {
    const lines = readText(at(repo, file)).split("\n");
    const oldLines = git(repo, ["cat-file", "blob", `${base}:${file}`]).split(/\r?\n/);
    const lost = oldLines.filter((line) => line && !lines.includes(line));
    makeFolder(path.dirname(at(repo, file)));
    if (lost.length) fs.appendFileSync(at(repo, file), `${lines.at(-1) ? "\n" : ""}${lost.join("\n")}\n`);
  }
}

/** Takes one commit's lines out of files in the index. A file in which somebody has since changed them keeps them. */
function revertLines(scratch: Repo, commit: string, files: string[]): void {
  const paths = files.map((file) => `:(literal)${file}`);
  const patch = gitBytes(scratch, ["diff-tree", "-p", "--binary", "--no-commit-id", commit, "--", ...paths]);
  if (!patch.length || tryGit(scratch, ["apply", "--cached", "--reverse", "-C1", "--whitespace=nowarn"], patch).ok)
    return;
  // Git applies all of a patch or none of it.
  if (files.length > 1) for (const file of files) revertLines(scratch, commit, [file]);
}

/** The tree of `everything` without what `commits` did since `base`. Files in `spared` stay as they are. */
export function treeWithout(
  repo: Repo,
  everything: string,
  base: string,
  commits: string[],
  shared: Set<string>,
  spared: Set<string>,
): string {
  const ownFiles = new Set(undoable([...filesChangedBy(repo, commits)]));
  const scratch = withScratchIndex(repo);
  git(scratch, ["read-tree", base]);
  const stays = ({ file, letter }: Change): boolean =>
    !ownFiles.has(file) || shared.has(file) || (letter === "D" && spared.has(file));
  stageChanges(scratch, base, everything, stays);
  const contested = new Set([...ownFiles].filter((file) => shared.has(file)));
  for (const commit of contested.size ? commits : []) {
    const files = [...filesChangedBy(repo, [commit])].filter((file) => contested.has(file));
    while (files.length) revertLines(scratch, commit, files.splice(0, FILES_PER_PATCH));
  }
  return git(scratch, ["write-tree"]);
}

/** Makes the index and the files what they are in `commit`, in time that grows only with their number. */
function checkOut(repo: Repo, commit: string, leaveOnDisk: string[]): void {
  unstage(repo, leaveOnDisk);
  tryGit(repo, ["update-index", "-q", "--refresh"]);
  git(repo, ["read-tree", "-m", "-u", git(repo, ["write-tree"]), commit]);
}

/**
 * Takes the uncommitted work off the disk, and the story's `commits` since `base` off the branch, by a new commit.
 * Other people's commits stay, and so do ignored files.
 */
export function setAside(
  checkout: Checkout,
  kind: "parked" | "leftovers",
  id: string,
  base: string,
  commits: string[],
): SetAside {
  closeOperations(checkout);
  const own = new Set(commits);
  const others = splitLines(git(checkout, ["rev-list", `${base}..HEAD`])).filter((commit) => !own.has(commit));
  const othersFiles = filesChangedBy(checkout, others);
  keepIgnoring(checkout, base, othersFiles);
  const { head, untracked } = lookAtTree(checkout);
  exclude(
    checkout,
    untracked.filter((file) => file.endsWith("/")),
    "a repository that cannot be set aside",
  );

  stageWork(checkout);
  const wholeTree = git(checkout, ["write-tree"]);
  const everything = makeCommit(checkout, head, wholeTree, `keep what ${id} left uncommitted`);
  const ignored = new Set(
    splitNul(git(checkout, ["ls-files", "-z", "--cached", "--others", "--ignored", "--exclude-standard"])),
  );
  const toUndo = everything === head ? commits : [everything, ...commits];
  const cleanTree = treeWithout(checkout, everything, base, toUndo, othersFiles, ignored);

  const what = kind === "parked" ? `the work of ${id}` : `what was left after ${id}`;
  const clean = makeCommit(checkout, head, cleanTree, `set aside ${what}`);
  const saved = makeCommit(checkout, clean, wholeTree, `bring back ${what}`);
  const ref = saved === clean ? undefined : `refs/ralph/${kind}/${id}-${saved.slice(0, 7)}`;
  if (ref) git(checkout, ["update-ref", ref, saved]);

  const taken = changesBetween(checkout, clean, saved);
  checkOut(
    checkout,
    clean,
    taken.filter(({ file, letter }) => letter === "A" && ignored.has(file)).map(({ file }) => file),
  );
  moveHead(checkout, head, clean, `set aside ${what}`);
  exclude(checkout, lookAtTree(checkout).untracked, "what cannot be set aside");
  if (checkout.tree.untracked.length) lookAtTree(checkout);
  return { ref, files: taken.map(({ file }) => file), kept: undoable(changedBetween(checkout, base, clean)) };
}

export function describeParking(id: string, { ref, files, kept }: SetAside): string[] {
  return [
    ref ? `The work of ${id} is parked at ${ref}:\n${indented(files)}` : "",
    kept.length ? `These changes stay on the branch, since they are not the story's alone:\n${indented(kept)}` : "",
  ].filter(Boolean);
}

/** The loop never resets a submodule, and the next story must not start on one that was changed. */
export function refuseStubbornWork({ tree }: Checkout): void {
  const remedy = "Commit it, or reset a submodule with git submodule update. Then run the loop again.";
  if (tree.work.length) refuse(`This could not be set aside:\n${indented(tree.work)}`, remedy);
}
