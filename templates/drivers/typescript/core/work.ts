// Whether a story's commits hold work, and all of it.
import type { WorkTree } from "./context.ts";
import { type Change, GITLINK, splitNul, tryGit } from "./git.ts";
import { only } from "./paths.ts";
import { storyText } from "./prd.ts";
import type { Story } from "./types.ts";

export const MEMORY_FILES = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"];
const MOST_NAMES = 5;
/** Where agent CLIs and their hooks keep transcripts, logs and permissions. Any other dotfile may be a story's work. */
const SESSION_FILES = [
  /^\.(history|specstory)\//,
  /^\.aider\.(chat|input|llm|tags)\./,
  /^\.claude\/settings\.local\.json$/,
  /^\.[^/]+\/(history|logs|sessions|transcripts)\//,
  /^(\.[^/]+\/|logs\/)?[^/]+\.log$/,
];

export function isSessionFile(file: string): boolean {
  return SESSION_FILES.some((pattern) => pattern.test(file));
}

/** A note in a memory file is not a story's work, unless the story names that file. */
export function isRealWork(files: string[], story: Story): boolean {
  const names = only("work", files).map((file) => file.slice(file.lastIndexOf("/") + 1));
  return names.some((name) => !MEMORY_FILES.includes(name) || storyText(story).includes(name));
}

export function pointersIn(changes: Change[]): string[] {
  return changes.filter(({ mode }) => mode === GITLINK).map(({ file }) => file);
}

/** Git commits only a pointer to a repository inside this one. Unless it is a submodule, its files are in no commit. */
export function describeNestedRepository(repo: WorkTree, changes: Change[]): string | undefined {
  const pointers = pointersIn(changes);
  if (!pointers.length) return undefined;
  const declared = tryGit(repo, ["config", "-z", "--file=.gitmodules", "--get-regexp", "^submodule\\..*\\.path$"]).out;
  const submodules = splitNul(declared).map((entry) => entry.slice(entry.indexOf("\n") + 1));
  const nested = pointers.find((file) => !submodules.includes(file));
  return nested && `${nested} was committed as a repository of its own, so its files are in no commit`;
}

export function nameFiles(files: string[]): string {
  const more = files.length > MOST_NAMES ? ` and ${files.length - MOST_NAMES} more` : "";
  return files.slice(0, MOST_NAMES).join(", ") + more;
}
