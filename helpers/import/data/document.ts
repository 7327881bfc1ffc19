// Finds the stories in parsed JSON or YAML, wherever they are wrapped.
import { isRecord } from "../../prd/foreign.ts";
import { countOf } from "../../wording.ts";
import { addTo, best, most } from "../collections.ts";
import { nothingIn, type Reading, type Remark } from "../draft.ts";
import { isId, labelOf, seriesTest } from "../label.ts";
import { MAX_DEPTH, tooDeep } from "../limits.ts";
import { clip, wordCount } from "../strings.ts";
import { fieldNamed } from "../words/fields.ts";
import { isAsideHeading, kindOf } from "../words/kinds.ts";
import { statusOf } from "../words/values.ts";
import { backlogSigns, type Column, columnsOf } from "./columns.ts";
import { draftsOf } from "./rows.ts";
import { settingsOf } from "./settings.ts";
import { type Row, rowOf, textsOf } from "./values.ts";

/** A list or a map in the document that may be stories, or some of them. */
interface Place {
  key: string;
  /** The top-level key that it is under. */
  top: string;
  entries: unknown[];
  /** The keys of a map. */
  ids?: string[];
  /** The name of the epic or phase that holds it. */
  group?: string;
}

interface Candidate {
  places: Place[];
  rows: Row[];
  columns: Column[];
  score: number;
}

const ENOUGH = 2;

export function readDocument(document: unknown, format: string): Reading {
  const places = new Map<string, Place[]>();
  collect(document, { key: "", top: "" }, 1, places);
  const winner = best([...places.values()].map(candidateOf), (candidate) => candidate.score);
  const remarks: Remark[] = [];

  if (isRecord(document) && isOneStory(document, winner)) {
    const rows = [rowOf(document)];
    return {
      format: `${format}, one story`,
      drafts: draftsOf(rows, columnsOf(rows), remarks),
      remarks,
      kind: "single",
    };
  }
  if (!winner || winner.score < ENOUGH) return nothingIn(`${format} with ${outlineOf(document)}`);
  const keys = [...new Set(winner.places.map(({ key }) => `"${clip(key, 40)}"`))].slice(0, 5).join(", ");
  const where = keys === '""' ? "a bare list" : `the list under ${keys}`;
  const drafts = draftsOf(winner.rows, winner.columns, remarks);
  if (drafts.length === 0) return nothingIn(`${format} in which ${where} is empty`);
  const settings = isRecord(document)
    ? settingsOf(document, new Set(winner.places.map(({ top }) => top)), remarks)
    : {};
  return { format: `${format}, ${where}`, drafts, remarks, ...settings };
}

/** Lists with one name at one depth, such as each epic's `stories`, are parts of one backlog. */
function collect(value: unknown, at: Omit<Place, "entries">, depth: number, places: Map<string, Place[]>): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_DEPTH) throw tooDeep();
  const family = `${depth} ${familyOf(at.key, value)}`;
  if (Array.isArray(value)) {
    addTo(places, family, { ...at, entries: value });
    for (const entry of value) collect(entry, at, depth + 1, places);
    return;
  }
  const [ids, entries] = [Object.keys(value), Object.values(value)];
  const isMapOfStories =
    most(ids, isId) || (kindOf(at.key) === "story" && !ids.some(fieldNamed) && !entries.some(Array.isArray));
  if (ids.length > 0 && isMapOfStories) addTo(places, `map ${family}`, { ...at, entries, ids });
  const name = Object.entries(value).find(([key]) => fieldNamed(key)?.meaning === "title")?.[1];
  const group = depth > 2 && typeof name === "string" ? clip(name, 200) : undefined;
  for (const [key, inner] of Object.entries(value)) {
    if (fieldNamed(key)?.meaning === "criteria" || isAsideHeading(key)) continue;
    // `backlog: { high: […], low: […] }` holds stories under both keys.
    const inherits =
      kindOf(at.key) === "story" &&
      !kindOf(key) &&
      !statusOf(key) &&
      !ids.some((id, n) => n < 20 && fieldNamed(id)?.meaning === "title") &&
      entries.length < 100 &&
      entries.every(Array.isArray) &&
      !fieldNamed(key);
    collect(
      inner,
      { key: inherits ? at.key : key, top: at.top || key, group: inherits ? key : group },
      depth + 1,
      places,
    );
  }
}

function familyOf(key: string, value: object): string {
  if (statusOf(key)) return "board";
  const [first] = Object.values(value);
  return kindOf(key) || !isRecord(first) ? key.toLowerCase() : `like ${Object.keys(first)[0]}`;
}

function candidateOf(places: Place[]): Candidate {
  const isBoard = places.length > 1 || !kindOf(places[0]?.key ?? "");
  const rows = places.flatMap(({ entries, ids, key, group }) => {
    const inherited: Row = group ? [["milestone", group]] : [];
    if (isBoard && statusOf(key)) inherited.push(["status", key]);
    const labels = entries.map((entry) => (typeof entry === "string" ? labelOf(entry) : undefined));
    const inSeries = seriesTest(labels);
    return entries.map((entry, at): Row => {
      const label = labels[at];
      const own =
        label?.rest && inSeries(label) ? rowOf({ id: label.id, title: label.rest }) : entryRow(entry, ids?.[at]);
      return [...own, ...inherited];
    });
  });
  const columns = columnsOf(rows);
  return { places, rows, columns, score: scoreOf(places, rows, columns) };
}

function entryRow(entry: unknown, key?: string): Row {
  const keyed: Row = key === undefined ? [] : [[isId(key) ? "id" : "item", key]];
  if (Array.isArray(entry)) return key === undefined ? [] : [...keyed, ["criteria", entry]];
  if (!isRecord(entry)) {
    const isState =
      key !== undefined &&
      (/^(?:true|false)$/.test(String(entry)) || (wordCount(String(entry)) < 3 && statusOf(String(entry))));
    return [...keyed, [isState ? "status" : key === undefined || isId(key) ? "title" : "description", entry]];
  }
  const row = rowOf(entry);
  const [name = "", value] = row[0] ?? [];
  // In YAML, `- Login: with email` and `- US-1: {…}` are maps of one key.
  if (key === undefined && row.length === 1 && !fieldNamed(name)) return entryRow(value, name);
  const titled = row.some(([field]) => fieldNamed(field)?.meaning === "title");
  return key !== undefined && titled ? [...row, ["slug", key]] : [...row, ...keyed];
}

function scoreOf(places: Place[], rows: Row[], columns: Column[]): number {
  const key = places[0]?.key ?? "";
  const kind = kindOf(key);
  const named =
    /stor(?:y|ies)/i.test(key) && kind === "story" ? 6 : kind === "story" || /^features$/i.test(key) ? 3 : 0;
  const signs = backlogSigns(columns);
  // An empty `stories` is the answer, so that no other list is taken in its place.
  if (rows.length === 0) return named;
  if (signs < 0) return 0;
  const onlyText = places.every(({ entries }) => !entries.some(isRecord));
  if (named > 0) return named + (onlyText ? -1 : signs);
  const titled = columns.some(
    ({ name, field, guessed }) =>
      (field === "title" || field === "description") && !guessed && name !== "item" && !/^name$/i.test(name),
  );
  if (key === "" && onlyText)
    return most(columns[0]?.values ?? [], (text) => wordCount(textsOf(text).join()) > 1) || columns.length > 1
      ? ENOUGH
      : 0;
  if (kind === "part" || (fieldNamed(key)?.meaning === "steps" && kind !== "feature")) return 0;
  if (onlyText) return statusOf(key) && places.length > 1 ? ENOUGH : 0;
  const coded = columns.some(
    ({ field, values }) => field === "id" && most(values, (id) => /^\p{L}/u.test(String(id)) && isId(String(id))),
  );
  const hinted = key === "" || kind === "feature" || coded;
  const worded =
    titled ||
    columns.some(
      (column) => column.field === "title" && most(column.values, (text) => wordCount(textsOf(text).join()) > 1),
    );
  return Math.min(3.5, signs + (worded ? 1 : 0) + (hinted && titled ? 1 : 0));
}

/** A file that is one story, whose own lists are its criteria or steps. */
function isOneStory(document: Record<string, unknown>, winner: Candidate | undefined): boolean {
  const fields = new Set(rowOf(document).map(([name]) => fieldNamed(name)?.meaning));
  const looksSo =
    fields.has("title") &&
    (fields.has("criteria") || (fields.has("id") && (fields.has("status") || fields.has("done"))));
  return (
    looksSo &&
    (!winner ||
      winner.score < ENOUGH ||
      (fields.has("id") && fieldNamed(winner.places[0]?.key ?? "")?.meaning === "steps" && winner.score < 3))
  );
}

function outlineOf(document: unknown): string {
  if (Array.isArray(document)) return `a list of ${countOf(document.length, "entry", "entries")}`;
  if (!isRecord(document)) return "a single value";
  const keys = Object.keys(document);
  return keys.length > 0 ? `the keys ${clip(keys.slice(0, 20).join(", "), 120)}` : "no keys";
}
