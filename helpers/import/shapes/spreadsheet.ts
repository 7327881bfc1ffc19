// A row of CSV or of a workbook.
import type { Remark } from "../draft.ts";
import type { Sheet } from "../read/sheet.ts";
import {
  type Column,
  columnsOf,
  hasField,
  isTitled,
  isTotal,
  type Row,
  tracksWork,
  unnamed,
} from "../story/columns.ts";
import { readRows } from "../story/from-rows.ts";
import { isId } from "../story/label.ts";
import { wordCount } from "../strings.ts";
import { fieldOf } from "../words/fields.ts";
import { statusOf } from "../words/states.ts";
import { marked, possible, type Shape } from "./shape.ts";

const filled = (cells: readonly string[]): string[] => cells.filter((cell) => cell !== "");

interface Table {
  name: string;
  /** The header as one text. */
  headerLine: string;
  rows: Row[];
  columns: Column[];
  remarks: Remark[];
}

export const spreadsheet: Shape = {
  name: "spreadsheet",
  story: "a row",
  find({ sheets = [] }) {
    const tables = sheets.filter(({ rows }) => rows.length > 0).map(tableOf);
    // A workbook may open with a cover or a legend, and may give each sprint a sheet.
    const [main] = tables.toSorted((a, b) => signsOfWork(b) - signsOfWork(a) || b.rows.length - a.rows.length);
    if (!main) return undefined;
    const taken = tables.filter(({ headerLine }) => headerLine === main.headerLine);
    const rows = taken.flatMap((table) => table.rows);
    const remarks = tables.flatMap((table): Remark[] => {
      if (!taken.includes(table)) return [["Sheets left out (save one as CSV to import it)", table.name]];
      return tables.length > 1 ? [["Sheets read", table.name], ...table.remarks] : table.remarks;
    });
    return {
      ...(signsOfWork(main) > 0
        ? marked("the rows have titles, ids or states")
        : possible("no column is known as a story's")),
      count: rows.length,
      read: () => readRows(rows, remarks),
    };
  },
};

function signsOfWork({ columns }: Table): number {
  return [isTitled(columns), tracksWork(columns), hasField(columns, "id")].filter(Boolean).length;
}

function tableOf({ name, rows: all }: Sheet): Table {
  const headerAt = headerIndex(all);
  const header = all[headerAt] ?? (all.every((cells) => filled(cells).length === 1) ? ["Title"] : []);
  const headerLine = header.join("\n");
  const remarks: Remark[] = [];
  const rows: Row[] = [];
  for (const [at, cells] of all.entries()) {
    const text = filled(cells).join(" ");
    if (at < headerAt) remarks.push(["Left out, above the header", text]);
    else if (isTotal(cells) || text.startsWith("# ")) remarks.push(["Left out as totals or comments", text]);
    else if (cells.join("\n") !== headerLine) rows.push(cells.map((cell, x) => [header[x] || unnamed(x), cell]));
    if (header.length > 0 && filled(cells.slice(header.length)).length > 0) {
      remarks.push(["More cells than the header has, so check for a missing quote", text]);
    }
  }
  return { name, headerLine, rows, columns: columnsOf(rows), remarks };
}

/** A title may stand above the header. -1 when the first row is already data. */
function headerIndex(all: readonly string[][]): number {
  const top = all.slice(0, 10).map(filled);
  const widest = Math.max(...top.map((cells) => cells.length));
  if (widest === 1) return fieldOf(top[0]?.[0] ?? "") ? 0 : -1;
  const named = top.findIndex(
    (cells) => cells.filter(fieldOf).length > 1 || (cells.length === widest && fieldOf(cells[0] ?? "") === "title"),
  );
  if (named >= 0) return named;
  const first = top.findIndex((cells) => cells.length * 2 > widest);
  const isData = (cell: string): unknown => isId(cell) || wordCount(cell) > 4 || statusOf(cell);
  return top[first]?.some(isData) ? -1 : first;
}
