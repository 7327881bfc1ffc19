// `plop-ralph clean`: removes the lanes, and lists the saved refs. It deletes a ref only when asked.
import { existsSync, readdirSync, rmdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Command } from "commander";
import fs from "fs-extra";
import { at, type Context } from "#core/context.ts";
import { git, splitLines } from "#core/git.ts";
import { refuse } from "#core/refusal.ts";
import { StandardStreams } from "#core/terminal.ts";
import { indented } from "#core/text.ts";
import { refuseIfDriverLocked } from "../helpers/repo/locked.ts";
import { countOf } from "../helpers/wording.ts";
import { findControls } from "./run/controls.ts";
import { type Lane, Lanes } from "./run/lanes/index.ts";
import { agentsIgnoredFiles } from "./run/lanes/setup.ts";
import { registeredWorktrees, removeWorktree } from "./run/lanes/worktree.ts";
import { saveAbandonedWork } from "./run/recovery.ts";
import { withLock } from "./run/session.ts";
import { runSettings } from "./run/settings.ts";
import { provenRef, StoryStore } from "./run/stories.ts";
import { runItself } from "./run/tip-checks.ts";
import { openScaffold } from "./state/scaffold.ts";

interface Options {
  deleteRef?: string[];
  deleteRefs?: boolean;
}

export function addClean(program: Command): void {
  program
    .command("clean")
    .summary("Remove the lanes, and list the work that is saved under refs")
    .description(
      "Removes the worktrees of plop-ralph run, after saving any work that is only there. Then it lists the refs under refs/ralph/, and deletes none unless you ask.",
    )
    .option("--delete-ref <REF>", "Delete this ref. It can be repeated.", (ref: string, refs: string[] = []) => [
      ...refs,
      ref,
    ])
    .option("--delete-refs", "Delete every ref but those of stories that a run will go on with.")
    .action(clean);
}

function putIgnoredFilesAside(lane: Lane): void {
  const aside = `${lane.root}-ignored-${Date.now()}`;
  for (const file of agentsIgnoredFiles(lane)) fs.moveSync(at(lane, file), join(aside, file));
}

async function removeLanes(context: Context, lanes: Lanes): Promise<void> {
  const folders = [...registeredWorktrees(context).keys()].filter((folder) => dirname(folder) === lanes.folder);
  try {
    await saveAbandonedWork(context, lanes);
    for (const folder of folders.filter(existsSync)) {
      const number = Number(/^build-(\d+)$/.exec(basename(folder))?.[1]);
      if (number)
        await lanes.use("build", runItself(context, "clean"), async (lane) => putIgnoredFilesAside(lane), number);
    }
  } finally {
    lanes.close();
  }
  for (const folder of folders) removeWorktree(context, folder);
  context.terminal.say(
    folders.length ? `Removed ${countOf(folders.length, "lane")} from ${lanes.folder}` : "There are no lanes.",
  );
  if (!existsSync(lanes.folder)) return;
  const kept = readdirSync(lanes.folder);
  if (kept.length)
    context.terminal.say(
      `No ref can hold these, so they were put aside in ${lanes.folder}, and are yours to delete:\n${indented(kept)}`,
    );
  else rmdirSync(lanes.folder);
}

function refsInUse(context: Context): string[] {
  return StoryStore.branchesOf(context).flatMap((branch) => {
    const store = new StoryStore(context, branch);
    return store.all().flatMap(({ story }) => [store.workRef(story.id), provenRef(story.id)]);
  });
}

function tendRefs(context: Context, { deleteRef = [], deleteRefs }: Options): void {
  const { terminal } = context;
  const listing = splitLines(
    git(context, ["for-each-ref", "--format=%(refname) %(objectname:short) %(committerdate:short)", "refs/ralph"]),
  );
  const refs = listing.map((line) => line.split(" ")).map(([name = "", commit, date]) => ({ name, commit, date }));
  const inUse = refsInUse(context);
  for (const name of deleteRef) {
    if (!refs.some((ref) => ref.name === name))
      refuse(`There is no saved ref ${name}.`, "plop-ralph clean lists them.");
    if (inUse.includes(name))
      refuse(`${name} is work that a run will go on with.`, "To start that story over: plop-ralph retry ID --fresh");
  }

  const doomed = refs.filter(({ name }) => deleteRef.includes(name) || (deleteRefs && !inUse.includes(name)));
  for (const { name, commit } of doomed) {
    git(context, ["update-ref", "-d", name]);
    terminal.say(`Deleted ${name} (was ${commit}).`);
  }
  const left = refs.filter((ref) => !doomed.includes(ref));
  if (!left.length) {
    terminal.say("No work is saved under refs/ralph/.");
    return;
  }
  const lines = left.map(
    ({ name, date }) => `${date}  ${name}${inUse.includes(name) ? "  (a run will go on with it)" : ""}`,
  );
  terminal.say(`Saved work:\n${indented(lines, Infinity)}`);
  terminal.say(
    "Look at one with git show REF. Delete one with --delete-ref REF, or all that no run needs with --delete-refs.",
  );
}

async function clean(options: Options): Promise<void> {
  const repo = openScaffold();
  const terminal = new StandardStreams();
  refuseIfDriverLocked(repo.root);
  const { prd } = findControls({ ...repo, terminal });
  await withLock(repo, prd.branchName, terminal, async (context) => {
    await removeLanes(context, new Lanes({ home: context, settings: () => runSettings(prd) }));
    tendRefs(context, options);
  });
}
