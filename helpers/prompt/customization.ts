import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../user-error.ts";
import { TEMPLATE_NAMES, type TemplateName } from "./template.ts";
import { normalizeText } from "./text.ts";

/** What belongs to the user in .ralph/. No generator writes or deletes these. */
export const CUSTOM_FILES = ["rules.md", "roles.md", "templates"];
export const ROLES_FILE = ".ralph/roles.md";
export const OVERRIDES_FOLDER = ".ralph/templates";

export interface Customization {
  /** The text of .ralph/roles.md. */
  roles?: string;
  overrides: Partial<Record<TemplateName, string>>;
  /** Files in .ralph/templates/ that override nothing, most likely through a typo. */
  strays: string[];
}

export function readCustomization(root: string): Customization {
  const readText = (file: string): string | undefined =>
    readIfPresent(file, () => normalizeText(readFileSync(join(root, file), "utf8")));
  const names = readIfPresent(OVERRIDES_FOLDER, () => readdirSync(join(root, OVERRIDES_FOLDER))) ?? [];
  return {
    roles: readText(ROLES_FILE),
    overrides: Object.fromEntries(TEMPLATE_NAMES.map((name) => [name, readText(`${OVERRIDES_FOLDER}/${name}`)])),
    strays: names.filter((name) => !name.startsWith(".") && !TEMPLATE_NAMES.some((known) => known === name)).sort(),
  };
}

function readIfPresent<T>(path: string, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    const cause = code === "EISDIR" ? "it is a folder" : code;
    throw new UserError(`Cannot read ${path}: ${cause}. Mend it or move it away.`);
  }
}
