import { extname } from "node:path";
import { most } from "./collections.ts";
import { nothingIn, type Reading } from "./draft.ts";
import { EXTENSIONS } from "./files.ts";
import { labelOf } from "./label.ts";
import { MAX_PIECES, tooManyPieces } from "./limits.ts";
import { fieldNamed } from "./words/fields.ts";

type Format = keyof typeof EXTENSIONS;

// A parser is loaded only when a file needs it.
const READERS: Record<Format, () => Promise<{ read(text: string): Reading }>> = {
  json: () => import("./data/json.ts"),
  yaml: () => import("./data/yaml.ts"),
  csv: () => import("./data/csv.ts"),
  markdown: () => import("./markdown/read.ts"),
  text: () => import("./lines.ts"),
};

export async function readText(text: string, path: string): Promise<Reading> {
  if (text.trim() === "") return nothingIn("an empty file");
  const format = formatOf(text, extname(path).toLowerCase());
  if (format !== "json" && text.split("\n", MAX_PIECES + 1).length > MAX_PIECES) throw tooManyPieces("lines");
  const reading = (await READERS[format]()).read(format === "markdown" ? text : unfenced(text));
  if (format === "markdown") return reading;
  // Trackers have no field for criteria, so people list them in the description.
  const bare = reading.drafts.filter(
    (draft) => draft.criteria.length === 0 && draft.description.some((part) => /^ {0,3}(?:[-*+]|\d+[.)]) /m.test(part)),
  );
  if (bare.length > 0) bare.forEach((await import("./markdown/body.ts")).liftCriteria);
  return reading;
}

/** The extension is believed where there is one to believe. A `.txt` may hold anything. */
function formatOf(text: string, extension: string): Format {
  const named = (Object.keys(EXTENSIONS) as Format[]).find((format) => EXTENSIONS[format].includes(extension));
  if (named && named !== "text") return named;
  const start = text.trimStart().slice(0, 20_000);
  const lines = start.split("\n", 200).filter((line) => line.trim() !== "");
  if (/^(?:\{|\[\s*[[{"]|\/[/*])/.test(start) || /^\[\s*\]\s*$/.test(start)) return "json";
  if (/^ *- [\w-]+:(?: .*)?\n +[\w-]+:\s/m.test(start) && !/^##+ /m.test(start)) return "yaml";
  if (/^(?:##+ |```|\|? ?:?-{3,}:? ?\|)/m.test(start)) return "markdown";
  if (lines.slice(0, 5).some(isHeaderRow)) return "csv";
  // Lines with ids, and other lines between them, are stories with bodies.
  const withIds = lines.filter((line) => /^\D.{0,30}\d ?[:：]/.test(line) && labelOf(line)?.id).length;
  if (withIds > 1 && withIds * 2 <= lines.length) return "markdown";
  const outer = lines.filter((line) => !/^[\s#]/.test(line));
  return most(outer, (line) => /^\s*(?:[-*+]|\d+[.)])\s/.test(line)) ? "markdown" : "text";
}

/** Data saved from a chat window keeps its fence. The first line stays as a blank one, so line numbers hold. */
function unfenced(text: string): string {
  const trimmed = text.trimEnd();
  return /^```\w*\n/.test(trimmed) && trimmed.endsWith("\n```") ? trimmed.slice(trimmed.indexOf("\n"), -3) : text;
}

function isHeaderRow(line: string): boolean {
  const cells = line.split(/[,;\t]/, 100);
  return cells.filter(fieldNamed).length >= 2 && most(cells, fieldNamed);
}
