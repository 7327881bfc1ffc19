import { CsvError, parse } from "csv-parse/sync";
import { UserError } from "../../core/user-error.ts";
import { groupBy } from "../collections.ts";
import { MAX_ROWS } from "../limits.ts";
import { fieldOf } from "../words/fields.ts";
import { checkSize } from "./sheet.ts";

const DELIMITERS = [",", ";", "\t", "|"];

/** The rows that are not empty, the header and anything above it among them. */
export function parseCsv(file: string): string[][] {
  const [hint = "", declared] = /^"?sep=(.)"?\n/i.exec(file) ?? [];
  const text = file.slice(hint.length);
  const delimiter = declared ?? delimiterOf(text);
  let rows: string[][];
  try {
    rows = rowsOf(text, delimiter, MAX_ROWS + 1);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const where = `row ${Number(error.records) + 1}`;
    throw new UserError(`a quoted cell in ${where} is not closed properly. Close it, or export the file again.`);
  }
  checkSize(rows);
  // In a file of one column, a comma is part of the text.
  const isOneColumn = rows.filter((cells) => cells.length === 1).length * 2 > rows.length && !rows.some(isHeader);
  return isOneColumn ? rows.map((cells) => [cells.join(`${delimiter} `)]) : rows;
}

const isHeader = (cells: string[]): boolean => cells.filter(fieldOf).length > 1;

function rowsOf(text: string, delimiter: string, to: number, skipsErrors: boolean = false): string[][] {
  const rows = parse(text, {
    delimiter,
    to,
    record_delimiter: "\n",
    relax_column_count: true,
    relax_quotes: true,
    ltrim: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    skip_records_with_error: skipsErrors,
  });
  return rows.map((cells) => cells.map((cell) => cell.trim()));
}

/** The right delimiter brings out a header, or failing that, the most rows of one width. */
function delimiterOf(text: string): string {
  const trials = DELIMITERS.map((delimiter) => {
    const top = rowsOf(text.slice(0, 100_000), delimiter, 30, true).filter((cells) => cells.length > 1);
    const alike = [...groupBy(top, (cells) => cells.length).values()].map((rows) => rows.length);
    return { delimiter, hasHeader: top.some(isHeader), alike: Math.max(0, ...alike) };
  });
  const trial = trials.find(({ hasHeader }) => hasHeader) ?? trials.sort((a, b) => b.alike - a.alike)[0];
  return trial?.delimiter ?? ",";
}
