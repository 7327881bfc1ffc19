import { PRD_FILE } from "../prd/read.ts";
import { RUNTIMES, type Runtime } from "../runtimes.ts";

export const RALPH_FOLDER = ".ralph";
export const ARCHIVE_FOLDER = ".ralph/archive";
export const PROMPT_FILE = ".ralph/prompt.md";
export const RUNBOOK_FILE = ".ralph/RUNBOOK.md";
export const PROGRESS_FILE = ".ralph/progress.txt";
export const RULES_FILE = ".ralph/rules.md";
export const COMMONJS_PIN = ".ralph/package.json";
export const LINE_ENDING_PIN = ".ralph/.gitattributes";
export const GITIGNORE = ".gitignore";

export const PROGRESS_HEADING = "## Codebase Patterns";

/** Every file that a scaffold writes or deletes, whatever its runtime. */
export const MANAGED_FILES = [
  PRD_FILE,
  PROMPT_FILE,
  ...RUNTIMES.map(({ driver }) => driver),
  RUNBOOK_FILE,
  PROGRESS_FILE,
  COMMONJS_PIN,
  LINE_ENDING_PIN,
  GITIGNORE,
];

/** The files in .ralph/ of a whole scaffold on one runtime. */
export function ralphFilesOf(runtime: Runtime): string[] {
  return [PROMPT_FILE, runtime.driver, RUNBOOK_FILE, PROGRESS_FILE, ...(runtime.name === "js" ? [COMMONJS_PIN] : [])];
}
