// From the paths that the user gave to the readings of the files that hold stories.
import { resolve } from "node:path";
import { UserError } from "../core/user-error.ts";
import { safeLine } from "../terminal/text.ts";
import { countOf } from "../text/wording.ts";
import type { FileReading, Remark } from "./draft.ts";
import { MAX_STORIES, tooManyStories } from "./limits.ts";
import { type Miss, noStories, outlineOf } from "./no-stories.ts";
import { parseDocument } from "./read/document.ts";
import { filesAt, nameOf, readBytes, readStream, STANDARD_INPUT } from "./read/files.ts";
import { shapesOf } from "./shapes/index.ts";
import type { ImportOptions } from "./types.ts";

const hasStories = (result: FileReading | Miss): result is FileReading => "drafts" in result;

export async function readPaths(
  paths: readonly string[],
  options: ImportOptions,
  remarks: Remark[],
): Promise<FileReading[]> {
  const { root, cwd = process.cwd(), shape, standardInput } = options;
  const seen = new Set<string>();
  const spent = { bytes: 0, stories: 0 };
  const read = async (path: string): Promise<FileReading | Miss> => {
    const bytes = path === "-" ? await readStream(standardInput, spent.bytes) : readBytes(path, spent.bytes);
    const result = await readFile(bytes, path, path === "-" ? STANDARD_INPUT : nameOf(path, root), shape);
    spent.bytes += bytes.length;
    spent.stories += hasStories(result) ? result.drafts.length : 0;
    if (spent.stories > MAX_STORIES) throw tooManyStories();
    return result;
  };
  const skip = (path: string): unknown => remarks.push(["Files not read, by their type", nameOf(path, root)]);

  const all: FileReading[][] = [];
  for (const path of paths) {
    const given = path === "-" ? STANDARD_INPUT : path;
    const { files, isFolder } =
      path === "-" ? { files: [path], isFolder: false } : await naming(given, () => filesAt(resolve(cwd, path), skip));
    const fresh = files.filter((file) => !seen.has(file) && seen.add(file));
    if (fresh.length === 0 && files.length > 0) continue;
    const results: (FileReading | Miss)[] = [];
    for (const file of fresh) results.push(await naming(isFolder ? nameOf(file, root) : given, () => read(file)));

    const kept = new Set<FileReading | Miss>(backlogAmong(results.filter(hasStories)));
    const folder = {
      name: given,
      seen: `a folder of ${countOf(files.length, "readable file")}, none with stories`,
      possible: [],
    };
    if (kept.size === 0) throw noStories(isFolder ? folder : { ...(results[0] as Miss), name: given }, shape);
    for (const result of results.filter((each) => !kept.has(each))) {
      remarks.push([
        hasStories(result) ? "Files left out as notes on the others (name one to import it)" : "Files with no stories",
        result.name,
      ]);
    }
    all.push([...kept].filter(hasStories));
  }
  return all.flat();
}

async function readFile(bytes: Buffer, path: string, name: string, shape?: string): Promise<FileReading | Miss> {
  const remarks: Remark[] = [];
  const document = await parseDocument(bytes, path, remarks);
  const matches = shapesOf(document);
  const fitting = matches.filter(({ fit }) => fit !== "possible");
  const match = shape ? matches.find((each) => each.name === shape) : fitting[0];
  // A spreadsheet may give a story several rows.
  if (match && match.count > MAX_STORIES && !document.sheets) throw tooManyStories();
  const reading = match?.read();
  if (!match || !reading?.drafts.length)
    return {
      name,
      seen: outlineOf(document),
      possible: matches.filter((each) => each !== match).map((each) => each.name),
    };
  const reason = match.fit === "possible" ? `it was asked for, though ${match.reason}` : match.reason;
  const others = fitting.filter((each) => each !== match);
  return {
    ...reading,
    remarks: remarks.concat(reading.remarks),
    path,
    name,
    format: document.format,
    shapes: [{ ...match, reason, count: reading.drafts.length }, ...others].map(({ name, story, reason, count }) => ({
      name,
      story,
      reason,
      count,
    })),
    isLoose:
      match.fit === "loose" ||
      match.name === "lines" ||
      (match.fit === "likely" && match.name !== "checklist" && !document.data),
    isOneStory: match.isOneStory ?? false,
  };
}

/** In a folder, a README's list is not part of the backlog beside it, and neither is the index of its task files. */
function backlogAmong(readings: FileReading[]): FileReading[] {
  const firm = readings.filter(({ isLoose }) => !isLoose);
  const single = firm.filter(({ isOneStory }) => isOneStory);
  if (single.length > firm.length / 2) return single;
  return firm.length > 0 ? firm : readings;
}

/** Puts the file's name on a refusal. */
async function naming<T>(name: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (!(error instanceof UserError) && !syscall) throw error;
    const cause = !syscall
      ? message
      : code === "ENOENT" || code === "ENOTDIR"
        ? "there is no such file or folder. Check the path."
        : `it cannot be read (${code}). Check its permissions.`;
    throw new UserError(safeLine(`Cannot import ${name}: ${cause}`));
  }
}
