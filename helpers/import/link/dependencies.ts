// Turns the old ids and titles that stories depend on into the new ids.
import { posix } from "node:path";
import { findCycle } from "../../backlog/cycle.ts";
import type { Story } from "../../backlog/types.ts";
import { UserError } from "../../core/user-error.ts";
import { safeLine } from "../../terminal/text.ts";
import { addTo, groupBy } from "../collections.ts";
import type { Remark } from "../draft.ts";
import { idKey, isId, numberOf } from "../story/label.ts";
import { clip, oneLine } from "../strings.ts";
import { type Entry, nameOfEntry } from "./entries.ts";
import { mentionedReferences, splitReferences, statedReferences } from "./references.ts";
import { fileOf } from "./repeats.ts";

/** New ids by `<scope>\n<key>`. A scope is a file, a folder, or "" for everywhere. */
type Index = Map<string, string[]>;

const MOST_NAMESAKES = 100;
const IN_PROSE = 'Dependencies stated only in prose are not linked (add "Depends on: ID")';

const titleKey = (title: string): string => `title ${oneLine(title).toLowerCase()}`;
const isBare = (id: string): boolean => !/^\p{L}/u.test(id);
const scopesOf = (file: string): string[] => [file, `${posix.dirname(file)}/`, ""];

export function linkDependencies(entries: readonly Entry[], existing: readonly Story[], remarks: Remark[]): void {
  const fresh = entries.filter(({ known }) => !known);
  for (const { draft } of fresh.filter(({ draft }) => draft.dependsOn.length === 0)) {
    draft.dependsOn = [draft.title, ...draft.description].flatMap(statedReferences);
  }
  const indexes = indexesOf(entries, existing);
  const runs = runsOf(entries);
  for (const entry of fresh) {
    // A title may hold a comma, so the whole text is tried as one before it is split.
    const references = entry.draft.dependsOn.flatMap((text) =>
      indexes.some((index) => index.has(`\n${titleKey(text)}`) || index.has(`\nexactly ${text}`))
        ? [text]
        : splitReferences(text),
    );
    const ids = new Set<string>();
    for (const reference of references) {
      const named = lookUp(reference, entry, indexes);
      const near = named.length > MOST_NAMESAKES ? [] : named.filter((id) => runs.get(id) === runs.get(entry.story.id));
      const [id, rival] = near.length > 0 ? near : named;
      if (id && !rival) ids.add(id);
      else {
        const cause = id ? "several stories have that name" : "no such story was imported";
        remarks.push([`Warning: dependencies dropped, as ${cause}`, `${entry.story.id} on ${clip(reference, 60)}`]);
      }
    }
    if (ids.size > 0) entry.story.dependsOn = [...ids];

    const { title, description, notes, criteria } = entry.draft;
    for (const { phrase, reference } of [title, ...description, ...notes, ...criteria].flatMap(mentionedReferences)) {
      const [id] = reference ? lookUp(reference, entry, indexes) : [];
      const isUnlinked = reference ? id !== undefined && id !== entry.story.id && !ids.has(id) : ids.size === 0;
      if (isUnlinked) remarks.push([IN_PROSE, `${entry.story.id} "${phrase}"`]);
    }
  }
  for (const [file, [entry]] of groupBy(fresh, (each) => each.file)) {
    for (const { phrase, reference } of mentionedReferences(file.planText ?? "")) {
      if (entry && reference && lookUp(reference, entry, indexes).length > 0)
        remarks.push([IN_PROSE, `the plan's "${phrase}"`]);
    }
  }
  refuseCycle(fresh);
  linkByPlace(entries, remarks);
}

/** Adds the order that a file's layout gives, unless the dependencies that it states go against that. */
function linkByPlace(entries: readonly Entry[], remarks: Remark[]): void {
  const idOf = new Map(entries.map(({ draft, story }) => [draft, story.id]));
  const fresh = entries.filter(({ known }) => !known);
  const linked = fresh.map(({ draft: { follows = [] }, story }): Story => {
    const ids = new Set([...(story.dependsOn ?? []), ...follows.flatMap((draft) => idOf.get(draft) ?? [])]);
    return ids.size > 0 ? { ...story, dependsOn: [...ids] } : story;
  });
  const isCircular = findCycle(linked);
  const topic = isCircular
    ? "Warning: the order of the tasks is not linked, as a stated dependency goes against it in"
    : "Each task waits for those before it, except neighbours marked [P], in";
  for (const [file] of groupBy(fresh, ({ draft, file }) => (draft.follows?.length ? file : undefined)))
    remarks.push([topic, file.name]);
  if (!isCircular) for (const [at, entry] of fresh.entries()) entry.story = linked[at] ?? entry.story;
}

/** Numbering may start again in each epic or tag, and an id then means the one in its own run. By the new id. */
function runsOf(entries: readonly Entry[]): Map<string, Entry> {
  const runs = new Map<string, Entry>();
  let first: Entry | undefined;
  for (const [at, entry] of entries.entries()) {
    const restarts = entry.draft.id !== undefined && entry.draft.id === first?.draft.id && entries[at - 1] !== first;
    if (first?.file !== entry.file || restarts) first = entry;
    runs.set(entry.story.id, first);
  }
  return runs;
}

/** This import's stories, and then those of earlier imports. */
function indexesOf(entries: readonly Entry[], existing: readonly Story[]): Index[] {
  const [now, earlier]: [Index, Index] = [new Map(), new Map()];
  const add = (index: Index, { id, title }: Story, file: string, oldIds: (string | undefined)[]): void => {
    const keys = new Set([titleKey(title)]);
    for (const oldId of oldIds) {
      if (oldId) keys.add(`exactly ${oldId}`).add(`id ${idKey(oldId)}`);
      // `Story 1.2` is also called `1.2`, and `3` is also called `Task 3`.
      if (oldId && isId(oldId)) keys.add(`${isBare(oldId) ? "bare" : "lettered"} ${numberOf(oldId)}`);
    }
    for (const scope of scopesOf(file)) for (const key of keys) addTo(index, `${scope}\n${key}`, id);
  };
  for (const { story, origin, draft } of entries) add(now, story, origin, [draft.id, ...draft.aliases]);
  for (const story of existing) {
    const file = fileOf(story);
    if (file) add(earlier, story, file, [story.source?.slice(file.length + 1)]);
  }
  return [now, earlier];
}

/** The nearest stories of that name: in the same file, else in its folder, else anywhere. */
function lookUp(reference: string, { origin, file }: Entry, indexes: readonly Index[]): string[] {
  const exact = [`exactly ${reference}`, `id ${idKey(reference)}`, titleKey(reference)];
  // `US-1` is not `T-1`, but `Tasks 1` is `Task 1`.
  const styles = isBare(reference) || reference.includes(" ") ? ["bare", "lettered"] : ["bare"];
  const loose = isId(reference) ? styles.map((style) => `${style} ${numberOf(reference)}`) : [];
  for (const scope of scopesOf(origin)) {
    // A mere number means nothing outside its own file, unless each file is one story.
    const isNear = scope === origin || (file.isOneStory && scope !== "");
    const keys = isNear ? [...exact, ...loose] : /^\d+$/.test(reference) ? [] : exact;
    const found = indexes.flatMap((index) => keys.map((key) => index.get(`${scope}\n${key}`))).find(Boolean);
    if (found) return found;
  }
  return [];
}

function refuseCycle(entries: readonly Entry[]): void {
  const cycle = findCycle(entries.map(({ story }) => story));
  if (!cycle) return;
  const byId = new Map(entries.map((entry) => [entry.story.id, entry]));
  const members = cycle.flatMap((id) => byId.get(id) ?? []);
  const names = members.map(nameOfEntry);
  const shown = names.length > 12 ? [...names.slice(0, 10), `${names.length - 11} more`, names[0]] : names;
  const cause = `its dependencies form a cycle, ${shown.join(" -> ")}. Remove one of them.`;
  throw new UserError(safeLine(`Cannot import ${members[0]?.file.name}: ${cause}`));
}
