// Text that stays text in GitHub's Markdown, and in the terminal that shows it first.
import { safeLine, safeText } from "../../../helpers/terminal/text.ts";
import { pad, widthOf } from "../../../helpers/terminal/width.ts";

/** GitHub acts on these however they are escaped: it notifies a user, closes an issue, or makes a link or an emoji. */
const LIVE = /@\w|#\d|GH-\d|:\/\/|www\.|:[a-z_+-]+:/i;
/** What the writer has put in backticks is shown as code. */
const CODE_SPAN = /((?<!`)`[^`]+`(?!`))/;
const WORD = new RegExp(`(?:${CODE_SPAN.source}|\\S)+`, "g");
/** Only where Markdown could read a character as syntax. Most are plain text in most places. */
const SYNTAX = new RegExp(
  [
    /`/,
    /\\(?![\p{L}\p{N}])/u,
    /\*/,
    /(?<![\p{L}\p{N}]_*)_|_(?!_*[\p{L}\p{N}])/u,
    /(?<=\])\(/,
    /<(?=[a-zA-Z/!?])/,
    /&(?=#?\w+;)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gu",
);
/** At the start of a line these would begin a list, a heading, a quote, a table, a task or a block of code. */
const LINE_START = /^(?:[-+=]+(?=[\s|:]|$)|#+(?=\s|$)|[>|[*]|~~~|:-)/;
const WIDEST_PADDING = 48;

/** The whole word is one code span, so a URL stays in one piece. Only the sentence's own punctuation is outside. */
function inertWord(word: string): string {
  const [opening = ""] = /^[("']*/.exec(word) ?? [];
  const rest = word.slice(opening.length);
  const [closing = ""] = (/[("']/.test(rest) ? /[.,;]*$/ : /[.,;)"']*$/).exec(rest) ?? [];
  return opening + code(rest.slice(0, rest.length - closing.length)) + closing;
}

/** `marks` are escaped wherever they could close a pair. */
function escapedWord(word: string, marks: string): string {
  const escaped = (part: string, isWordStart: boolean): string =>
    part
      .replace(SYNTAX, "\\$&")
      .replace(/[~$]/g, (mark, at) => (marks.includes(mark) && (at > 0 || !isWordStart) ? `\\${mark}` : mark));
  return word
    .split(CODE_SPAN)
    .map((part, index) => (index % 2 ? part : escaped(part, index === 0)))
    .join("");
}

export function text(raw: string): string {
  const line = safeLine(raw).trim();
  // Two of these strike text out, or make a formula of it. The second must end a word, so "$5 or $6" is safe.
  const marks = ["~", "$"].filter((mark) => line.indexOf(mark) !== line.lastIndexOf(mark)).join("");
  const markdown = line.replace(WORD, (word) => {
    if (word === "*") return word;
    const isLive = word.split(CODE_SPAN).some((part, index) => index % 2 === 0 && LIVE.test(part));
    return isLive ? inertWord(word) : escapedWord(word, marks);
  });
  return markdown
    .replace(LINE_START, "\\$&")
    .replace(/^(\d+)([.)])(?=\s|$)/, "$1\\$2")
    .replace(/(?<=\s)#+$/, "\\$&");
}

/** For a title, which GitHub shows as it is, and which a squash merge makes the subject of a commit. */
export function inertTitle(raw: string): string {
  return safeLine(raw).replace(/\S+/g, (word) => (LIVE.test(word) && !word.startsWith("`") ? inertWord(word) : word));
}

/** Its paragraphs and bullets stay. Its headings and fences would be noise. */
export function quote(raw: string): string {
  const lines = raw.split("\n").filter((line) => !/^\s*```\w*\s*$/.test(line));
  const quoted = lines.map((line) => {
    const [, bullet = "", rest = ""] = /^\s*(?:#+ +|([-*+] (?:\[[ xX]\] )?|\d+\. ))?(.*)/s.exec(line.trimEnd()) ?? [];
    return `> ${bullet.replace(/\[.\] /, "")}${text(rest)}`.trimEnd();
  });
  return quoted.join("\n");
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

/** Gives its lines. Cells are Markdown already. Columns are padded to read well in a terminal, and figures keep to the right. */
export function table(headings: string[], cells: string[][], wordColumns: number[]): string[] {
  // A pipe ends a cell even inside a code span. One that starts a cell may have its backslash already.
  const escaped = cells.map((row) => row.map((cell) => cell.replace(/^\\\|/, "|").replaceAll("|", "\\|")));
  const filled = [...headings.keys()].filter((column) => escaped.some((row) => row[column]));
  const columns = filled.map((column) => {
    const [heading = "", ...values] = [headings, ...escaped].map((row) => row[column] ?? "");
    const width = values.reduce(
      (most, cell) => Math.max(most, Math.min(widthOf(cell), WIDEST_PADDING)),
      heading.length,
    );
    const isWords = wordColumns.includes(column);
    const rule = `${"-".repeat(width - 1)}${isWords ? "-" : ":"}`;
    return [heading, rule, ...values].map((cell) => (isWords ? pad(cell, width) : cell.padStart(width)));
  });
  return (columns[0] ?? []).map((_, line) => `| ${columns.map((column) => column[line]).join(" | ")} |`);
}
