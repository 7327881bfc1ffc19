import stringWidth from "string-width";

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: finding them is this file's job
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z])/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above
const PLAIN_ASCII = /^[ -~]*$/;

/**
 * Text that cannot move the cursor, restyle the terminal or reorder what is around it. Newlines and tabs stay.
 * Each other control character is spelled out, as `\x1b` or `\u202e`, so the reader sees that it is there.
 */
export function safeText(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROL, (character) => {
    const code = character.charCodeAt(0).toString(16).padStart(2, "0");
    return code.length > 2 ? `\\u${code}` : `\\x${code}`;
  });
}

/** Like `safeText`, on one line. */
export function safeLine(text: string): string {
  return safeText(text).replace(/[\n\t]+/g, " ");
}

/** A program's output as a terminal would have left it: no colours, and only the last state of a redrawn line. */
export function safeOutput(output: string): string {
  const lines = output.replace(ESCAPE_SEQUENCE, "").split("\n");
  const lastDrawn = lines.map((line) => line.split("\r").findLast((part) => part !== "") ?? "");
  return safeText(lastDrawn.join("\n")).replaceAll("\t", "  ");
}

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
  const lines: string[] = [];
  let rest = line;
  while (rest !== "") {
    const most = head(rest, Math.max(columns, 2));
    const space = most === rest ? -1 : rest.lastIndexOf(" ", most.length);
    const end = space > 0 ? space : most.length || 1;
    lines.push(rest.slice(0, end).trimEnd());
    rest = rest.slice(end).trimStart();
  }
  return lines;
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
