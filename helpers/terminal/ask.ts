import { listOf } from "../text/wording.ts";
import type { Prompter } from "./terminal.ts";

const SYNONYMS: Record<string, string[]> = { y: ["yes"], n: ["no"], abort: ["n", "no"], cancel: ["x", "n", "no"] };

/** Asks for one of a few words. Its first letter will do, and anything else is asked again. */
export async function askWord<Word extends string>(
  prompter: Prompter,
  message: string,
  words: readonly Word[],
  prefill?: Word,
): Promise<Word> {
  const meaning = (typed: string): Word | undefined =>
    words.find((word) => [word, word[0], ...(SYNONYMS[word] ?? [])].includes(typed.toLowerCase()));
  const validate = (typed: string): string | undefined => (meaning(typed) ? undefined : `type ${listOf(words, "or")}`);
  const shown = words.map((word) => (word === prefill && word.length === 1 ? word.toUpperCase() : word)).join(" / ");
  const typed = await prompter.text({
    message: `${message} (${shown})`,
    validate: (answer) => validate(answer || (prefill ?? "")),
  });
  return meaning(typed || (prefill ?? "")) as Word;
}

export async function askYesNo(prompter: Prompter, message: string, prefill: boolean): Promise<boolean> {
  return (await askWord(prompter, message, ["y", "n"], prefill ? "y" : "n")) === "y";
}

/** Goes through a list, where emptying a line removes it, and then takes more. */
export async function editLines(prompter: Prompter, noun: string, current: readonly string[]): Promise<string[]> {
  const kept: string[] = [];
  for (const [index, prefill] of current.entries()) {
    kept.push(
      await prompter.text({ message: `${noun} ${index + 1} (empty it to remove it):`, prefill, editing: true }),
    );
  }
  const more = await prompter.lines("Any more? One a line, then an empty line.");
  return [...kept.filter(Boolean), ...more];
}
