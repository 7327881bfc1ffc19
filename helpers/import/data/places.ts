// The lists and maps in parsed JSON or YAML that may hold stories, and their entries as rows.
import { isRecord } from "../../prd/foreign.ts";
import { addTo, most } from "../collections.ts";
import { isId, labelOf, seriesTest } from "../label.ts";
import { MAX_DEPTH, MAX_PIECES, tooDeep, tooManyPieces } from "../limits.ts";
import { clip, wordCount } from "../strings.ts";
import { fieldNamed } from "../words/fields.ts";
import { isAsideHeading, kindOf } from "../words/kinds.ts";
import { statusOf } from "../words/values.ts";
import { type Row, rowOf } from "./values.ts";

interface Position {
  key: string;
  /** The top-level key that it is under. */
  top: string;
  /** The name of the epic or phase that holds it. */
  group?: string;
}

export interface Place extends Position {
  entries: unknown[];
  /** The keys of a map. */
  keys?: string[];
}

const isTitle = (key: string): boolean => fieldNamed(key)?.meaning === "title";

/** Lists with one name at one depth, such as each epic's `stories`, are parts of one backlog. */
export function placesIn(document: unknown): Place[][] {
  const families = new Map<string, Place[]>();
  let values = 0;
  const visit = (value: unknown, at: Position, depth: number): void => {
    if (typeof value !== "object" || value === null) return;
    if (depth > MAX_DEPTH) throw tooDeep();
    const [keys, entries] = [Array.isArray(value) ? undefined : Object.keys(value), Object.values(value)];
    values += entries.length;
    if (values > MAX_PIECES) throw tooManyPieces("values");
    const isStories = kindOf(at.key) === "story" && !keys?.some(fieldNamed);
    // `backlog: { web: […], app: […] }` holds stories under both keys.
    const isGroups = isStories && keys && !most(keys, isId) && entries.every(Array.isArray);
    if (!keys || most(keys, isId) || (isStories && !entries.some(Array.isArray))) {
      addTo(families, `${depth} ${Boolean(keys)} ${familyOf(at.key, entries)}`, { ...at, entries, keys });
    }
    const name = entries[keys?.findIndex(isTitle) ?? -1];
    const group = depth > 2 && typeof name === "string" ? clip(name, 200) : undefined;
    for (const [index, inner] of entries.entries()) {
      const key = keys?.[index]?.slice(0, 100);
      if (typeof inner !== "object") continue;
      if (key === undefined) visit(inner, at, depth + 1);
      else if (isGroups && !statusOf(key) && !kindOf(key)) visit(inner, { ...at, group: key }, depth + 1);
      else if (fieldNamed(key)?.meaning !== "criteria" && !isAsideHeading(key)) {
        visit(inner, { key, top: at.top || key, group }, depth + 1);
      }
    }
  };
  visit(document, { key: "", top: "" }, 1);
  return [...families.values()];
}

/** `completedStories` and `completed_tasks` as a state and a noun. */
function splitKey(key: string): { state: string; noun: string } {
  const [, state = "", noun = ""] = /^(.+?)[_ -]?(stories|tasks)$/i.exec(key.replace(/user[_ -]?/i, "")) ?? [];
  return statusOf(state) ? { state, noun } : { state: key, noun: key.replace(/^user[_ -]?/i, "") };
}

function familyOf(key: string, [first]: unknown[]): string {
  if (statusOf(key)) return "board";
  if (!isRecord(first)) return key.toLowerCase();
  return kindOf(key) ? splitKey(key).noun.toLowerCase() : `like ${Object.keys(first).slice(0, 3)}`;
}

export function rowsAt({ entries, keys, key, group }: Place, isBoard: boolean): Row[] {
  const inherited: Row = group ? [["milestone", group]] : [];
  const { state } = splitKey(key);
  if (isBoard && statusOf(state)) inherited.push(["status", state]);
  const labels = entries.map((entry) => (typeof entry === "string" && !keys ? labelOf(entry) : undefined));
  const inSeries = seriesTest(labels);
  return entries.map((entry, at): Row => {
    const label = labels[at];
    const own =
      label?.rest && inSeries(label) ? rowOf({ id: label.id, title: label.rest }) : entryRow(entry, keys?.[at]);
    return own.concat(inherited);
  });
}

/** An entry's key in a map is its id or its title. */
function entryRow(entry: unknown, key?: string): Row {
  if (isRecord(entry)) {
    const row = rowOf(entry);
    const [name = "", value] = row[0] ?? [];
    // In YAML, `- Login: with email` and `- US-1: {…}` are maps of one key.
    if (key === undefined) return row.length === 1 && !fieldNamed(name) ? entryRow(value, name) : row;
    return row.concat([[isId(key) || row.some(([field]) => isTitle(field)) ? "slug" : "item", key]]);
  }
  if (key === undefined) return Array.isArray(entry) ? [] : [["title", entry]];
  const isState =
    typeof entry === "string" && (/^(?:true|false)$/.test(entry) || (wordCount(entry) < 3 && statusOf(entry)));
  const field = Array.isArray(entry) ? "criteria" : isState ? "status" : isId(key) ? "title" : "description";
  return [
    [isId(key) ? "id" : "item", key],
    [field, entry],
  ];
}
