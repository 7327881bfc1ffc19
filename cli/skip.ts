// `plop-ralph skip`: blocks a story, so that the loop goes on without it.

import type { Command } from "commander";
import { listStories, storiesBehind } from "../helpers/backlog/dependents.ts";
import { NOTES } from "../helpers/backlog/notes.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { cancelled } from "../helpers/interview/interviewer.ts";
import { notEmpty } from "../helpers/interview/validators.ts";
import type { CommandContext } from "../helpers/run/backlog-file.ts";
import { readBacklogFile } from "../helpers/run/backlog-file.ts";
import { passedRefusal } from "../helpers/run/requests.ts";
import { describeDriversWork, hasDriversWork } from "../helpers/run/session/handover.ts";
import { send } from "../helpers/run/session/send.ts";
import { askYesNo } from "../helpers/terminal/ask.ts";
import { checked } from "./flags/checked.ts";
import { storyNamed, withBacklog } from "./workplace.ts";

interface Options {
  note?: string;
  yes?: boolean;
}

export function addSkip(program: Command): void {
  program
    .command("skip")
    .summary("Set a story aside, and keep its work")
    .description(
      "Blocks a story, so that the loop goes on without it. Its agent is ended, its work is kept under a ref, and plop-ralph retry brings it back.",
    )
    .argument("<ID>", "The story, as 3 or US-003.")
    .option("--note <TEXT>", "Why, for the story's notes.", checked(notEmpty))
    .option("-y, --yes", "Do not ask, even if other stories wait on it.")
    .action((word: string, options: Options) => withBacklog((place) => skip(place, word, options)));
}

async function skip(place: CommandContext, word: string, { note, yes }: Options): Promise<void> {
  const { repo, terminal } = place;
  const { prd } = await readBacklogFile(repo);
  const story = storyNamed(prd, word);
  const { id } = story;
  if (story.status === "passed") throw new UserError(passedRefusal(id));
  const behind = storiesBehind(prd, story);
  if (behind.length) {
    terminal.print(`These wait on ${id}, and will not start while it is skipped:\n${listStories(behind)}`);
    if (!yes && terminal.prompter && !(await askYesNo(terminal.prompter, `Skip ${id}?`, true))) throw cancelled();
  } else terminal.print(`No open story depends on ${id}.`);

  const { parked: ref } = await send(place, { kind: "skip", id, note });
  terminal.print(`Skipped ${id}: ${story.title}`);
  if (ref) terminal.print(NOTES.parked(ref));
  if (hasDriversWork(repo, prd, story)) terminal.print(describeDriversWork(id));
  terminal.print(`Bring it back with: plop-ralph retry ${id}`);
}
