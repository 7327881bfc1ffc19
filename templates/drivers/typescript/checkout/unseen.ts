// What the checks can see and a commit lacks, although `git status` calls the tree clean.
import fs from "node:fs";
import { at, type Context, type WorkTree } from "../core/context.ts";
import { type Change, git, splitLines, splitNul, type Tree, tryGit } from "../core/git.ts";
import { nameFiles, pointersIn } from "../core/work.ts";

/** Lower case is assume-unchanged, and S is skip-worktree. */
const OVERLOOKED = /^([a-zS]) 100\d+ (\w+) \d\t(.+)$/;

function overlookedEdits(repo: WorkTree): string[] {
  const entries = splitNul(git(repo, ["ls-files", "-z", "-v", "--stage"])).flatMap((entry) => {
    const [, flag, hash, file] = OVERLOOKED.exec(entry) ?? [];
    return file ? [{ flag, hash, file, exists: fs.existsSync(at(repo, file)) }] : [];
  });
  // A sparse checkout leaves its skip-worktree files out.
  const deleted = entries.filter(({ flag = "", exists }) => !exists && flag.toLowerCase() !== "s");
  const present = entries.filter(({ exists }) => exists);
  const paths = present.map(({ file }) => `${file}\n`).join("");
  const hashes = paths ? splitLines(tryGit(repo, ["hash-object", "--stdin-paths"], paths).out) : [];
  return [
    ...deleted.map(({ file }) => `deleted ${file}`),
    ...present.flatMap(({ hash, file }, index) => (hashes[index] === hash ? [] : [`${hashes[index]} ${file}`])),
  ];
}

/**
 * Edits to files that git was told to overlook, and untracked files in submodules.
 * Each is a word that stands for its content, a space, and its path.
 */
export function hiddenChanges(repo: WorkTree, tree: Tree): string[] {
  const inSubmodules = tree.untidySubmodules.flatMap((folder) => {
    const untracked = splitNul(git(repo, ["-C", folder, "ls-files", "-z", "--others", "--exclude-standard"]));
    return untracked.map((file) => `untracked ${folder}/${file}`);
  });
  return [...overlookedEdits(repo), ...inSubmodules];
}

export function nameHidden(changes: string[]): string {
  return nameFiles(changes.map((change) => change.slice(change.indexOf(" ") + 1)));
}

/** An ignore rule may be hiding source, but mostly it hides build output, so these are only named. */
export function newlyIgnored(context: Context, before: Tree, after: Tree): string[] {
  const known = new Set(before.ignored);
  const ignored = after.ignored.filter((file) => !known.has(file));
  if (ignored.length)
    context.terminal.say(`  New, and in no commit since git ignores it: ${nameFiles(ignored)}`, "yellow");
  return ignored;
}

export function warnOfUnpushedSubmodules(context: Context, changes: Change[]): void {
  for (const folder of pointersIn(changes)) {
    if (!tryGit(context, ["-C", folder, "rev-list", "-1", "HEAD", "--not", "--remotes"]).out) continue;
    context.terminal.warn(`The submodule ${folder} is at a commit that only this clone has. Push it with the branch.`);
  }
}
