// Decides which field each column holds: by its name where that is known, and else by its values.
import { isRecord } from "../../prd/foreign.ts";
import { groupBy, most } from "../collections.ts";
import { splitReferences } from "../fields.ts";
import { idKey, isId } from "../label.ts";
import { fold, wordCount } from "../strings.ts";
import { type Field, fieldNamed } from "../words/fields.ts";
import { isStorySentence, kindOf } from "../words/kinds.ts";
import { flagOf, rankOf, statusOf } from "../words/values.ts";
import { type Row, textsOf } from "./values.ts";

export interface Column {
  name: string;
  /** Without the empty ones. */
  values: unknown[];
  /** The first few of them, as text. */
  sample: string[];
  field?: Field;
  /** The field was told from the values. */
  guessed?: boolean;
}

const SAMPLE = 200;
const LIST = /[\n;；]|<br/;
const MOST_GUESSED = 40;
const averageWords = (column: Column): number =>
  column.sample.reduce((sum, text, _, all) => sum + wordCount(text) / all.length, 0);
const isText = (column: Column): boolean =>
  most(column.values, (value) => typeof value === "string") &&
  !most(column.sample, (text) => /^\S*[@/]\S*$/.test(text.slice(0, 200)));

export function columnsOf(rows: readonly Row[]): Column[] {
  const cells = rows.flat().filter(([, value]) => !isEmpty(value));
  const columns = [...groupBy(cells, ([name]) => name)].map(([name, named]): Column => {
    const values = named.map(([, value]) => value);
    const sample = values.slice(0, SAMPLE).map((value) => textsOf(value, 2).join("\n").slice(0, 1000));
    return { name, values, sample, field: fieldNamed(name)?.meaning };
  });
  correctMisleadingNames(columns);
  guessUnnamed(columns, rows);
  return columns;
}

function correctMisleadingNames(columns: Column[]): void {
  const named = new Set(columns.map(({ field }) => field));
  for (const column of columns) {
    const { name, field, sample } = column;
    // `Story` may head the stories' numbers, `Feature` their groups, `Stage` no state, and `Role` a list of people.
    if (field === "title" && !named.has("id") && sample.every((text) => isId(text) && !text.includes(" "))) {
      if (columns.length > 1) column.field = "id";
    } else if (field === "title" && /^(?:feature|item)$/i.test(name) && named.has("description") && !isVaried(column)) {
      column.field = "milestone";
    } else if (field === "status" && /^(?:column|list|stage)/i.test(name) && !sample.some(statusOf))
      column.field = undefined;
    else if ((field === "role" || field === "benefit") && !named.has("want")) column.field = "other";
  }
}

function guessUnnamed(columns: Column[], rows: readonly Row[]): void {
  const has = (field: Field): boolean => columns.some((column) => column.field === field);
  const guess = (field: Field, fits: (column: Column) => boolean): void => {
    const column = has(field) ? undefined : columns.slice(0, MOST_GUESSED).find((each) => !each.field && fits(each));
    if (column) Object.assign(column, { field, guessed: true });
  };
  const isFull = (column: Column): boolean => column.values.length * 2 > rows.length;
  const foreign = !has("title") && !has("description") && !has("want");

  guess("id", (column) => isFull(column) && holdsIds(column, column === columns[0]));
  if (!has("done")) guess("status", (column) => holdsStates(column, foreign));
  if (foreign) {
    guess("priority", ({ sample }) =>
      sample.every((text) => /^(?:P\d|\D{1,12})$/.test(text) && rankOf(text) !== undefined),
    );
    guess(
      "title",
      (column) =>
        isFull(column) &&
        isText(column) &&
        !column.sample.every((text) => LIST.test(text)) &&
        averageWords(column) >= 1.5 &&
        isVaried(column),
    );
  }
  // A parent comes before its children too, and is not done before them.
  const isLink = ({ name }: Column): boolean => /parent|epic|relat|duplicat|clon/i.test(name);
  if (has("id")) guess("dependsOn", (column) => !isLink(column) && namesEarlierRows(column, columns, rows));
  // Beside English names, an unknown one is most likely an extra. In another language it may be anything.
  if (foreign || columns.some(({ name }) => /[^\p{ASCII}\P{L}]/u.test(name))) {
    guess("criteria", (column) => averageWords(column) >= 2.5 && holdsLists(column));
    guess("description", (column) => averageWords(column) >= 4 && isText(column));
  }
}

function holdsLists({ values, sample }: Column): boolean {
  return most(values, Array.isArray) || most(sample, (text) => LIST.test(text));
}

/** How much the columns look like a backlog's. Below 1 they are some other table, such as people or prices. */
export function backlogSigns(columns: readonly Column[]): number {
  const text = columns.filter((column) => ["title", "description", "want"].includes(column.field ?? ""));
  if (text.length === 0) return -1;
  const has = (...fields: Field[]): boolean => columns.some((column) => column.field && fields.includes(column.field));
  const states = columns.filter((column) => column.field === "status").flatMap(({ sample }) => sample);
  const signs = [
    has("criteria", "want") || columns.some(({ field, name }) => field === "steps" && kindOf(name) !== "story"),
    has("done") || states.some((state) => statusOf(state) || flagOf(state) !== undefined),
    has("priority", "dependsOn"),
    text.some((column) => most(column.sample, isStorySentence) || /task|story|todo/.test(fold(column.name))),
  ];
  return signs.filter(Boolean).length;
}

export function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (isRecord(value)) return Object.keys(value).length === 0;
  return value === null || value === undefined || String(value).trim() === "";
}

function isVaried(column: Column): boolean {
  return new Set(column.sample).size > column.sample.length * 0.7;
}

function holdsIds(column: Column, isFirst: boolean): boolean {
  const texts = column.sample;
  return (
    new Set(texts).size === texts.length && texts.every((text) => isId(text) && (isFirst || /^\p{Lu}+-/u.test(text)))
  );
}

function holdsStates(column: Column, foreign: boolean): boolean {
  const texts = column.sample;
  if (texts.some((text) => wordCount(text) > 4)) return false;
  if (foreign && texts.every((text) => /^(?:true|false|x)$/i.test(text) || (text.length < 4 && statusOf(text))))
    return true;
  // A column of ticks may mean anything, such as `Mobile: ✅`, unless it has no name.
  const named = /\p{L}/u.test(column.name);
  return (
    most(texts, (text) => statusOf(named ? text.replace(/[^\p{L} ]/gu, "") : text)) &&
    (foreign || !named || new Set(texts.map(statusOf)).size > 1)
  );
}

/** References that all point up the table are dependencies, whatever their column is called. */
function namesEarlierRows(column: Column, columns: readonly Column[], rows: readonly Row[]): boolean {
  const idName = columns.find((other) => other.field === "id")?.name;
  const earlier = new Set<string>();
  let references = 0;
  for (const row of rows) {
    const texts = (wanted?: string): string[] =>
      row.filter(([name]) => name === wanted).flatMap(([, value]) => textsOf(value, 1));
    const named = texts(column.name);
    if (named.some((text) => wordCount(text) > 8)) return false;
    for (const reference of named.flatMap(splitReferences)) {
      if (!earlier.has(idKey(reference))) return false;
      references++;
    }
    for (const id of texts(idName)) earlier.add(idKey(id));
  }
  return references > 0;
}
