import { PRD, PROGRESS, PROMPT } from "../core/paths.ts";
import { RUNTIMES, type Runtime } from "../runtimes/index.ts";

export const RALPH_FOLDER = ".ralph";
export const ARCHIVE_FOLDER = ".ralph/archive";
export const RUNBOOK_FILE = ".ralph/RUNBOOK.md";
export const COMMONJS_PIN = ".ralph/package.json";
export const ATTRIBUTES = ".ralph/.gitattributes";
export const GITIGNORE = ".gitignore";

/** Every file that a scaffold writes or deletes, whatever its runtime. */
export const MANAGED_FILES = [
  PRD,
  PROMPT,
  ...RUNTIMES.map(({ driver }) => driver),
  RUNBOOK_FILE,
  PROGRESS,
  COMMONJS_PIN,
  ATTRIBUTES,
  GITIGNORE,
];

/** The files in .ralph/ of a whole scaffold on one runtime. */
export function ralphFilesOf(runtime: Runtime): string[] {
  return [PROMPT, runtime.driver, RUNBOOK_FILE, PROGRESS, ...(runtime.name === "js" ? [COMMONJS_PIN] : [])];
}
