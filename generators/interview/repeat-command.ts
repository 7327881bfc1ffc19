import { isDeepStrictEqual } from "node:util";
import type { Story } from "../../helpers/backlog/types.ts";
import { type Flag, longFlag, rowsOf, type Value } from "../../helpers/interview/question.ts";
import { STORY_QUESTIONS } from "../../helpers/interview/stories.ts";
import { shellWord } from "../../helpers/terminal/shell-words.ts";
import type { RalphAnswers } from "../answers.ts";
import { FLAGS, type FlagName } from "../flags.ts";
import type { Imported } from "./import-stories.ts";

/** The command that gives these answers with no questions, for a POSIX shell. Imported stories go by their file. */
export function repeatCommand(command: string, answers: RalphAnswers, stories: Story[], imported?: Imported): string {
  const given = {
    ...answers,
    from: imported?.paths,
    shape: imported?.shape,
    planText: undefined,
    adoptCommands: imported?.adopted,
    yes: undefined,
    dryRun: undefined,
  };
  const settings = rowsOf<FlagName, Flag>(FLAGS).flatMap(([name, flag]) => wordsFor(flag, given[name]));
  if (imported && !imported.keepsPlanText) settings.push(FLAGS.planText.negation.flag);
  const typed = stories.filter(({ source }) => source === undefined).flatMap(storyWords);
  const line = `   ${[command, ...settings, ...typed, "--yes"].join(" ")}`;

  const asImported = imported?.stories ?? [];
  const isEdited = !isDeepStrictEqual(stories.slice(0, asImported.length), asImported);
  return isEdited ? `${line}\nIt imports the files as they are, without your edits to their stories.` : line;
}

function storyWords(story: Story): string[] {
  return rowsOf(STORY_QUESTIONS).flatMap(([field, question]) =>
    story[field] === question.default?.(story, undefined) ? [] : wordsFor(question, story[field]),
  );
}

function wordsFor(flag: Flag, value: Value | undefined): string[] {
  if (value === true) return [longFlag(flag)];
  if (!value) return [];
  const items = [value].flat().map(String);
  if (items.length === 0 && flag.negation) return [flag.negation.flag];
  return items.map((item) => `${longFlag(flag)}${item.startsWith("-") ? "=" : " "}${shellWord(item)}`);
}
