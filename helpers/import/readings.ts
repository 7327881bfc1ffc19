// From the paths that the user gave to the readings of the files that hold stories.
import { resolve } from "node:path";
import { safeLine } from "../terminal/text.ts";
import { UserError } from "../user-error.ts";
import { countOf } from "../wording.ts";
import { decode } from "./decode.ts";
import type { FileReading, Remark } from "./draft.ts";
import { NoStoriesError } from "./errors.ts";
import { filesAt, nameOf, readBytes } from "./files.ts";
import { readText } from "./formats.ts";
import { MAX_STORIES, tooManyStories } from "./limits.ts";

const ACCEPTED =
  "Stories can be headings with ids or criteria, a checklist, a numbered list or a table in Markdown, a list in JSON or YAML, rows of CSV, or lines of plain text.";

export async function readPaths(
  paths: readonly string[],
  { root, cwd }: { root: string; cwd: string },
  remarks: Remark[],
): Promise<FileReading[]> {
  const seen = new Set<string>();
  const spent = { bytes: 0, stories: 0 };
  const read = async (path: string): Promise<FileReading> => {
    const bytes = readBytes(path, spent.bytes);
    const onDecoding: Remark[] = [];
    const reading = await readText(await decode(bytes, onDecoding), path);
    spent.bytes += bytes.length;
    spent.stories += reading.drafts.length;
    if (spent.stories > MAX_STORIES) throw tooManyStories();
    return { ...reading, remarks: onDecoding.concat(reading.remarks), path, name: nameOf(path, root) };
  };

  const all: FileReading[][] = [];
  for (const given of paths) {
    const skip = (path: string): unknown => remarks.push(["Files not read, by their type", nameOf(path, root)]);
    const { files, isFolder } = await naming(given, () => filesAt(resolve(cwd, given), skip));
    const readings: FileReading[] = [];
    const fresh = files.filter((path) => !seen.has(path) && seen.add(path));
    if (fresh.length === 0 && files.length > 0) continue;
    for (const path of fresh) readings.push(await naming(isFolder ? nameOf(path, root) : given, () => read(path)));

    const kept = new Set(backlogAmong(readings));
    if (kept.size === 0) {
      const what = isFolder
        ? `a folder of ${countOf(files.length, "readable file")}, none with stories`
        : readings[0]?.format;
      throw new NoStoriesError(`${safeLine(`Found no stories in ${given}: it is ${what}.`)}\n${ACCEPTED}`);
    }
    for (const { name, drafts } of readings.filter((reading) => !kept.has(reading))) {
      remarks.push([
        drafts.length > 0 ? "Files left out as notes on the others (name one to import it)" : "Files with no stories",
        name,
      ]);
    }
    all.push([...kept]);
  }
  return all.flat();
}

/** In a folder, a README's list is not part of the backlog beside it, and neither is the index of its task files. */
function backlogAmong(readings: readonly FileReading[]): FileReading[] {
  const withStories = readings.filter(({ drafts }) => drafts.length > 0);
  const firm = withStories.filter(({ kind }) => kind !== "loose");
  const single = firm.filter(({ kind }) => kind === "single");
  if (single.length > firm.length / 2) return single;
  return firm.length > 0 ? firm : withStories;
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
