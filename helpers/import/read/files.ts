import * as fs from "node:fs";
import { extname, isAbsolute, join, relative, sep } from "node:path";
import { UserError } from "../../core/user-error.ts";
import { MAX_BYTES } from "../limits.ts";
import type { ImportOptions } from "../types.ts";

/** The name that `source` and messages give to what was piped in. */
export const STANDARD_INPUT = "standard input";

export const EXTENSIONS = {
  JSON: [".json", ".jsonc", ".jsonl", ".ndjson"],
  YAML: [".yaml", ".yml"],
  Markdown: [".md", ".markdown", ".mdx"],
  CSV: [".csv", ".tsv"],
  Excel: [".xlsx", ".xlsm"],
  "plain text": [".txt"],
};
const READABLE = new Set(Object.values(EXTENSIONS).flat());
const byNumber = new Intl.Collator("en", { numeric: true }).compare;

/** The file itself, or the readable files in and under a folder, with `T-2` before `T-10`. Others go to `skip`. */
export function filesAt(path: string, skip: (path: string) => void): { files: string[]; isFolder: boolean } {
  const real = fs.realpathSync(path);
  const isFolder = fs.statSync(real).isDirectory();
  return { files: isFolder ? filesUnder(real, skip) : [real], isFolder };
}

function filesUnder(folder: string, skip: (path: string) => void): string[] {
  const entries = fs.readdirSync(folder, { withFileTypes: true }).sort((a, b) => byNumber(a.name, b.name));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    // Excel keeps a `~$` file beside a workbook that is open.
    if (/^(?:\.|~\$|node_modules$)/.test(entry.name)) return [];
    if (entry.isDirectory()) return filesUnder(path, skip);
    if (entry.isFile() && READABLE.has(extname(path).toLowerCase())) return [path];
    skip(path);
    return [];
  });
}

/** `spent` is what other files of the same import have taken from the limit. */
export function readBytes(path: string, spent: number = 0): Buffer {
  const stats = fs.statSync(path);
  if (!stats.isFile()) throw new UserError("it is not a regular file. Save the backlog to a file and import that.");
  refuseTooLarge(stats.size, spent);
  return fs.readFileSync(path);
}

export async function readStream(stream: ImportOptions["standardInput"], spent: number): Promise<Buffer> {
  if (!stream) throw new UserError("nothing is piped in. Pipe a backlog to the command, or name a file.");
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    refuseTooLarge(size, spent);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function refuseTooLarge(size: number, spent: number): void {
  if (size + spent <= MAX_BYTES) return;
  const what = size > MAX_BYTES ? "it is" : "with it, the files are";
  throw new UserError(`${what} over 10 MB. Split the backlog and import one part.`);
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** Relative to the repo for a file inside it, else absolute, and always with `/`. */
export function nameOf(path: string, root: string): string {
  return (isInside(root, path) ? relative(root, path) || "." : path).replaceAll(sep, "/");
}
