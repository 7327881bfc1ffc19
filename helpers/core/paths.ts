// Where things are, relative to the top of a work tree, and what kind of file each path is.

export const WINDOWS = process.platform === "win32";

export const PRD = "prd.json";
export const PROMPT = ".ralph/prompt.md";
export const RULES = ".ralph/rules.md";
export const PROGRESS = ".ralph/progress.txt";
export const LOCK = ".ralph/.lock";
export const COMPLETE = ".ralph/.complete";
export const COMMIT_FAILURE = ".ralph/.commit-failure";
export const STOP = ".ralph/.stop";
export const RUNS = ".ralph/runs";
export const BRIEF = ".ralph/runs/brief.md";
export const JOURNAL = ".ralph/runs/journal.jsonl";
export const USAGE_FILE = ".ralph/runs/usage.json";
export const GITIGNORE_HEADING = "# ralph runtime files";
export const RUNTIME_FILES = [PROGRESS, LOCK, COMPLETE, COMMIT_FAILURE, STOP];

/** A pathspec for everything but the loop's own files. */
export const WORK_PATHS = [".", `:(exclude)${PRD}`, ":(exclude).ralph"];

const LOGS = /^\.ralph\/(runs(\/|$)|[^/]*\.log$)/;
const DESKTOP_FILES = /^\.ralph\/(.*\/)?(\.DS_Store|Thumbs\.db|\.[^/]*\.sw[op])$/;

export type FileKind = "runtime" | "control" | "work";

/** Runtime files are never a change. Control files steer the loop. Everything else is work. */
export function kindOf(file: string): FileKind {
  if (file === PRD) return "control";
  if (!file.startsWith(".ralph/")) return "work";
  return RUNTIME_FILES.includes(file) || LOGS.test(file) || DESKTOP_FILES.test(file) ? "runtime" : "control";
}

export function only(kind: FileKind, files: string[]): string[] {
  return files.filter((file) => kindOf(file) === kind);
}

/** The first line of progress.txt. */
export const PATTERNS_HEADING = "## Codebase Patterns";

/** The text of a .gitignore without the lines that a scaffold adds to it. */
export function withoutScaffoldLines(gitignore: string): string {
  const scaffoldLines = ["", GITIGNORE_HEADING, ...RUNTIME_FILES];
  const lines = gitignore.replace(/^\ufeff/, "").split(/\r?\n/);
  return lines.filter((line) => !scaffoldLines.includes(line)).join("\n");
}
