// The lists and maps in parsed JSON or YAML that may hold stories, and their entries as rows.
import { isRecord } from "../../backlog/foreign.ts";
import { addTo, most } from "../collections.ts";
import { MAX_PIECES, tooManyPieces } from "../limits.ts";
import { type Row, rowOf } from "../story/columns.ts";
import { isId, labelOf, seriesTest } from "../story/label.ts";
import { clip, wordCount } from "../strings.ts";
import { fieldOf } from "../words/fields.ts";
import { isAside } from "../words/headings.ts";
import { kindOf } from "../words/kinds.ts";
import { statusOf, statusOfCaption } from "../words/states.ts";

export interface Place {
  key: string;
  holder: object;
  /** The name of the epic or phase that it is in. */
  group?: string;
  /** The list whose entry holds it. */
  outer?: { key: string; entries: unknown[] };
}

const isTitle = (key: string): boolean => fieldOf(key) === "title";

/** Lists with one name at one depth, such as each epic's `stories` or a board's columns, are parts of one backlog. */
export function placesIn(document: unknown): Place[][] {
  const families = new Map<string, Place[]>();
  let values = 0;
  const visit = (holder: unknown, at: Omit<Place, "holder">, depth: number): void => {
    if (typeof holder !== "object" || holder === null) return;
    const entries = Object.entries(holder);
    values += entries.length;
    if (values > MAX_PIECES) throw tooManyPieces("values");
    const keys = Array.isArray(holder) ? undefined : Object.keys(holder);
    const isCalledStories = kindOf(at.key) === "story" && !keys?.some(fieldOf);
    // `backlog: { web: […], app: […] }` holds stories under both keys.
    const isGroups = keys && isCalledStories && entries.every(([, inner]) => Array.isArray(inner));
    if (!keys || most(keys, isId) || (isCalledStories && !isGroups))
      addTo(families, `${depth} ${familyOf(at.key)}`, { ...at, holder });
    const name = entries.find(([key]) => isTitle(key))?.[1];
    const group = depth > 2 && typeof name === "string" ? clip(name, 200) : undefined;
    for (const [key, inner] of entries) {
      if (Array.isArray(holder)) visit(inner, { ...at, outer: { key: at.key, entries: holder }, key: "-" }, depth + 1);
      else if (isGroups && !statusOf(key)) visit(inner, { ...at, group: clip(key, 200) }, depth + 1);
      else if (fieldOf(key) !== "criteria" && !isAside(key)) visit(inner, { key, group, outer: at.outer }, depth + 1);
    }
  };
  visit(document, { key: "" }, 1);
  return [...families.values()];
}

/** `completedStories` and `completed_tasks` as a state and a noun. */
function splitKey(key: string): { state: string; noun: string } {
  const bare = key.slice(0, 100).replace(/user[_ -]?/i, "");
  const [, state = "", noun = ""] = /^(.+?)[_ -]?(stories|tasks)$/i.exec(bare) ?? [];
  return statusOf(state) ? { state, noun } : { state: bare, noun: bare };
}

const familyOf = (key: string): string => (statusOf(key) ? "board" : splitKey(key).noun.toLowerCase());

export function rowsOf(family: readonly Place[]): Row[] {
  return family.flatMap(({ holder, key, group }) => {
    const inherited: Row = group ? [["milestone", group]] : [];
    const { state } = splitKey(key);
    if (family.length > 1 && statusOfCaption(state)) inherited.push(["column", state]);
    const entries = Object.entries(holder);
    const labels = entries.map(([, entry]) => (typeof entry === "string" ? labelOf(entry) : undefined));
    const inSeries = seriesTest(labels);
    return entries.map(([name, entry], at) => {
      const label = labels[at];
      const isLabelled = Array.isArray(holder) && label?.id && label.rest && inSeries(label);
      return (
        isLabelled
          ? rowOf({ id: label.id, title: label.rest })
          : entryRow(entry, Array.isArray(holder) ? undefined : name)
      ).concat(inherited);
    });
  });
}

/** An entry's key in a map is its id or its title. */
function entryRow(entry: unknown, key?: string): Row {
  if (isRecord(entry)) {
    const row = rowOf(entry);
    const [name = "", value] = row[0] ?? [];
    // In YAML, `- Login: with email` and `- US-1: {…}` are maps of one key.
    if (key === undefined) return row.length === 1 && !fieldOf(name) ? entryRow(value, name) : row;
    return row.concat([[isId(key) || row.some(([field]) => isTitle(field)) ? "slug" : "task", key]]);
  }
  if (key === undefined) return [["title", entry]];
  const isState =
    typeof entry === "string" && (/^(?:true|false)$/.test(entry) || (wordCount(entry) < 3 && statusOf(entry)));
  const field = Array.isArray(entry) ? "criteria" : isState ? "status" : isId(key) ? "title" : "description";
  return [
    [isId(key) ? "id" : "task", key],
    [field, entry],
  ];
}
