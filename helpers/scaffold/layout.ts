import { PRD, PROGRESS, PROMPT } from "../core/paths.ts";
import { RUNTIMES, type Runtime, type RuntimeName } from "../runtimes/index.ts";

export const RALPH_FOLDER = ".ralph";
export const ARCHIVE_FOLDER = ".ralph/archive";
export const RUNBOOK_FILE = ".ralph/RUNBOOK.md";
export const COMMONJS_PIN = ".ralph/package.json";
export const ATTRIBUTES = ".ralph/.gitattributes";
export const GITIGNORE = ".gitignore";

/** Prettier reads no nested ignore file, and with this setting it skips every file that does not ask for it. */
export const PRETTIER_OPT_OUT = '{ "requirePragma": true }\n';

/** Settings that keep the project's own tools off .ralph/, where a comment in the file cannot. */
export const OPT_OUT_FILES: { path: string; text: string; runtime?: RuntimeName }[] = [
  { path: ".ralph/.prettierrc", text: PRETTIER_OPT_OUT },
  { path: ".ralph/.editorconfig", text: "# For shfmt.\nroot = true\n\n[*]\nignore = true\n", runtime: "sh" },
  { path: ".ralph/.shellcheckrc", text: "disable=SC1000-SC9999\n", runtime: "sh" },
];

/** Every file that a scaffold writes or deletes, whatever its runtime. */
export const MANAGED_FILES = [
  PRD,
  PROMPT,
  ...RUNTIMES.map(({ driver }) => driver),
  RUNBOOK_FILE,
  PROGRESS,
  COMMONJS_PIN,
  ATTRIBUTES,
  ...OPT_OUT_FILES.map(({ path }) => path),
  GITIGNORE,
];

/** The files in .ralph/ of a whole scaffold on one runtime. */
export function ralphFilesOf(runtime: Runtime): string[] {
  return [PROMPT, runtime.driver, RUNBOOK_FILE, PROGRESS, ...(runtime.name === "js" ? [COMMONJS_PIN] : [])];
}
