import { type Prd, type Settings, STATUSES, type Status, type Story } from "./types.ts";

const DEFAULTS: Settings = {
  maxIterations: 10,
  timeoutSeconds: 3600,
  stuckThreshold: 3,
  retrySeconds: 30,
  maxWaitSeconds: 21600,
};
const LIST_OF_SCALARS = /^( *(?:"(?:[^"\\\n]|\\.)*": )?)\[\n((?: *[^\s[\]{}](?:[^\n]*[^\n[{])?\n)+) *\](,?)$/gm;
const DOUBLE_WIDTH = /[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;

export function isStatus(value: unknown): value is Status {
  return STATUSES.includes(value as Status);
}

/** Short lists stay on one line, as Prettier has them, so that a project's format check stays green. */
export function withShortLists(indentedJson: string): string {
  return indentedJson.replace(LIST_OF_SCALARS, (list, key, items: string, comma) => {
    const line = `${key}[${items.trim().replace(/\n */g, " ")}]${comma}`;
    return line.replace(DOUBLE_WIDTH, "..").length <= 80 ? line : list;
  });
}

export function formatPrd(prd: Prd): string {
  return `${withShortLists(JSON.stringify(prd, null, 2))}\n`;
}

export function settingsOf(prd: Prd): Settings {
  return { ...DEFAULTS, ...prd.loop };
}

export function findStory<Found extends Story>(prd: { userStories: Found[] }, id: string): Found | undefined {
  return prd.userStories.find((story) => story.id === id);
}

export function withStory(prd: Prd, changed: Story): Prd {
  return { ...prd, userStories: prd.userStories.map((story) => (story.id === changed.id ? changed : story)) };
}

/** Adds a note to those that the story has, unless it is among them. */
export function withNote(story: Story, note: string): Story {
  if (!note || `\n${story.notes ?? ""}\n`.includes(`\n${note}\n`)) return story;
  return { ...story, notes: story.notes ? `${story.notes}\n${note}` : note };
}

export function storyText(story: Story): string {
  return [story.title, story.description, ...story.acceptanceCriteria].join("\n");
}
