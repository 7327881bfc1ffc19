// Reading and writing files.

import fs from "node:fs";
import path from "node:path";
import { pauseThread } from "./clock.ts";
import { PATTERNS_HEADING, PROGRESS, RUNS, WINDOWS } from "./paths.ts";
import { refuse } from "./user-error.ts";

export function readBytes(file: string): Buffer | undefined {
  return fs.existsSync(file) && fs.statSync(file).isFile() ? fs.readFileSync(file) : undefined;
}

/** Text with no byte order mark and LF line ends. A missing file is empty. */
export function readText(file: string): string {
  return (readBytes(file)?.toString() ?? "").replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
}

export function parseJson<Value>(text: string): Value | undefined {
  try {
    return JSON.parse(text.replace(/^\ufeff/, ""));
  } catch {
    return undefined;
  }
}

/** When a file was last written, in milliseconds. Zero if it is not there. */
export function modifiedAt(file: string): number {
  return fs.existsSync(file) ? fs.statSync(file).mtimeMs : 0;
}

export function remove(file: string): void {
  fs.rmSync(file, { recursive: true, force: true });
}

export function makeFolder(folder: string): void {
  fs.mkdirSync(folder, { recursive: true });
}

/** Windows refuses a rename for as long as another program, such as a virus scanner, has the file open. */
export function rename(from: string, to: string): void {
  for (let triesLeft = WINDOWS ? 50 : 0; ; triesLeft--) {
    try {
      fs.renameSync(from, to);
      return;
    } catch (error) {
      const isInUse = ["EPERM", "EACCES", "EBUSY"].includes((error as NodeJS.ErrnoException).code ?? "");
      if (!isInUse || !triesLeft) throw error;
      pauseThread(100);
    }
  }
}

export interface Replacement {
  /** Where the new content is written first. It must be on the same disk. */
  scratchFolder?: string;
  mode?: number;
  /** A name under which to keep what was there. */
  keepAs?: string;
}

/** A crash or a full disk leaves the old content or the new, never a mix. */
export function replaceFile(file: string, content: string | Buffer, options: Replacement = {}): void {
  const { scratchFolder = path.dirname(file), mode, keepAs } = options;
  const scratch = path.join(scratchFolder, `${process.pid}.tmp`);
  try {
    fs.writeFileSync(scratch, content, { mode });
    makeFolder(path.dirname(file));
    if (keepAs && fs.lstatSync(file, { throwIfNoEntry: false })) rename(file, keepAs);
    rename(scratch, file);
  } catch (error) {
    remove(scratch);
    throw error;
  }
}

/** Makes the folder for logs, which keeps itself out of git, and gives its path. */
export function makeRunsFolder(root: string): string {
  const folder = path.join(root, RUNS);
  if (fs.existsSync(`${folder}/.gitignore`)) return folder;
  if (!fs.existsSync(root)) refuse(`${root} is gone.`);
  makeFolder(folder);
  // Prettier does not read a nested .gitignore.
  fs.writeFileSync(`${folder}/.prettierrc`, '{ "requirePragma": true }\n');
  fs.writeFileSync(`${folder}/.gitignore`, "*\n");
  return folder;
}

/** Gives a file a second name, where the file system allows it. */
export function link(file: string, secondName: string): void {
  try {
    remove(secondName);
    fs.linkSync(file, secondName);
  } catch {
    // Only logs are kept this way, so the loop can do without.
  }
}

/** Git ignores progress.txt, so a fresh clone lacks it. */
export function ensureProgressFile(root: string): void {
  const file = path.join(root, PROGRESS);
  if (!fs.existsSync(file)) fs.writeFileSync(file, `${PATTERNS_HEADING}\n`);
}
