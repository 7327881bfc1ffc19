import { UserError } from "../core/user-error.ts";

/** `US-004`, `us-4` and `4` name the same story. */
export function findStoryId(word: string, stories: readonly { id: string }[]): string {
  const numberIn = (id: string): number => Number(/^(?:US-?)?(\d+)$/i.exec(id.trim())?.[1]);
  const story = stories.find(({ id }) => id === word) ?? stories.find(({ id }) => numberIn(id) === numberIn(word));
  if (!story) throw new UserError(`prd.json has no story "${word}". plop-ralph report lists them all.`);
  return story.id;
}

/** Each word may name several, as in `1,2`. */
export function findStoryIds(words: readonly string[], stories: readonly { id: string }[]): string[] {
  const named = words.flatMap((word) => word.split(/[\s,]+/)).filter(Boolean);
  return [...new Set(named.map((word) => findStoryId(word, stories)))];
}
