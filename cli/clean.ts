// `plop-ralph clean`: removes the lanes, and lists the saved refs. It deletes a ref only when asked.

import type { Command } from "commander";
import type { Context } from "../helpers/core/context.ts";
import { StandardStreams } from "../helpers/core/terminal.ts";
import { indented } from "../helpers/core/text.ts";
import { refuse } from "../helpers/core/user-error.ts";
import { updateRefs } from "../helpers/git/refs.ts";
import { openScaffold } from "../helpers/history/locate.ts";
import { findControls } from "../helpers/run/controls.ts";
import { listSavedRefs, removeLanes } from "../helpers/run/session/clean.ts";
import { withLedger } from "../helpers/run/session/send.ts";
import { committedRef, KEEP_REFS } from "../helpers/run/work.ts";
import { refuseIfDriverLocked } from "../helpers/scaffold/locked.ts";
import { countOf } from "../helpers/text/wording.ts";

interface Options {
  deleteRef?: string[];
  deleteRefs?: boolean;
}

export function addClean(program: Command): void {
  program
    .command("clean")
    .summary("Remove the lanes, and list the work that is saved under refs")
    .description(
      "Removes the lanes of plop-ralph run, after saving any work that is only there. Then it lists the refs under refs/ralph/, and deletes none unless you ask.",
    )
    .option("--delete-ref <REF>", "Delete this ref. It can be repeated.", (ref: string, refs: string[] = []) => [
      ...refs,
      ref,
    ])
    .option("--delete-refs", "Delete every ref but those of stories that a run will go on with.")
    .action(clean);
}

async function tendRefs(context: Context, { deleteRef = [], deleteRefs }: Options): Promise<void> {
  const { terminal } = context;
  const refs = (await listSavedRefs(context)).filter(({ name }) => !name.startsWith(`${KEEP_REFS}/parked/`));
  for (const name of deleteRef) {
    const { use } =
      refs.find((ref) => ref.name === name) ?? refuse(`There is no saved ref ${name}.`, "plop-ralph clean lists them.");
    if (use)
      refuse(`${name} must stay: ${use}.`, "To start that story over, in its worktree: plop-ralph retry ID --fresh");
  }

  const doomed = refs.filter(({ name, use }) => deleteRef.includes(name) || (deleteRefs && !use));
  await updateRefs(
    context,
    doomed.flatMap(({ name }) => [...new Set([name, committedRef(name)])]).map((name) => [name]),
  );
  for (const { name, commit } of doomed) terminal.print(`Deleted ${name} (was ${commit}).`);

  // A story's work stands for the other commits that its stage keeps.
  const left = refs.filter((ref) => !doomed.includes(ref) && !(ref.use && ref.name.startsWith(KEEP_REFS)));
  if (!left.length) return terminal.print("No work is saved under refs/ralph/.");
  const lines = left.map(({ name, date, use }) => `${date}  ${name}${use ? `  (${use})` : ""}`);
  terminal.print(`Saved work:\n${indented(lines, Infinity)}`);
  terminal.print(
    "Look at one with git show REF. Delete one with --delete-ref REF, or all that no run needs with --delete-refs.",
  );
}

async function clean(options: Options): Promise<void> {
  const repo = await openScaffold();
  const terminal = new StandardStreams();
  refuseIfDriverLocked(repo.root);
  const { prd } = await findControls({ ...repo, terminal });
  await withLedger(repo, prd, async (context, _, lanes) => {
    const { count, aside } = await removeLanes(context, lanes);
    terminal.print(count ? `Removed ${countOf(count, "lane")} from ${lanes.folder}` : "There are no lanes.");
    if (aside.length)
      terminal.print(
        `No ref can hold these, so they were put aside in ${lanes.folder}, and are yours to delete:\n${indented(aside)}`,
      );
    await tendRefs(context, options);
  });
}
