// biome-ignore-start lint/suspicious/noControlCharactersInRegex: finding them is this file's job
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z])/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above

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
