// Removing the lanes, and finding out which saved refs a run still needs.

import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Context, Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { readText, remove } from "../../core/files.ts";
import { splitLines } from "../../core/git-output.ts";
import { PRD } from "../../core/paths.ts";
import { removeTree } from "../../files/remove-tree.ts";
import { otherWorktrees } from "../../git/checkout.ts";
import { git } from "../../git/client.ts";
import { assignmentIn, parkAbandonedWork } from "../lanes/assignment.ts";
import { lanesIn } from "../lanes/folder.ts";
import { ignoredFolder } from "../lanes/ignored-files.ts";
import type { Lanes } from "../lanes/index.ts";
import { logContext } from "../lanes/index.ts";
import { StoryStore } from "../store.ts";
import { branchKey, KEEP_REFS, provenRef, workRef } from "../work.ts";

export interface SavedRef {
  name: string;
  commit: string;
  date: string;
  /** Why it must stay, if it must. */
  use?: "a run will go on with it" | "it belongs to another worktree's loop";
}

/** Gives how many there were, and the paths of what was put aside in their folder. */
export async function removeLanes(context: Context, lanes: Lanes): Promise<{ count: number; aside: string[] }> {
  const folders = lanesIn(lanes.folder);
  for (const folder of folders) {
    if (assignmentIn(folder))
      await parkAbandonedWork(await lanes.laneAt(folder, "build", 0, logContext(context, "clean")));
    await removeTree(folder);
  }
  const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
  const ignored = ignoredFolder(lanes.folder);
  const aside = [
    ...namesIn(ignored).map((name) => join(basename(ignored), name)),
    ...namesIn(lanes.folder).filter((name) => !["owner", basename(ignored)].includes(name)),
  ];
  if (!aside.length) remove(lanes.folder);
  return { count: folders.length, aside };
}

/** The starts of the names of the refs that this work tree's stories have. A damaged file keeps its refs too. */
function prefixesInUse(repo: Repo): string[] {
  return StoryStore.allOf(repo).flatMap((store) =>
    store
      .ids()
      .flatMap((id) => [workRef(store.branch, id), provenRef(id), `${KEEP_REFS}/${branchKey(store.branch)}/${id}`]),
  );
}

export async function listSavedRefs(repo: Repo): Promise<SavedRef[]> {
  const others = otherWorktrees(repo);
  const [own, theirs] = [prefixesInUse(repo), others.flatMap(prefixesInUse)];
  // A parked ref has no state. It belongs to the backlog whose notes name it.
  const [backlog, theirBacklogs] = [readText(at(repo, PRD)), others.map((other) => readText(at(other, PRD))).join()];
  const useOf = (name: string): SavedRef["use"] => {
    const isAmong = (prefixes: string[]): boolean => prefixes.some((prefix) => `${name}-`.startsWith(`${prefix}-`));
    if (isAmong(own)) return "a run will go on with it";
    const isTheirs = isAmong(theirs) || (theirBacklogs.includes(name) && !backlog.includes(name));
    return isTheirs ? "it belongs to another worktree's loop" : undefined;
  };

  const format = "--format=%(refname) %(objectname:short) %(committerdate:short)";
  const rows = splitLines(await git(repo, ["for-each-ref", format, "refs/ralph"])).map((line) => line.split(" "));
  return rows.map(([name = "", commit = "", date = ""]) => ({ name, commit, date, use: useOf(name) }));
}
