import { accessSync, constants, lstatSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../core/user-error.ts";

/** The bytes of a regular file, or undefined when there is none. A file that cannot be read is never taken for absent. */
export function readIfFile(root: string, path: string): Buffer | undefined {
  const file = join(root, path);
  return unlessAbsent(path, () => (statSync(file).isFile() ? readFileSync(file) : undefined));
}

export function listIfFolder(root: string, path: string): string[] | undefined {
  return unlessAbsent(path, () => readdirSync(join(root, path)));
}

/** What is at the path itself, without following a link. */
export function entryAt(root: string, path: string): Stats | undefined {
  return unlessAbsent(path, () => lstatSync(join(root, path)));
}

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Refuses to go on when writing one of these paths would follow a link or meet the wrong kind of thing. */
export function refuseOddEntries(root: string, kind: "file" | "folder", paths: readonly string[]): void {
  for (const path of paths) {
    const entry = entryAt(root, path);
    if (!entry || (kind === "file" ? entry.isFile() : entry.isDirectory())) continue;
    const found = entry.isSymbolicLink() ? "a symbolic link" : entry.isDirectory() ? "a folder" : `not a ${kind}`;
    throw new UserError(`${path} is ${found}, and a real ${kind} belongs there. Move it away and run this again.`);
  }
}

/** The system's reason for a failure, without the call and the paths that Node appends. */
export function reasonOf(error: unknown): string {
  return (error as Error).message.replace(/^(E[A-Z]+: [^,]+),.*/s, "$1");
}

function unlessAbsent<T>(path: string, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw new UserError(`Cannot read ${path} (${reasonOf(error)}). Fix it or move it away.`);
  }
}
