// Finds the stories in parsed JSON or YAML, wherever they are wrapped.
import { isRecord } from "../../prd/foreign.ts";
import { countOf } from "../../wording.ts";
import { best, most } from "../collections.ts";
import { nothingIn, type Reading, type Remark } from "../draft.ts";
import { isId } from "../label.ts";
import { MAX_STORIES, tooManyStories } from "../limits.ts";
import { clip, wordCount } from "../strings.ts";
import { fieldNamed } from "../words/fields.ts";
import { kindOf } from "../words/kinds.ts";
import { statusOf } from "../words/values.ts";
import { backlogSigns, type Column, columnsOf } from "./columns.ts";
import { withLinksFollowed } from "./links.ts";
import { type Place, placesIn, rowsAt } from "./places.ts";
import { draftsOf } from "./rows.ts";
import { settingsOf } from "./settings.ts";
import { type Row, rowOf } from "./values.ts";

// A list scores a point for each sign of a backlog in its fields, and these for its key.
const ENOUGH = 2;
const CALLED_TASKS = 3;
const CALLED_STORIES = 7;
/** Stories that are only sentences give way to tasks with a state or criteria. */
const MERE_STRINGS = CALLED_TASKS + 0.75;
const ROWS_JUDGED = 200;

export function readDocument(document: unknown, format: string): Reading {
  const scored = placesIn(withLinksFollowed(document)).map((places) => ({ places, score: scoreOf(places) }));
  const { places = [], score = 0 } = best(scored, (family) => family.score) ?? {};
  const remarks: Remark[] = [];

  const holdsSteps = score < CALLED_TASKS && fieldNamed(places[0]?.key ?? "")?.meaning === "steps";
  if (isRecord(document) && (score < ENOUGH || holdsSteps) && isOneStory(document)) {
    const rows = [rowOf(document)];
    return {
      format: `${format}, one story`,
      drafts: draftsOf(rows, columnsOf(rows), remarks),
      remarks,
      kind: "single",
    };
  }
  if (score < ENOUGH) return nothingIn(`${format} with ${outlineOf(document)}`);
  if (places.reduce((sum, { entries }) => sum + entries.length, 0) > MAX_STORIES) throw tooManyStories();

  const keys = [...new Set(places.map(({ key }) => `"${clip(key, 40)}"`))].slice(0, 5).join(", ");
  const where = keys === '""' ? "a bare list" : `the list under ${keys}`;
  const rows = rowsOf(places);
  const drafts = draftsOf(rows, columnsOf(rows), remarks);
  if (drafts.length === 0)
    return nothingIn(`${format} in which ${where} ${rows.length > 0 ? "has no titles" : "is empty"}`);
  const settings = isRecord(document) ? settingsOf(document, new Set(places.map(({ top }) => top)), remarks) : {};
  return { format: `${format}, ${where}`, drafts, remarks, ...settings };
}

function rowsOf(places: readonly Place[]): Row[] {
  return places.flatMap((place) => rowsAt(place, places.length > 1));
}

function scoreOf(family: readonly Place[]): number {
  const places = family.filter(({ entries }) => entries.length > 0).slice(0, ROWS_JUDGED);
  const key = family[0]?.key ?? "";
  const kind = kindOf(key);
  const isCalled = kind === "story" || /^(?:features|cards)$/i.test(key);
  const called = isCalled ? (/stor(?:y|ies)/i.test(key) ? CALLED_STORIES : CALLED_TASKS) : 0;
  // An empty `stories` is the answer, so that no other list is taken in its place.
  if (places.length === 0) return called;
  const isSteps = fieldNamed(key)?.meaning === "steps" && !kind;
  // A story's steps are its criteria, but a phase's are its stories if each has a state of its own.
  if (isSteps && kindOf(places[0]?.top ?? "") === "group")
    return most(places[0]?.entries ?? [], hasState) ? CALLED_TASKS : 0;
  if (!isCalled && (kind === "part" || kind === "aside" || isSteps)) return 0;

  const columns = columnsOf(
    rowsOf(places.map((place) => ({ ...place, entries: place.entries.slice(0, ROWS_JUDGED) }))),
  );
  const signs = backlogSigns(columns);
  if (signs < 0) return called === CALLED_STORIES ? ENOUGH : 0;
  const isWorded = holds(columns, ["title", "description"], (text) => wordCount(text) > 1);
  if (places.every(({ entries }) => entries.filter(isRecord).length * 2 <= entries.length)) {
    const isList = ((key === "" || key === "items") && isWorded) || (family.length > 1 && statusOf(key));
    const isCalledSo = called && (signs > 0 || isWorded || places[0]?.top === key);
    return isCalledSo ? Math.min(MERE_STRINGS, called + (signs > 0 ? signs : -1)) : isList ? ENOUGH : 0;
  }
  if (called) return called + signs;
  // People and products have a `name` too.
  const isTitled = columns.some(
    ({ name, field, guessed }) =>
      (field === "title" || field === "description") && !guessed && !/^(?:name|item)$/i.test(name),
  );
  const isHinted = key === "" || kind === "feature" || holds(columns, ["id"], (id) => /^\p{L}/u.test(id) && isId(id));
  // Epics and milestones are taken only when nothing in them is.
  const ceiling = kind === "group" ? ENOUGH : CALLED_TASKS + 0.5;
  return Math.min(ceiling, signs + Number(isTitled || isWorded) + Number(isTitled && isHinted));
}

function holds(columns: readonly Column[], fields: string[], test: (text: string) => boolean): boolean {
  return columns.some(
    ({ field = "", values }) =>
      fields.includes(field) && most(values, (value) => typeof value === "string" && test(value)),
  );
}

function fieldsOf(entry: unknown): Set<string | undefined> {
  return new Set(isRecord(entry) ? rowOf(entry).map(([name]) => fieldNamed(name)?.meaning) : []);
}

function hasState(entry: unknown): boolean {
  const fields = fieldsOf(entry);
  return fields.has("status") || fields.has("done");
}

/** A file that is one story, whose own lists are its criteria or steps. */
function isOneStory(document: Record<string, unknown>): boolean {
  const fields = fieldsOf(document);
  return fields.has("title") && (fields.has("criteria") || (fields.has("id") && hasState(document)));
}

function outlineOf(document: unknown): string {
  if (Array.isArray(document)) return `a list of ${countOf(document.length, "entry", "entries")}`;
  if (!isRecord(document)) return "a single value";
  const keys = Object.keys(document);
  return keys.length > 0 ? `the keys ${clip(keys.slice(0, 20).join(", "), 120)}` : "no keys";
}
