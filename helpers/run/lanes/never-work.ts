// What is no story's work, even if its agent commits it.

import { posix } from "node:path";
import type { Change } from "../../core/git-output.ts";
import { splitNul } from "../../core/git-output.ts";
import { git } from "../../git/client.ts";
import { readBlobs } from "../../git/objects.ts";
import { changesBetween } from "../../git/refs.ts";
import { treeWithChanges } from "../../git/trees.ts";
import { testPaths } from "../../proof/test-paths.ts";
import { copiedFiles } from "./copied-files.ts";
import type { Lane } from "./index.ts";

const LINK = "120000";

/** With a slash at the end. A test's fixture may be made to look like one. */
function dependencyFolderOf(file: string): string | undefined {
  const [, parent = "", name] = /^(|.*?\/)(node_modules|\.venv)(\/|$)/.exec(file) ?? [];
  return name && !testPaths()(parent) ? `${parent}${name}/` : undefined;
}

/** The dependency folders that hold any of these files, and in which the base tracks nothing. */
export async function newDependencyFolders(lane: Lane, base: string, files: string[]): Promise<string[]> {
  const folders = [...new Set(files.flatMap((file) => dependencyFolderOf(file) ?? []))];
  if (!folders.length) return [];
  const tracked = splitNul(
    await git(lane, ["ls-tree", "-z", "--name-only", base, "--", ...folders.map((folder) => folder.slice(0, -1))]),
  );
  return folders.filter((folder) => !tracked.includes(folder.slice(0, -1)));
}

export function leavesRepo(link: string, target: string): boolean {
  return /^([/~\\]|\w:)/.test(target) || /^\.\.(\/|$)/.test(posix.join(posix.dirname(link), target));
}

/** Those of the changes that are copied files, new dependency folders, or links that leave the repo. */
export async function neverWorkAmong(lane: Lane, base: string, changes: Change[]): Promise<string[]> {
  const present = changes.filter(({ letter }) => letter !== "D");
  const links = present.filter(({ mode }) => mode === LINK);
  const targets = links.length
    ? await readBlobs(
        lane,
        links.map(({ hash }) => hash),
      )
    : new Map();
  const paths = [
    ...(await copiedFiles(lane)),
    ...(await newDependencyFolders(
      lane,
      base,
      present.map(({ file }) => file),
    )),
  ];
  const [files, folders] = [new Set(paths), paths.filter((path) => path.endsWith("/"))];
  const isForeign = ({ file, mode, hash, letter }: Change): boolean =>
    (letter === "A" && (files.has(file) || folders.some((folder) => `${file}/`.startsWith(folder)))) ||
    (mode === LINK && leavesRepo(file, String(targets.get(hash))));
  return present.filter(isForeign).map(({ file }) => file);
}

/** The tree of `treeish`, with these files as they are in `base`. */
export async function treeWithout(lane: Lane, base: string, treeish: string, files: string[]): Promise<string> {
  if (!files.length) return treeish;
  const unwanted = new Set(files);
  const undoing = (await changesBetween(lane, treeish, base)).filter(({ file }) => unwanted.has(file));
  return treeWithChanges(lane, treeish, undoing);
}
