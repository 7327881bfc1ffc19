import { UserError } from "../../core/user-error.ts";
import { MAX_COLUMNS, MAX_ROWS, tooManyStories } from "../limits.ts";

/** A CSV file, or one sheet of a workbook. */
export interface Sheet {
  /** Empty for CSV. */
  name: string;
  /** Those that are not empty, the header and anything above it among them. */
  rows: string[][];
}

export function checkSize(rows: readonly string[][]): void {
  if (rows.length > MAX_ROWS) throw tooManyStories();
  if (rows.some((cells) => cells.length > MAX_COLUMNS)) {
    throw new UserError("it has more than 16,384 columns. Check that its rows end in line breaks.");
  }
}
