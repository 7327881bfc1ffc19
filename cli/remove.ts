// `plop-ralph remove`: takes a story out of the backlog for good.

import type { Command } from "commander";
import { listStories } from "../helpers/backlog/dependents.ts";
import { NOTES, refsInNotes } from "../helpers/backlog/notes.ts";
import { requirementsLostWith } from "../helpers/backlog/removal.ts";
import type { Prd, Story } from "../helpers/backlog/types.ts";
import { only } from "../helpers/core/paths.ts";
import { indented, oneLine } from "../helpers/core/text.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { nameFiles } from "../helpers/core/work.ts";
import { changedBetween } from "../helpers/git/refs.ts";
import { rangesToRevert } from "../helpers/history/reverting.ts";
import { cancelled } from "../helpers/interview/interviewer.ts";
import type { CommandContext } from "../helpers/run/backlog-file.ts";
import { readBacklogFile } from "../helpers/run/backlog-file.ts";
import { lastStoryRefusal } from "../helpers/run/requests.ts";
import { describeDriversWork, hasDriversWork } from "../helpers/run/session/handover.ts";
import { send } from "../helpers/run/session/send.ts";
import { askYesNo } from "../helpers/terminal/ask.ts";
import type { ChangeOptions } from "./branch-change.ts";
import { changeBranch, withChangeOptions } from "./branch-change.ts";
import { storyNamed, withBacklog } from "./workplace.ts";

interface Options extends ChangeOptions {
  yes?: boolean;
  revert?: boolean;
}

export function addRemove(program: Command): void {
  const command = program
    .command("remove")
    .summary("Take a story out of the backlog, and with --revert its code too")
    .description(
      "Deletes a story from prd.json, and from the dependencies of the others. Its agent is ended, and its work is kept under a ref.",
    )
    .argument("<ID>", "The story, as 3 or US-003.")
    .option("-y, --yes", "Do not ask.")
    .option("--revert", "Take a landed story's code out again, with a commit that passes the checks.");
  withChangeOptions(command).action((word: string, options: Options) =>
    withBacklog((place) => removeStory(place, word, options)),
  );
}

function describeConsequences(prd: Prd, { id, status }: Story, reverts: boolean): string {
  const dependents = prd.userStories.filter(({ dependsOn }) => dependsOn?.includes(id));
  const fate = reverts ? "must do without its code" : "will no longer wait for it";
  const dropped = requirementsLostWith(prd, id, reverts).map(oneLine);
  const lines = [
    dependents.length
      ? `These depend on ${id}, and ${fate}:\n${listStories(dependents)}`
      : `No story depends on ${id}.`,
    dropped.length > 0 && `These requirements need it, so they go too:\n${indented(dropped)}`,
    status === "passed" &&
      !reverts &&
      `${id} has passed, and its work stays on the branch. --revert would take that out.`,
  ];
  return lines.filter(Boolean).join("\n");
}

async function removeStory(place: CommandContext, word: string, options: Options): Promise<void> {
  const { repo, terminal } = place;
  const { yes, revert = false } = options;
  if (!revert && (options.push || options.sandbox)) throw new UserError("--push and --sandbox go with --revert.");
  const { prd, scaffold } = await readBacklogFile(repo);
  const story = storyNamed(prd, word);
  const { id, title } = story;
  if (prd.userStories.length === 1) throw new UserError(lastStoryRefusal(id));
  const ranges = revert ? await rangesToRevert(repo, scaffold.branch?.tip ?? "HEAD", prd, story) : [];
  const files = await Promise.all(ranges.map(({ base, commit }) => changedBetween(repo, base, commit)));
  if (revert) terminal.print(`${id} changed ${nameFiles(only("work", [...new Set(files.flat())])) || "no file"}.`);
  terminal.print(describeConsequences(prd, story, revert));
  if (!yes) {
    if (!terminal.prompter) throw new UserError(`There is no terminal to ask whether to remove ${id}. Pass --yes.`);
    const question = `Remove ${id}, "${title}"${revert ? ", and its code" : ""}?`;
    if (!(await askYesNo(terminal.prompter, question, false))) throw cancelled();
  }

  if (revert) {
    const landed = await changeBranch(place, { reverts: id, name: id }, options);
    if (landed) terminal.print(`Removed ${id} and its code in ${landed.slice(0, 7)}.`);
    return;
  }
  const ref = (await send(place, { kind: "remove", id })).parked ?? refsInNotes(story).at(-1);
  terminal.print(`Removed ${id}: ${title}`);
  if (ref) terminal.print(NOTES.parked(ref));
  if (hasDriversWork(repo, prd, story)) terminal.print(describeDriversWork(id));
}
