import { UserError } from "../../core/user-error.ts";
import { checkSize, type Sheet } from "./sheet.ts";

/** Each sheet of an `.xlsx` file, with the cells as its CSV export would have them. */
export async function parseWorkbook(bytes: Buffer): Promise<Sheet[]> {
  // Most imports are of text, and need not load it.
  const { default: readWorkbook } = await import("read-excel-file/node");
  const sheets = await readWorkbook(bytes).catch(() => {
    throw new UserError(
      "it is damaged, has a password or is not an Excel workbook. Save it again as .xlsx with no password, or as CSV.",
    );
  });
  return sheets.map(({ sheet: name, data }) => {
    const rows = data
      .filter((cells) => cells.some((cell) => cell !== null))
      .map((cells) => cells.map(textOf))
      .filter((cells) => cells.some(Boolean));
    checkSize(rows);
    return { name, rows };
  });
}

function textOf(cell: unknown): string {
  if (cell instanceof Date) return cell.toJSON()?.replace("T00:00:00.000Z", "") ?? "";
  // A spreadsheet shows 15 digits, so that 1.1 + 0.1 is 1.2.
  if (typeof cell === "number") return String(Number(cell.toPrecision(15)));
  return String(cell ?? "")
    .replace(/\r\n?/g, "\n")
    .trim();
}
