import { indented, oneLine } from "../core/text.ts";
import type { Prd, Story } from "./types.ts";

/** The open stories that wait on this one, at any remove. */
export function storiesBehind({ userStories }: Prd, { id }: Story): Story[] {
  const open = userStories.filter(({ status }) => status !== "passed");
  const ids = new Set([id]);
  for (const known of ids) for (const story of open) if (story.dependsOn?.includes(known)) ids.add(story.id);
  return open.filter((story) => story.id !== id && ids.has(story.id));
}

export function listStories(stories: Story[]): string {
  return indented(stories.map(({ id, title }) => oneLine(`${id} ${title}`)));
}
