// Parses a file by its format. What is a story in it is for the shapes to say.
import { extname } from "node:path";
import { isRecord } from "../../backlog/foreign.ts";
import { UserError } from "../../core/user-error.ts";
import { withHeaderAsTitle } from "../../text/issue-header.ts";
import { most } from "../collections.ts";
import type { Remark } from "../draft.ts";
import { MAX_PIECES, tooManyPieces } from "../limits.ts";
import { fieldOf } from "../words/fields.ts";
import { parseCsv } from "./csv.ts";
import { decode } from "./decode.ts";
import { EXTENSIONS } from "./files.ts";
import { parseJson } from "./json.ts";
import { parseMarkdown } from "./markdown.ts";
import { type Block, isHeading, walk } from "./outline.ts";
import type { Sheet } from "./sheet.ts";
import { parseWorkbook } from "./workbook.ts";
import { parseYaml } from "./yaml.ts";

type Format = keyof typeof EXTENSIONS;

export interface Markdown {
  root: Block;
  /** Every block, in order. */
  blocks: Block[];
  /** The one heading that stands over all the others. */
  title?: Block;
  /** The other headings. */
  headings: Block[];
  frontMatter: Record<string, unknown>;
}

export interface Document {
  format: Format;
  /** Without front matter. A workbook has none. */
  text: string;
  /** Plain text has this too, since a `.txt` may be laid out in any way. */
  markdown?: Markdown;
  /** Of JSON or YAML. */
  data?: unknown;
  /** Of CSV or a workbook. */
  sheets?: Sheet[];
}

export async function parseDocument(bytes: Buffer, path: string, remarks: Remark[]): Promise<Document> {
  const extension = extname(path).toLowerCase();
  if (EXTENSIONS.Excel.includes(extension)) return { format: "Excel", text: "", sheets: await parseWorkbook(bytes) };
  const decoded = decode(bytes, remarks);
  const file = withHeaderAsTitle(decoded, "# ");
  const format = file === decoded ? formatOf(file, extension) : "Markdown";
  if (format === "JSON") return { format, text: file, data: parseJson(unfenced(file), remarks) };
  if (file.split("\n", MAX_PIECES + 1).length > MAX_PIECES) throw tooManyPieces("lines");
  if (format === "YAML") return { format, text: file, data: parseYaml(unfenced(file)) };
  if (format === "CSV") return { format, text: file, sheets: [{ name: "", rows: parseCsv(unfenced(file)) }] };

  const { frontMatter, text } = splitFrontMatter(file);
  return { format, text, markdown: { ...markdownOf(text), frontMatter } };
}

export function markdownOf(text: string): Markdown {
  const root = parseMarkdown(text);
  const blocks = walk(root.children);
  const [first, second] = root.children.filter(isHeading);
  const title = second ? undefined : first;
  const headings = blocks.filter((block) => isHeading(block) && block !== title);
  return { root, blocks, title, headings, frontMatter: {} };
}

/** The extension is believed where there is one to believe. A `.txt` or a pipe may hold anything. */
function formatOf(text: string, extension: string): Format {
  const start = text.trimStart().slice(0, 20_000);
  if (start === "") return "plain text";
  const named = (Object.keys(EXTENSIONS) as Format[]).find((format) => EXTENSIONS[format].includes(extension));
  if (named && named !== "plain text") return named;
  const lines = start.split("\n", 200).filter((line) => line.trim() !== "");
  if (/^(?:\/\/.*\n\s*)*(?:\{|\[\s*[[{"]|\/\*|```json)/.test(start)) return "JSON";
  if (/^(?:##+ |```|\|? ?:?-{3,}:? ?\|)/m.test(start)) return "Markdown";
  if (/^ *- [\w-]+:(?: .*)?\n +[\w-]+:\s/m.test(start)) return "YAML";
  const cellsAtTheTop = lines.slice(0, 5).map((line) => line.split(/[,;\t]/, 100));
  if (cellsAtTheTop.some((cells) => cells.filter(fieldOf).length > 1 && most(cells, fieldOf))) return "CSV";
  // Lines with ids, and other lines between them, are stories with bodies.
  const withIds = lines.filter((line) => /^\D.{0,30}\d ?[:：]/.test(line)).length;
  if (withIds > 1 && withIds * 2 <= lines.length) return "Markdown";
  const outer = lines.filter((line) => !/^[\s#]/.test(line));
  return most(outer, (line) => /^(?:[-*+]|\d+[.)])\s/.test(line)) ? "Markdown" : "plain text";
}

/** Data saved from a chat window keeps its fence. The first line stays as a blank one, so line numbers hold. */
function unfenced(text: string): string {
  const trimmed = text.trimEnd();
  return /^```\w*\n/.test(trimmed) && trimmed.endsWith("\n```") ? trimmed.slice(trimmed.indexOf("\n"), -3) : text;
}

function splitFrontMatter(file: string): { frontMatter: Record<string, unknown>; text: string } {
  const start = file.trimStart();
  const opens = /^---[ \t]*\n(?:#.*\n|\n){0,20}["']?[\p{L}_][^\n:]{0,60}:/u.test(start.slice(0, 4000));
  const end = opens ? start.search(/\n---[ \t]*(?:\n|$)/) : -1;
  if (end < 0) return { frontMatter: {}, text: file };
  const text = start.slice(end + 4);
  try {
    const fields = parseYaml(start.slice(0, end));
    return { frontMatter: isRecord(fields) ? fields : {}, text };
  } catch (error) {
    // What is not YAML is still `name: value` lines, unless it has a list of records, which would be garbled.
    if (!(error instanceof UserError) || /^ *- [\w-]+: .*\n +[\w-]+:/m.test(start.slice(0, end))) throw error;
    return { frontMatter: {}, text: `${start.slice(4, end)}\n${text}` };
  }
}
