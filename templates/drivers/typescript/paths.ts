// Where things are, relative to the repo root, and what kind of file each path is.

export const WINDOWS = process.platform === "win32";
export const RUNTIME = process.versions.bun ? "ts" : "js";
export const SELF = RUNTIME === "ts" ? "bun run .ralph/ralph.ts" : "node .ralph/ralph.js";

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
export const RUNTIME_FILES = [PROGRESS, LOCK, COMPLETE, COMMIT_FAILURE, STOP];

/** Runtime files are never a change. Control files steer the loop. Everything else is work. */
export function kindOf(file: string): "runtime" | "control" | "work" {
  if (RUNTIME_FILES.includes(file) || /^\.ralph\/(runs(\/|$)|[^/]*\.log$)/.test(file)) return "runtime";
  return file === PRD || file.startsWith(".ralph/") ? "control" : "work";
}

export function only(kind: "runtime" | "control" | "work", files: string[]): string[] {
  return files.filter((file) => kindOf(file) === kind);
}
