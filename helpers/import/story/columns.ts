// Decides which field each column of a table, or each key of a list of records, holds.
import { isRecord } from "../../backlog/foreign.ts";
import { groupBy, most } from "../collections.ts";
import { plain, readInline } from "../read/inline.ts";
import type { Block } from "../read/outline.ts";
import { wordCount } from "../strings.ts";
import { type Field, fieldNamed, fieldOf } from "../words/fields.ts";
import { statusOf } from "../words/states.ts";
import { idKey, isId } from "./label.ts";
import { isEmpty, nameOfValue } from "./values.ts";

/** A row of a table or an object of a document. A name may repeat, as in Jira's exports. */
export type Row = [name: string, value: unknown][];

export interface Column {
  name: string;
  field?: Field;
  /** Of two names for one field, the lower is the better. */
  place: number;
  /** The first values that are not empty. */
  sample: string[];
  /** The field was told from the values. */
  isGuessed?: boolean;
}

const WRAPPERS = new Set(["fields", "attributes", "properties", "node", "content"]);

export function rowOf(record: Record<string, unknown>): Row {
  return Object.entries(record).flatMap(
    ([name, value]): Row => (WRAPPERS.has(name) && isRecord(value) ? Object.entries(value) : [[name, value]]),
  );
}

/** The name of a column that has no header. */
export const unnamed = (at: number): string => `Cell ${at + 1}`;

export function columnsOf(rows: readonly Row[]): Column[] {
  const cells = rows.flat().filter(([, value]) => !isEmpty(value));
  const columns = [...groupBy(cells, ([name]) => name)].map(([name, all]): Column => {
    const sample = all.slice(0, 200).map(([, value]) => nameOfValue(value).slice(0, 400));
    const known = fieldNamed(name);
    return { name, sample, field: known?.meaning, place: known?.place ?? 1000 };
  });
  const has = (...fields: Field[]): boolean => hasField(columns, ...fields);

  // `Story` may head the stories' numbers, `Feature` their groups, and `Role` a list of people.
  for (const column of columns) {
    const { name, field, sample } = column;
    const holdsIds = sample.every((text) => isId(text) && !text.includes(" "));
    if (field === "title" && holdsIds && !has("id")) column.field = "id";
    else if (/^(?:feature|item)$/i.test(name) && has("description") && !isVaried(column)) column.field = "milestone";
    else if ((field === "role" || field === "benefit") && !has("want")) column.field = undefined;
  }

  const guess = (field: Field, fits: (column: Column) => boolean): void => {
    const column = columns.find((each) => !each.field && fits(each));
    if (column) Object.assign(column, { field, isGuessed: true });
  };
  if (!has("id")) guess("id", (column) => column === columns[0] && column.sample.every(isId));
  const references = referencesIn(columns);
  const isNamed = (column: Column): boolean => holdsMostOf(references, column);
  // An export may number its rows anew, and keep the ids that the dependencies go by under any name.
  if (!columns.some((column) => column.field === "id" && isNamed(column)))
    guess("id", (column) => mayBeIds(column) && isNamed(column));
  // Under a name, `Done` or `✅` may answer any question. Only a column with none is taken for the state.
  if (!has("status", "done")) guess("status", ({ name, sample }) => /^Cell \d+$/.test(name) && sample.every(statusOf));
  if (!has("title", "description", "want"))
    guess("title", (column) => isVaried(column) && most(column.sample, (text) => wordCount(text) > 1));
  return columns;
}

function referencesIn(columns: readonly Column[]): string[] {
  const texts = columns.flatMap(({ field, sample }) => (field === "dependsOn" ? sample : []));
  return texts.flatMap((text) => text.split(/[\s,;]+/).filter(isId)).map(idKey);
}

function holdsMostOf(references: readonly string[], { sample }: Column): boolean {
  const ids = new Set(sample.map(idKey));
  return most(references, (reference) => ids.has(reference));
}

/** Bare numbers may be hours or sizes, so they need a word such as `ID` in the column's name. */
function mayBeIds({ name, sample }: Column): boolean {
  const saysId = name.split(/[\s_-]|(?<=\p{Ll})(?=\p{Lu})/u).some((word) => fieldOf(word) === "id");
  return new Set(sample).size === sample.length && sample.every((text) => isId(text) && (saysId || /^\D/.test(text)));
}

function isVaried({ sample }: Column): boolean {
  return new Set(sample).size > sample.length * 0.7;
}

export function hasField(columns: readonly Column[], ...fields: Field[]): boolean {
  return columns.some(({ field }) => field && fields.includes(field));
}

export const hasText = (columns: readonly Column[]): boolean => hasField(columns, "title", "description", "want");

/** People and products have a `Name`, and requirements an id. Work has criteria, a state, a priority or an order. */
export function tracksWork(columns: readonly Column[]): boolean {
  const hasState = columns.some(
    ({ field, sample }) => (field === "status" || field === "column") && sample.some(statusOf),
  );
  return hasState || hasField(columns, "criteria", "want", "done", "priority", "dependsOn");
}

/** A row that is one bold cell only names the rows under it, and becomes their milestone. */
export function rowsOfTable({ children: [header, ...body] }: Block): Row[] {
  const names = header?.cells?.map(plain) ?? [];
  const rows: Row[] = [];
  let group: Row = [];
  for (const { cells = [] } of body) {
    const [first = "", ...others] = cells.filter((cell) => cell !== "");
    if (others.length === 0 && /^\*\*.*\*\*$/.test(first)) group = [["Milestone", plain(first).slice(0, 200)]];
    else if (!isTotal(cells.map(plain)))
      rows.push(cells.map((cell, at): Row[0] => [names[at] || unnamed(at), plain(cell)]).concat(group, linksOf(cells)));
  }
  return rows;
}

const linksOf = (cells: string[]): Row => cells.flatMap((cell) => readInline(cell).links).map((link) => ["Link", link]);

export function isTotal(cells: readonly string[]): boolean {
  return /^(?:(?:grand |sub)?totals?|sum|summe|gesamt|итого|合计|合計):?$/i.test(cells.find(Boolean) ?? "");
}

/** A column says by its name that it holds titles. `Name` alone could be people's or products'. */
export function isTitled(columns: readonly Column[]): boolean {
  return hasText(columns.filter(({ name, isGuessed }) => !isGuessed && !/^n[ao]/i.test(name)));
}
