import { CsvError, parse } from "csv-parse/sync";
import { UserError } from "../../user-error.ts";
import { countOf } from "../../wording.ts";
import { best, groupBy, most } from "../collections.ts";
import { nothingIn, type Reading, type Remark } from "../draft.ts";
import { isId } from "../label.ts";
import { MAX_STORIES, tooManyStories } from "../limits.ts";
import { read as readLines } from "../lines.ts";
import { clip, oneLine, wordCount } from "../strings.ts";
import { fieldNamed } from "../words/fields.ts";
import { statusOf } from "../words/values.ts";
import { backlogSigns, columnsOf } from "./columns.ts";
import { draftsOf } from "./rows.ts";
import type { Row } from "./values.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const ROWS_AT_THE_TOP = 30;
const CHARACTERS_AT_THE_TOP = 1_000_000;
// Room for twenty criteria a story, each on a row of its own.
const MOST_ROWS = MAX_STORIES * 20;

export function read(file: string): Reading {
  const [hint = "", declared] = /^"?sep=(.)"?\n/i.exec(file) ?? [];
  const text = file.slice(hint.length);
  const delimiter =
    declared ?? best(DELIMITERS, (candidate) => fitOf(text.slice(0, CHARACTERS_AT_THE_TOP), candidate)) ?? ",";
  const table = tableOf(text, delimiter);
  if (table.length > MOST_ROWS) throw tooManyStories();

  const headerAt = headerIndex(table);
  const header = table[headerAt] ?? [];
  const isOneColumn =
    table.filter((cells) => cells.length === 1).length * 2 > table.length ||
    (most(table, (cells) => filled(cells).length === 1) && headerAt < 0);
  if (isOneColumn && knownNames(header) === 0) {
    return readLines(table.map((cells) => oneLine(filled(cells).join(`${delimiter} `))).join("\n"));
  }
  const remarks = table
    .slice(0, Math.max(headerAt, 0))
    .map((cells): Remark => ["Left out, above the header", filled(cells).join(" ")]);
  const headerLine = header.join("\n");
  const rows = table
    .slice(headerAt + 1)
    .filter((cells) => cells.join("\n") !== headerLine && !isFootnote(cells, header, remarks))
    .map((cells) => rowOf(header.length === 1 ? [cells.join(`${delimiter} `)] : cells, header, remarks));
  const columns = columnsOf(rows);
  // A `Name` column alone could be people's or products'.
  const titled = columns.some(({ name, field, guessed }) => field === "title" && !guessed && !/^n[ao]/i.test(name));
  const described = columns.some(({ field }) => field === "description");
  if (backlogSigns(columns) < (titled || described ? 0 : 1)) {
    return nothingIn(`a table of ${countOf(rows.length, "row")} under "${clip(header.join(", "), 80)}"`);
  }
  return { format: "CSV", drafts: draftsOf(rows, columns, remarks), remarks };
}

function tableOf(text: string, delimiter: string, rows: number = MOST_ROWS + 1): string[][] {
  try {
    const table = parse(text, {
      delimiter,
      record_delimiter: "\n",
      to: rows,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
    });
    return table.map((cells) => cells.map((cell) => cell.trim()));
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const where = `row ${Number(error.records) + 1}`;
    throw new UserError(`a quoted cell in ${where} is not closed properly. Close it, or export the file again.`);
  }
}

const filled = (cells: readonly string[]): string[] => cells.filter((cell) => cell !== "");
const knownNames = (cells: readonly string[]): number => cells.filter(fieldNamed).length;

/** The right delimiter brings out known column names, or failing that, rows of one width. */
function fitOf(text: string, delimiter: string): number {
  try {
    const top = tableOf(text, delimiter, ROWS_AT_THE_TOP).filter((cells) => cells.length > 1);
    const widths = [...groupBy(top, (cells) => cells.length).values()].map((rows) => rows.length);
    return Math.max(0, ...top.map(knownNames).filter((count) => count > 1)) * 100 + Math.max(0, ...widths);
  } catch (error) {
    if (error instanceof UserError) return text.split("\n", 1)[0]?.includes(delimiter) ? 1 : -1;
    throw error;
  }
}

/** -1 when the first row is already data. */
function headerIndex(table: readonly string[][]): number {
  const top = table.slice(0, ROWS_AT_THE_TOP);
  const widest = Math.max(...top.map((cells) => filled(cells).length));
  const isWide = (cells: string[]): boolean => filled(cells).length * 2 > widest;
  const isData = (cell: string): boolean =>
    !fieldNamed(cell) && (isId(cell) || wordCount(cell) > 4 || !!statusOf(cell));
  const named = top.findIndex(
    (cells) =>
      isWide(cells) && knownNames(cells) >= Math.min(2, widest) && most(filled(cells), (cell) => !isData(cell)),
  );
  const first = top.findIndex(isWide);
  if (named >= 0 && named <= first + 3) return named;
  if (fieldNamed(top[0]?.join("") ?? "")?.meaning === "title") return 0;
  return widest > 1 && !top[first]?.some(isData) ? first : -1;
}

/** A total or a comment under the table. */
function isFootnote(cells: string[], header: string[], remarks: Remark[]): boolean {
  const [first = "", ...others] = filled(cells);
  const isTotal = /^(?:(?:grand |sub)?totals?|sum|summe|gesamt|итого|合计|合計):?$/i.test(first);
  if (!isTotal && !(header.length > 1 && others.length === 0 && /^(?:# |\/\/)/.test(first))) return false;
  remarks.push(["Left out as totals or comments", first]);
  return true;
}

function rowOf(cells: string[], header: string[], remarks: Remark[]): Row {
  if (header.length > 0 && filled(cells.slice(header.length)).length > 0) {
    remarks.push(["More cells than the header has, so check for a missing quote", cells.join(",")]);
  }
  return cells.flatMap((cell, at): Row => (cell === "" ? [] : [[header[at] || `(${at + 1})`, cell]]));
}
