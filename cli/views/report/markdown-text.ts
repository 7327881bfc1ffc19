// Text that stays text in GitHub's Markdown, and in the terminal that shows it first.
import { safeLine, safeText } from "../../../helpers/terminal/text.ts";
import { pad, widthOf } from "../../../helpers/terminal/width.ts";

/** GitHub acts on these however they are escaped: it notifies a user, closes an issue, or makes a link or an emoji. */
const LIVE = /@\w|#\d|GH-\d|https?:\/\/|www\.|:[a-z_+-]+:/i;
/** The punctuation around a word stays outside its code span, and so does a pipe, which would end a table's cell. */
const WORD_OR_PIPE = /[^\s|("'](?:[^\s|]*[^\s|)"'.,;!?])?|\|/g;
const SYNTAX = /[\\`*[\]<>|~&$#]|(?<![a-z0-9])_|_(?![a-z0-9])/gi;
const WIDEST_PADDING = 48;

export function text(raw: string): string {
  const markdown = safeLine(raw)
    .trim()
    .replace(WORD_OR_PIPE, (word) => (LIVE.test(word) ? code(word) : word.replace(SYNTAX, "\\$&")));
  // At the start of a line these would begin a list or underline a heading.
  return markdown.replace(/^[-+=]/, "\\$&").replace(/^(\d+)([.)])/, "$1\\$2");
}

export function code(raw: string): string {
  const line = safeLine(raw);
  const fence = fenceFor(line, 1);
  const space = /^[` ]|[` ]$/.test(line) && line.trim() ? " " : "";
  return line && `${fence}${space}${line}${space}${fence}`;
}

export function codeBlock(raw: string): string {
  const fence = fenceFor(raw, 3);
  return `${fence}text\n${safeText(raw)}\n${fence}`;
}

function fenceFor(content: string, shortest: number): string {
  const longest = (content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(shortest, longest + 1));
}

/** Cells are Markdown already. Columns are padded to read well in a terminal, and figures keep to the right. */
export function table(headings: string[], rows: string[][], wordColumns: number[]): string {
  const widths = headings.map((heading, column) =>
    rows.reduce((most, row) => Math.max(most, Math.min(widthOf(row[column] ?? ""), WIDEST_PADDING)), heading.length),
  );
  const isWords = (column: number): boolean => wordColumns.includes(column);
  const align = (cell: string, column: number): string =>
    isWords(column) ? pad(cell, widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
  const rule = widths.map((width, column) => `${"-".repeat(width - 1)}${isWords(column) ? "-" : ":"}`);
  return [headings, rule, ...rows].map((cells) => `| ${cells.map(align).join(" | ")} |`).join("\n");
}
