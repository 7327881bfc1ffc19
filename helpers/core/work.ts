// Whether a story's commits hold work, and all of it.

import type { Context, Identity, Repo } from "./context.ts";
import { at } from "./context.ts";
import { modifiedAt } from "./files.ts";
import type { Change, Tree } from "./git-output.ts";
import { GITLINK, inGitFolder } from "./git-output.ts";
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

export function nameFiles(files: string[]): string {
  const more = files.length > MOST_NAMES ? ` and ${files.length - MOST_NAMES} more` : "";
  return files.slice(0, MOST_NAMES).join(", ") + more;
}

/** The agent commits under this name. The author stays the user. */
export function committerFor({ name }: Pick<Identity, "name">, id: string): string {
  return `${name} (ralph ${id})`;
}

/** The subject starts with the story's id, has it as its scope, or ends with it in brackets. */
export function namesStory(subject: string, id: string): boolean {
  return new RegExp(`^(\\S+: )?\\[?${id}\\b|^\\w+\\(${id}\\)|[(\\[]${id}[)\\]]\\.?$`).test(subject);
}

/** A CLI may write these as it exits, when the model has no chance left to commit them. */
export function holdsOnlySessionFiles(repo: Repo, { work }: Tree): boolean {
  const lastCommit = modifiedAt(inGitFolder(repo, "COMMIT_EDITMSG"));
  return work.length > 0 && work.every((file) => isSessionFile(file) && modifiedAt(at(repo, file)) >= lastCommit);
}

/** An ignore rule may be hiding source, but mostly it hides build output, so these are only named. */
export function newlyIgnored(context: Context, before: Tree, after: Tree): string[] {
  const known = new Set(before.ignored);
  const ignored = after.ignored.filter((file) => !known.has(file));
  if (ignored.length)
    context.terminal.print(`  New, and in no commit since git ignores it: ${nameFiles(ignored)}`, "yellow");
  return ignored;
}
