// Decides which field each column holds: by its name where that is known, and else by its values.
import { isRecord } from "../../prd/foreign.ts";
import { best, groupBy, most } from "../collections.ts";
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
  field?: Field;
  /** The field was told from the values. */
  guessed?: boolean;
}

const SAMPLE = 200;
const sample = (column: Column): string[] => column.values.slice(0, SAMPLE).map((value) => textsOf(value).join("\n"));
const averageWords = (column: Column): number =>
  sample(column).reduce((sum, text, _, all) => sum + wordCount(text) / all.length, 0);
const isText = (column: Column): boolean =>
  most(column.values, (value) => typeof value === "string") &&
  !most(sample(column), (text) => /^\S*[@/]\S*$/.test(text.slice(0, 200)));

export function columnsOf(rows: readonly Row[]): Column[] {
  const cells = rows.flat().filter(([, value]) => !isEmpty(value));
  const columns = [...groupBy(cells, ([name]) => name)].map(
    ([name, named]): Column => ({ name, values: named.map(([, value]) => value), field: fieldNamed(name)?.meaning }),
  );
  const has = (field: Field): boolean => columns.some((column) => column.field === field);
  const unnamed = (): Column[] => columns.filter((column) => !column.field);
  const guess = (field: Field, column: Column | undefined): void => {
    if (column && !has(field)) Object.assign(column, { field, guessed: true });
  };
  const isFull = (column: Column): boolean => column.values.length * 2 > rows.length;

  for (const column of columns) {
    // `Story` may head the stories' numbers, and `Stage` or `List` something other than their state.
    if (column.field === "title" && sample(column).every(isId) && !has("id")) column.field = "id";
    if (column.field === "status" && /^(?:column|list|stage)/i.test(column.name) && !sample(column).some(statusOf)) {
      column.field = undefined;
    }
  }
  // `Role` alone heads a list of people.
  if (!has("want"))
    for (const column of columns.filter(({ field }) => field === "role" || field === "benefit")) column.field = "other";
  const foreign = !has("title") && !has("description") && !has("want");
  guess(
    "id",
    unnamed().find((column) => isFull(column) && holdsIds(column, column === columns[0])),
  );
  if (!has("done"))
    guess(
      "status",
      unnamed().find((column) => holdsStates(column, foreign)),
    );
  if (foreign) {
    guess(
      "priority",
      unnamed().find((column) =>
        sample(column).every((text) => /^(?:P\d|\D+)$/.test(text) && wordCount(text) < 3 && rankOf(text) !== undefined),
      ),
    );
    guess(
      "title",
      unnamed().find((column) => isFull(column) && isText(column) && averageWords(column) >= 1.5 && isVaried(column)),
    );
  }
  if (has("id"))
    guess(
      "dependsOn",
      unnamed()
        .slice(0, 20)
        .find((column) => namesEarlierRows(column, columns, rows)),
    );
  // Beside known names, an unknown one is most likely an extra. Among unknown names, it may be anything.
  if (foreign || most(columns, (column) => !fieldNamed(column.name) && /[^\p{ASCII}]/u.test(column.name))) {
    const sentences = unnamed().filter((column) => averageWords(column) >= 2.5);
    guess(
      "criteria",
      sentences.find((column) =>
        most(column.values, (value) => Array.isArray(value) || /[\n;]|<br/.test(textsOf(value).join())),
      ),
    );
    guess(
      "description",
      best(
        sentences.filter((column) => !column.field && isText(column)),
        averageWords,
      ),
    );
  }
  return columns;
}

/** How much the columns look like a backlog's. Below 1 they are some other table, such as people or prices. */
export function backlogSigns(columns: readonly Column[]): number {
  const text = columns.filter((column) => ["title", "description", "want"].includes(column.field ?? ""));
  if (text.length === 0) return -1;
  const has = (...fields: Field[]): boolean => columns.some((column) => column.field && fields.includes(column.field));
  const states = columns.filter((column) => column.field === "status").flatMap(sample);
  const signs = [
    has("criteria", "want") || columns.some(({ field, name }) => field === "steps" && kindOf(name) !== "story"),
    has("done") || states.some((state) => statusOf(state) || flagOf(state) !== undefined),
    has("priority", "dependsOn"),
    text.some((column) => most(sample(column), isStorySentence) || /task|story|todo/.test(fold(column.name))),
  ];
  return signs.filter(Boolean).length;
}

export function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (isRecord(value)) return Object.keys(value).length === 0;
  return value === null || value === undefined || String(value).trim() === "";
}

function isVaried(column: Column): boolean {
  return new Set(sample(column)).size > sample(column).length * 0.7;
}

function holdsIds(column: Column, isFirst: boolean): boolean {
  const texts = sample(column);
  return (
    new Set(texts).size === texts.length && texts.every((text) => isId(text) && (isFirst || /^\p{Lu}+-/u.test(text)))
  );
}

function holdsStates(column: Column, foreign: boolean): boolean {
  const texts = sample(column);
  if (texts.some((text) => wordCount(text) > 4)) return false;
  if (foreign && texts.every((text) => /^(?:true|false|x)$/i.test(text))) return true;
  // A column of ticks may mean anything, such as `Mobile: ✅`, unless it has no name.
  const named = /\p{L}/u.test(column.name);
  return (
    most(texts, (text) => statusOf(text) && (!named || /\p{L}/u.test(text))) &&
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
      row.filter(([name]) => name === wanted).flatMap(([, value]) => textsOf(value));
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
