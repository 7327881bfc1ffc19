// Reading and writing files.
import fs from "node:fs";
import path from "node:path";
import { RUNS } from "./paths.ts";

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

export function remove(file: string): void {
  fs.rmSync(file, { recursive: true, force: true });
}

/** Node's own recursive mkdir never returns if the working directory has been deleted. */
export function makeFolder(folder: string): void {
  if (fs.existsSync(folder)) return;
  makeFolder(path.dirname(folder));
  fs.mkdirSync(folder);
}

/** A crash or a full disk leaves the old content or the new, never a mix. `keepAs` is a name for the old. */
export function replaceFile(file: string, content: string | Buffer, mode?: number, keepAs?: string): void {
  const scratch = `${path.isAbsolute(file) ? path.dirname(file) : RUNS}/${process.pid}.tmp`;
  try {
    fs.writeFileSync(scratch, content, { mode });
    makeFolder(path.dirname(file));
    if (keepAs && fs.lstatSync(file, { throwIfNoEntry: false })) fs.renameSync(file, keepAs);
    fs.renameSync(scratch, file);
  } catch (error) {
    remove(scratch);
    throw error;
  }
}

export function makeRunsFolder(): void {
  if (fs.existsSync(`${RUNS}/.gitignore`)) return;
  makeFolder(RUNS);
  // Prettier does not read a nested .gitignore.
  fs.writeFileSync(`${RUNS}/.prettierrc`, '{ "requirePragma": true }\n');
  fs.writeFileSync(`${RUNS}/.gitignore`, "*\n");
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
