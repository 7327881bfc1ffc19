import { UserError } from "../../core/user-error.ts";
import { entryAt, listIfFolder, readIfFile } from "../../files/read.ts";
import { TEMPLATE_NAMES, type TemplateName } from "./template.ts";
import { normalizeText } from "./text.ts";

/** What belongs to the user in .ralph/. No generator changes or deletes these. */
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
  const names = listIfFolder(root, OVERRIDES_FOLDER) ?? [];
  return {
    roles: readText(root, ROLES_FILE),
    overrides: Object.fromEntries(TEMPLATE_NAMES.map((name) => [name, readText(root, `${OVERRIDES_FOLDER}/${name}`)])),
    strays: names.filter((name) => !name.startsWith(".") && !TEMPLATE_NAMES.some((known) => known === name)).sort(),
  };
}

function readText(root: string, file: string): string | undefined {
  const bytes = readIfFile(root, file);
  if (bytes) return normalizeText(bytes.toString());
  if (entryAt(root, file)) throw new UserError(`${file} is a folder or a broken link. Fix it or move it away.`);
  return undefined;
}
