// `plop-ralph remove`: takes a story out of the backlog for good.

import type { Command } from "commander";
import { listStories } from "../helpers/backlog/dependents.ts";
import { NOTES, refsInNotes } from "../helpers/backlog/notes.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { cancelled } from "../helpers/interview/interviewer.ts";
import type { CommandContext } from "../helpers/run/backlog-file.ts";
import { readBacklogFile } from "../helpers/run/backlog-file.ts";
import { lastStoryRefusal } from "../helpers/run/requests.ts";
import { describeDriversWork, hasDriversWork } from "../helpers/run/session/handover.ts";
import { send } from "../helpers/run/session/send.ts";
import { askYesNo } from "../helpers/terminal/ask.ts";
import { storyNamed, withBacklog } from "./workplace.ts";

export function addRemove(program: Command): void {
  program
    .command("remove")
    .summary("Take a story out of the backlog, and keep its work")
    .description(
      "Deletes a story from prd.json, and from the dependencies of the others. Its agent is ended, and its work is kept under a ref.",
    )
    .argument("<ID>", "The story, as 3 or US-003.")
    .option("-y, --yes", "Do not ask.")
    .action((word: string, { yes = false }) => withBacklog((place) => removeStory(place, word, yes)));
}

async function removeStory(place: CommandContext, word: string, yes: boolean): Promise<void> {
  const { repo, terminal } = place;
  const { prd } = await readBacklogFile(repo);
  const story = storyNamed(prd, word);
  const { id, title } = story;
  if (prd.userStories.length === 1) throw new UserError(lastStoryRefusal(id));
  const dependents = prd.userStories.filter(({ dependsOn }) => dependsOn?.includes(id));
  terminal.print(
    dependents.length
      ? `These depend on ${id}, and will no longer wait for it:\n${listStories(dependents)}`
      : `No story depends on ${id}.`,
  );
  if (story.status === "passed") terminal.print(`${id} has passed, and its work stays on the branch.`);
  if (!yes) {
    if (!terminal.prompter) throw new UserError(`There is no terminal to ask whether to remove ${id}. Pass --yes.`);
    if (!(await askYesNo(terminal.prompter, `Remove ${id}, "${title}"?`, false))) throw cancelled();
  }

  const ref = (await send(place, { kind: "remove", id })).parked ?? refsInNotes(story).at(-1);
  terminal.print(`Removed ${id}: ${title}`);
  if (ref) terminal.print(NOTES.parked(ref));
  if (hasDriversWork(repo, prd, story)) terminal.print(describeDriversWork(id));
}
