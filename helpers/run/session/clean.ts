// Removing the lanes, and finding out which saved refs a run still needs.

import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import fs from "fs-extra";
import type { Context, Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { readText, remove } from "../../core/files.ts";
import { splitLines } from "../../core/git-output.ts";
import { PRD } from "../../core/paths.ts";
import { linkedWorktrees, otherWorktrees } from "../../git/checkout.ts";
import { git } from "../../git/client.ts";
import type { Lane, Lanes } from "../lanes/index.ts";
import { logContext } from "../lanes/index.ts";
import { agentsIgnoredFiles } from "../lanes/setup.ts";
import { removeWorktree } from "../lanes/worktree.ts";
import { StoryStore } from "../store.ts";
import { branchKey, KEEP_REFS, provenRef, workRef } from "../work.ts";

export interface SavedRef {
  name: string;
  commit: string;
  date: string;
  /** Why it must stay, if it must. */
  use?: "a run will go on with it" | "it belongs to another worktree's loop";
}

async function putIgnoredFilesAside(lane: Lane): Promise<void> {
  const aside = `${lane.root}-ignored-${Date.now()}`;
  for (const file of await agentsIgnoredFiles(lane)) await fs.move(at(lane, file), join(aside, file));
}

/** Gives how many there were, and the names of what was put aside in their folder. */
export async function removeLanes(context: Context, lanes: Lanes): Promise<{ count: number; aside: string[] }> {
  const folders = [...linkedWorktrees(context).keys()].filter((folder) => dirname(folder) === lanes.folder);
  for (const folder of folders) {
    const number = Number(/^build-(\d+)$/.exec(basename(folder))?.[1]);
    if (number && existsSync(folder))
      await lanes.use("build", logContext(context, "clean"), putIgnoredFilesAside, number);
    await removeWorktree(context, folder);
  }
  const aside = existsSync(lanes.folder) ? readdirSync(lanes.folder) : [];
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
