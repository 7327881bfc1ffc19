// `plop-ralph skip`: blocks a story, so that the loop goes on without it.
import type { Command } from "commander";
import { withStory } from "#core/prd.ts";
import { cancelled } from "../helpers/interview/interviewer.ts";
import { notEmpty } from "../helpers/interview/validators.ts";
import type { Prd, Story } from "../helpers/prd/types.ts";
import { askYesNo } from "../helpers/terminal/ask.ts";
import { UserError } from "../helpers/user-error.ts";
import { withdrawAndPark } from "./backlog/begun.ts";
import { listStories, storiesBehind } from "./backlog/dependents.ts";
import { changeBacklog, readBacklogFile } from "./backlog/file.ts";
import { NOTES, refsInNotes, withNotes } from "./backlog/notes.ts";
import { storyNamed, type Workplace, withBacklog } from "./backlog/open.ts";
import { checked } from "./backlog/options.ts";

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

function unpassedStory(prd: Prd, word: string): Story {
  const story = storyNamed(prd, word);
  if (story.status !== "passed") return story;
  throw new UserError(`${story.id} has passed, so there is nothing to skip. To undo it, revert its commit with git.`);
}

async function skip(place: Workplace, word: string, { note, yes }: Options): Promise<void> {
  const { repo, terminal } = place;
  const { prd } = readBacklogFile(repo);
  const story = unpassedStory(prd, word);
  const { id } = story;
  const behind = storiesBehind(prd, story);
  if (behind.length) {
    terminal.print(`These wait on ${id}, and will not start while it is skipped:\n${listStories(behind)}`);
    if (!yes && terminal.prompter && !(await askYesNo(terminal.prompter, `Skip ${id}?`, true))) throw cancelled();
  } else terminal.print(`No open story depends on ${id}.`);

  const block = (now: Prd): Prd => {
    const current = unpassedStory(now, id);
    if (current.status === "blocked" && !note) return now;
    return withStory(now, { ...withNotes(current, NOTES.skipped(note)), status: "blocked" });
  };
  const ref = await withdrawAndPark(place, prd, story, () => changeBacklog(place, `skip ${id}`, block));
  if (ref) {
    await changeBacklog(place, `note where the work of ${id} is`, (now) => {
      const current = storyNamed(now, id);
      return refsInNotes(current).at(-1) === ref ? now : withStory(now, withNotes(current, NOTES.parked(ref)));
    });
  }
  terminal.print(`Skipped ${id}: ${story.title}`);
  if (ref) terminal.print(NOTES.parked(ref));
  terminal.print(`Bring it back with: plop-ralph retry ${id}`);
}
