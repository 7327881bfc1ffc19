// The questions about one story, and the ways to ask for several.
import type { TypedStory } from "../backlog/types.ts";
import { askWord } from "../terminal/ask.ts";
import type { Interviewer } from "./interviewer.ts";
import { type Question, rowsOf } from "./question.ts";
import { Questionnaire } from "./questionnaire.ts";
import { notEmpty, numberIn, oneLine, storyIds, wholeNumber } from "./validators.ts";

/** Each is a field of a story. `--story` starts one, and the other flags belong to the story before them. */
const ROWS = {
  title: {
    flag: "--story <TITLE>",
    help: "A story (repeats)",
    type: "text",
    label: "Title",
    message: "Title:",
    validate: oneLine,
  },
  description: {
    flag: "--story-description <TEXT>",
    help: "The description of the story before it",
    type: "text",
    label: "Description",
    message: "Description:",
    default: ({ title }) => title,
  },
  acceptanceCriteria: {
    flag: "--criterion <TEXT>",
    help: "A criterion of the story before it",
    type: "list",
    label: "Criteria",
    item: "Criterion",
    message: ({ title }) => `Acceptance criteria for "${title}"?`,
    validate: notEmpty,
  },
  dependsOn: {
    flag: "--depends-on <ID>",
    help: "A story that must pass before the story before it starts",
    type: "list",
    label: "Depends on",
    item: "Dependency",
    message: "Which stories must pass first? Give ids, such as 3.",
    optional: true,
    validate: storyIds,
  },
  checks: {
    flag: "--story-check <COMMAND>",
    help: "A command that only the story before it must pass",
    type: "list",
    label: "Checks",
    item: "Check",
    message: "Commands that this story must pass, besides the project's?",
    optional: true,
    validate: oneLine,
  },
  model: {
    flag: "--story-model <NAME>",
    help: "The model for the story before it",
    type: "text",
    label: "Model",
    message: "Its model (empty for the agent's default):",
    optional: true,
    validate: oneLine,
  },
} satisfies Record<string, Question<TypedStory>>;

type StoryField = keyof typeof ROWS;
export const STORY_QUESTIONS: Record<StoryField, Question<TypedStory>> = ROWS;

export function storyQuestionnaire(
  interviewer: Interviewer,
  title?: string,
): Questionnaire<StoryField, TypedStory, undefined> {
  return new Questionnaire(interviewer, STORY_QUESTIONS, undefined, title);
}

/** Every question about one story. `seed` suggests its title. */
export async function askStory(interviewer: Interviewer, seed = ""): Promise<TypedStory> {
  const questions = storyQuestionnaire(interviewer);
  const title = String(await questions.ask("title", { title: seed }, seed));
  return questions.settle(
    { title },
    rowsOf(STORY_QUESTIONS).map(([field]) => field),
  );
}

/** Asks for the criteria of each story that has none, where its title may not stand in. */
export async function withCriteria(interviewer: Interviewer, given: readonly TypedStory[]): Promise<TypedStory[]> {
  const stories: TypedStory[] = [];
  for (const story of given) {
    const open = story.acceptanceCriteria?.length ? story : { ...story, acceptanceCriteria: undefined };
    stories.push(await storyQuestionnaire(interviewer, story.title).settle(open, ["acceptanceCriteria"]));
  }
  return stories;
}

/** For a new backlog: a list of titles, and then the criteria of each. */
export async function askStoryList(interviewer: Interviewer): Promise<TypedStory[]> {
  const prompter = interviewer.prompterFor({
    topic: "the stories",
    name: "stories or from",
    flags: "--story TITLE or --from PATH",
  });
  const message = 'Minimum success criteria? List 3-5 stories ("user can do X"), one a line, then an empty line.';
  let titles = await prompter.lines(message);
  while (titles.length === 0) titles = await prompter.lines("The loop needs at least one story.");
  const stories: TypedStory[] = [];
  for (const title of titles) {
    const acceptanceCriteria = await prompter.lines(
      `Criteria for "${title}"? One a line; with none, the title is used.`,
    );
    stories.push({ title, acceptanceCriteria });
  }
  return stories;
}

/** For a backlog that exists: how many, and then each in full. The hint is only ever a suggestion for the first title. */
export async function askEachStory(interviewer: Interviewer, hint: string): Promise<TypedStory[]> {
  const flags = "--story TITLE with --criterion TEXT, or --from PATH";
  const prompter = interviewer.prompterFor({ topic: "the new stories", name: "stories or from", flags });
  let seed = hint;
  if (hint) {
    interviewer.print(`You wrote: "${hint}"`);
    const verdict = await askWord(prompter, "Use this as the seed for new stories?", ["y", "edit", "discard"], "y");
    if (verdict === "edit") seed = await prompter.text({ message: "Seed:", prefill: hint, editing: true });
    if (verdict === "discard") seed = "";
  }
  const count = numberIn(
    await prompter.text({ message: "How many new stories to append?", prefill: "1", validate: wholeNumber }),
  );
  const stories: TypedStory[] = [];
  for (let number = 1; number <= count; number++) {
    interviewer.print(`Story ${number} of ${count}`);
    stories.push(await askStory(interviewer, number === 1 ? seed : ""));
  }
  return stories;
}
