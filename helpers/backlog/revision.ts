// Changing what a story asks for, and saying what changed.

import { isDeepStrictEqual } from "node:util";
import { NOTES, withNotes } from "./notes.ts";
import { findStoryIds } from "./story-id.ts";
import type { Story } from "./types.ts";

const LABELS = {
  title: "title",
  description: "description",
  acceptanceCriteria: "criteria",
  dependsOn: "depends on",
  checks: "checks",
  model: "model",
};
type Field = keyof typeof LABELS;
const FIELDS = Object.keys(LABELS) as Field[];

/** An empty list or model takes that field away. */
export type StoryFields = Partial<Pick<Story, Field>>;

export interface Revision {
  id: string;
  fields: StoryFields;
}

function linesOf(value: string | string[] | undefined): string[] {
  return [value ?? []].flat().filter(Boolean);
}

/** The story with these fields. Its dependencies, which may be given as `3`, are among `others`. */
export function withFields(story: Story, fields: StoryFields, others: readonly Pick<Story, "id">[]): Story {
  const changed = { ...story, ...fields };
  // Whatever the old title stood in for follows it.
  const follow = (text: string): string => (text === story.title || text === "" ? changed.title : text);
  if (fields.title !== undefined || fields.description === "") {
    changed.description = follow(changed.description);
    changed.acceptanceCriteria = changed.acceptanceCriteria.map(follow);
  }
  if (fields.dependsOn) changed.dependsOn = findStoryIds(fields.dependsOn, others);
  for (const field of ["dependsOn", "checks", "model"] as const) {
    if (field in fields && !changed[field]?.length) delete changed[field];
  }
  return changed;
}

/** The same for a story that is in the backlog, whose history goes by its title. */
export function revised(story: Story, fields: StoryFields, others: readonly Story[]): Story {
  const changed = withFields(story, fields, others);
  if (changed.title === story.title) return changed;
  const titles = new Set([...(story.formerTitles ?? []), story.title]);
  return { ...changed, formerTitles: [...titles].filter((title) => title !== changed.title) };
}

/** A pass is for what the story asked at the time. Its title, its order and its model are no part of that. */
export function reopenedIfChanged(old: Story, now: Story): Story {
  const demands = ({ title, description, acceptanceCriteria, checks = [] }: Story): unknown => [
    description === title ? "" : description,
    acceptanceCriteria.toSorted(),
    checks.toSorted(),
  ];
  if (now.status !== "passed" || isDeepStrictEqual(demands(old), demands(now))) return now;
  return { ...withNotes(now, NOTES.changedAfterPass), status: "todo" };
}

export function changedFields(old: Story, now: Story): StoryFields {
  const changed = FIELDS.filter((field) => !isDeepStrictEqual(linesOf(old[field]), linesOf(now[field])));
  return Object.fromEntries(changed.map((field) => [field, now[field] ?? (field === "model" ? "" : [])]));
}

/** The story's name, and under it the lines that each field has lost and gained. */
export function describeRevision(old: Story, now: Story): string {
  const lines = (Object.keys(changedFields(old, now)) as Field[]).flatMap((field) => {
    const split = (story: Story): string[] => linesOf(story[field]).flatMap((text) => linesOf(text.split("\n")));
    const [before, after] = [split(old), split(now)];
    const lost = before.filter((line) => !after.includes(line)).map((line) => `    - ${line}`);
    const gained = after.filter((line) => !before.includes(line)).map((line) => `    + ${line}`);
    return [`  ${LABELS[field]}:${lost.length + gained.length ? "" : " rearranged"}`, ...lost, ...gained];
  });
  return [`${now.id} ${now.title}`, ...lines].join("\n");
}
