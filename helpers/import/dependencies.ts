// Turns the old ids and titles that stories depend on into the new ids.
import { posix } from "node:path";
import { findCycle } from "../prd/cycle.ts";
import type { Story } from "../prd/types.ts";
import { safeLine } from "../terminal/text.ts";
import { UserError } from "../user-error.ts";
import { addTo } from "./collections.ts";
import type { Remark } from "./draft.ts";
import { type Entry, nameOfEntry } from "./entries.ts";
import { splitReferences } from "./fields.ts";
import { idKey, isId, numberOf } from "./label.ts";
import { fileOf } from "./repeats.ts";
import { clip, oneLine } from "./strings.ts";

const EVERYWHERE = "";
const titleKey = (title: string): string => `title ${oneLine(title).toLowerCase()}`;
const isNumber = (id: string): boolean => !/\p{L}{2}|^\p{L}/u.test(id);

export function linkDependencies(entries: readonly Entry[], existing: readonly Story[], remarks: Remark[]): void {
  const resolve = resolverOf(entries, existing);
  const fresh = entries.filter(({ known }) => !known);
  for (const entry of fresh) {
    const ids = new Set<string>();
    for (const text of entry.draft.dependsOn) {
      // A title may hold a comma, so the whole text is tried before its pieces.
      for (const reference of resolve(text, entry).length === 1 &&
      text.length < 600 &&
      !/\d\D+\d.*\s|\s.*\d\D+\d|^[^,]*\d,/.test(text)
        ? [text]
        : splitReferences(text)) {
        const [id, ...others] = resolve(reference, entry);
        if (id && others.length === 0) ids.add(id);
        else {
          const topic = id ? "as several stories have that id" : "as no such story was imported";
          remarks.push([`Warning: dependencies dropped, ${topic}`, `${entry.story.id} on ${clip(reference, 60)}`]);
        }
      }
    }
    if (ids.size > 0) entry.story.dependsOn = [...ids];
  }
  refuseCycle(fresh);
}

/** Looks in the story's own file, then in its folder, then among all that was ever imported. */
function resolverOf(
  entries: readonly Entry[],
  existing: readonly Story[],
): (reference: string, from: Entry) => string[] {
  const index = new Map<string, string[]>();
  const add = (id: string, file: string, oldId: string | undefined, title: string, now: boolean): void => {
    const keys = [titleKey(title)];
    if (oldId) keys.push(`id ${idKey(oldId)}`);
    // `Story 1.2` is also called `1.2`, and `3` is also called `Task 3`.
    if (oldId && isId(oldId)) keys.push(`${isNumber(oldId) ? "bare" : "lettered"} ${numberOf(oldId)}`);
    for (const scope of [file, `${posix.dirname(file)}/`, now ? EVERYWHERE : "/earlier/"]) {
      for (const key of keys) addTo(index, `${scope}\n${key}`, id);
    }
  };
  for (const { story, origin, draft } of entries) add(story.id, origin, draft.id, story.title, true);
  const indexed = new Set(entries.map(({ story }) => story));
  for (const story of existing.filter((each) => each.source && !indexed.has(each))) {
    const file = fileOf(story) ?? "";
    // A file that was read again speaks for itself, so what it used to hold is looked at last.
    add(story.id, `${file}\n`, story.source?.slice(file.length + 1), story.title, false);
  }

  return (reference: string, { origin, file }: Entry): string[] => {
    const exact = [`id ${idKey(reference)}`, titleKey(reference)];
    const loose = isId(reference) ? [`${isNumber(reference) ? "lettered" : "bare"} ${numberOf(reference)}`] : [];
    // A bare number means little outside its own file, unless each file is one story.
    const wider =
      isNumber(reference) && file.kind !== "single"
        ? []
        : [`${origin}\n`, `${posix.dirname(origin)}/`, EVERYWHERE, "/earlier/"];
    const tries = [
      ...[...exact, ...loose].map((key) => `${origin}\n${key}`),
      ...wider.flatMap((scope) =>
        (file.kind === "single" ? [...exact, ...loose] : exact).map((key) => `${scope}\n${key}`),
      ),
    ];
    return (
      tries
        .map((key) => index.get(key))
        .find((ids) => ids !== undefined)
        ?.slice(0, 2) ?? []
    );
  };
}

function refuseCycle(entries: readonly Entry[]): void {
  const cycle = findCycle(entries.map(({ story }) => story));
  if (!cycle) return;
  const byId = new Map(entries.map((entry) => [entry.story.id, entry]));
  const members = cycle.flatMap((id) => byId.get(id) ?? []);
  const names = members.map(nameOfEntry);
  const shown = names.length > 12 ? [...names.slice(0, 10), `${names.length - 11} more`, names[0]] : names;
  const message = `Cannot import ${members[0]?.file.name}: its dependencies form a cycle, ${shown.join(" -> ")}. Remove one of them.`;
  throw new UserError(safeLine(message));
}
