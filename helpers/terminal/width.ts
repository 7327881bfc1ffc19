import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";

const PLAIN_ASCII = /^[ -~]*$/;

/** The terminal columns that one line takes. */
export function widthOf(line: string): number {
  return PLAIN_ASCII.test(line) ? line.length : stringWidth(line);
}

/** Cuts a safe line to at most `columns`, between characters, and marks the cut. */
export function fit(line: string, columns: number): string {
  if (head(line, columns) === line) return line;
  return columns < 1 ? "" : `${head(line, columns - 1)}…`;
}

/** Adds spaces until a line takes `columns`. */
export function pad(line: string, columns: number): string {
  return line + " ".repeat(Math.max(0, columns - widthOf(line)));
}

/** Breaks a safe line into lines of at most `columns`, at spaces where it can. */
export function wrap(line: string, columns: number): string[] {
  return wrapAnsi(line, columns, { hard: true }).split("\n").filter(Boolean);
}

/** The longest start of a line that fits. */
function head(line: string, columns: number): string {
  // One character more, since an accent or a variation selector may follow the last.
  if (PLAIN_ASCII.test(line.slice(0, columns + 1))) return line.slice(0, columns);
  let used = 0;
  for (const { segment, index } of new Intl.Segmenter().segment(line)) {
    used += widthOf(segment);
    if (used > columns) return line.slice(0, index);
  }
  return line;
}
