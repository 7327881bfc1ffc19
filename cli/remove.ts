// `plop-ralph remove`: takes a story out of the backlog for good.
import type { Command } from "commander";
import { cancelled } from "../helpers/interview/interviewer.ts";
import type { Prd, Story } from "../helpers/prd/types.ts";
import { askYesNo } from "../helpers/terminal/ask.ts";
import { UserError } from "../helpers/user-error.ts";
import { withdrawAndPark } from "./backlog/begun.ts";
import { listStories } from "./backlog/dependents.ts";
import { changeBacklog, readBacklogFile } from "./backlog/file.ts";
import { NOTES, refsInNotes } from "./backlog/notes.ts";
import { storyNamed, type Workplace, withBacklog } from "./backlog/open.ts";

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

function withoutStory(prd: Prd, id: string): Prd {
  const withoutDependency = (story: Story): Story => {
    if (!story.dependsOn?.includes(id)) return story;
    const others = story.dependsOn.filter((other) => other !== id);
    return { ...story, dependsOn: others.length ? others : undefined };
  };
  return { ...prd, userStories: prd.userStories.filter((story) => story.id !== id).map(withoutDependency) };
}

async function removeStory(place: Workplace, word: string, yes: boolean): Promise<void> {
  const { repo, terminal } = place;
  const { prd } = readBacklogFile(repo);
  const story = storyNamed(prd, word);
  const { id, title } = story;
  if (prd.userStories.length === 1) {
    throw new UserError(
      `${id} is the only story, and a backlog needs one. Add another first with plop-ralph amend, or start a new backlog with plop-ralph next.`,
    );
  }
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

  const withdraw = (): Promise<void> => changeBacklog(place, `remove ${id}`, (now) => withoutStory(now, id));
  const ref = (await withdrawAndPark(place, prd, story, withdraw)) ?? refsInNotes(story).at(-1);
  terminal.print(`Removed ${id}: ${title}`);
  if (ref) terminal.print(NOTES.parked(ref));
}
