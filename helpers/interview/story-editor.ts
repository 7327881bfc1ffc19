import { findCycle } from "../backlog/cycle.ts";
import { renumber, storiesAfter } from "../backlog/numbering.ts";
import { changedFields, withFields } from "../backlog/revision.ts";
import type { Story } from "../backlog/types.ts";
import { UserError } from "../core/user-error.ts";
import type { Choice } from "../terminal/terminal.ts";
import type { Interviewer } from "./interviewer.ts";
import { askStory, storyQuestionnaire } from "./stories.ts";
import { numberIn, wholeNumber } from "./validators.ts";

/** An entry of an edit menu. Choosing it makes one change, and gives the result. */
export type Edit<Result> = Choice<() => Promise<Result>>;

export async function chooseEdit<Result>(
  interviewer: Interviewer,
  edits: Edit<Result>[],
  unchanged: Result,
  message = "What should change?",
): Promise<Result> {
  const nothing = { name: "Nothing", value: async () => unchanged };
  const edit = await interviewer.prompterToConfirm("an edit").select(message, [...edits, nothing]);
  return edit();
}

/** The same entries, for the larger whole that their result is a part of. */
export function editsOf<Part, Whole>(edits: Edit<Part>[], wholeWith: (part: Part) => Whole): Edit<Whole>[] {
  return edits.map(({ name, value }) => ({ name, value: async () => wholeWith(await value()) }));
}

/** The entries that change the fields of one of `all`. Its id and its place stay, so these suit the backlog too. */
export function fieldEdits(interviewer: Interviewer, story: Story, all: readonly Story[]): Edit<Story>[] {
  return editsOf(storyQuestionnaire(interviewer).edits(story), (answers) => {
    try {
      const edited = withFields(story, changedFields(story, { ...story, ...answers }), all);
      const cycle = findCycle(all.map((other) => (other.id === story.id ? edited : other)));
      if (cycle) throw new UserError(`Stories would depend on each other in a cycle: ${cycle.join(" -> ")}.`);
      return edited;
    } catch (error) {
      // A mistake here must not cost the user their other edits.
      if (!(error instanceof UserError)) throw error;
      interviewer.warn(`${error.message} That change is left out.`);
      return story;
    }
  });
}

/** The entries that change, move, remove or add a new story. The `existing` ones are never offered. */
export function storyEdits(interviewer: Interviewer, existing: readonly Story[], stories: Story[]): Edit<Story[]>[] {
  const add = async (): Promise<Story[]> => [
    ...stories,
    ...storiesAfter([...existing, ...stories], [await askStory(interviewer)]),
  ];
  return [
    ...stories.map((story) => ({
      name: `${story.id} ${story.title}`,
      value: () => editStory(interviewer, existing, stories, story),
    })),
    { name: "Add a story", value: add },
  ];
}

function editStory(
  interviewer: Interviewer,
  existing: readonly Story[],
  stories: Story[],
  story: Story,
): Promise<Story[]> {
  const others = stories.filter((other) => other !== story).sort((one, other) => one.priority - other.priority);
  const move = async (): Promise<Story[]> => {
    const question = { message: `New position, from 1 to ${stories.length}:`, validate: wholeNumber };
    const position = numberIn(await interviewer.prompterToConfirm("an edit").text(question));
    return renumber(existing, others.toSpliced(position - 1, 0, story));
  };
  const edits = editsOf(fieldEdits(interviewer, story, [...existing, ...stories]), (edited) =>
    stories.with(stories.indexOf(story), edited),
  );
  if (others.length > 0) {
    edits.push({ name: "Move it", value: move }, { name: "Remove it", value: async () => renumber(existing, others) });
  }
  return chooseEdit(interviewer, edits, stories, `What should change in ${story.id}?`);
}
