import { posix } from "node:path";
import { isRecord } from "../../backlog/foreign.ts";
import { readIfFile } from "../../files/read.ts";

/** What a project's own files suggest as answers. */
export interface ProjectFacts {
  name?: string;
  description?: string;
  checks: string[];
}

/** Gives nothing for a folder with no project in its language. `folder` is relative to the repo's `root`. */
export type Reader = (root: string, folder: string) => ProjectFacts | undefined | Promise<ProjectFacts | undefined>;

export function readText(root: string, folder: string, file: string): string | undefined {
  const bytes = readIfFile(root, posix.join(folder, file));
  return bytes && new TextDecoder().decode(bytes);
}

export function readPackageJson(root: string, folder: string): unknown {
  const text = readText(root, folder, "package.json");
  return text === undefined ? undefined : JSON.parse(text);
}

/** `folder`, and each one above it up to the root. */
export function foldersUpFrom(folder: string): string[] {
  const parts = folder.split("/").filter(Boolean);
  return [...parts.map((_, count) => parts.slice(0, parts.length - count).join("/")), ""];
}

/** A check runs in the repo's root. The brackets leave a shell where it was, in sh and in cmd.exe. */
export function inFolder(folder: string, command: string): string {
  if (folder === "") return command;
  if (/^\w[\w@./+-]*$/.test(folder)) return `(cd ${folder} && ${command})`;
  return `(cd "./${folder.replace(/["$`\\]/g, "\\$&")}" && ${command})`;
}

export function nameAndDescription(table: unknown): Omit<ProjectFacts, "checks"> {
  return { name: textAt(table, "name"), description: textAt(table, "description") };
}

export function at(value: unknown, ...path: string[]): unknown {
  return path.reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), value);
}

export function textAt(value: unknown, ...path: string[]): string | undefined {
  const found = at(value, ...path);
  return (typeof found === "string" && found.replace(/\s+/g, " ").trim()) || undefined;
}
