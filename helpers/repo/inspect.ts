import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { AGENTS } from "../agents.ts";
import type { Snapshot } from "../files/changes.ts";
import { isExecutable, listIfFolder, readIfFile, refuseOddEntries } from "../files/read.ts";
import { PRD_FILE } from "../prd/read.ts";
import { CUSTOM_FILES } from "../prompt/customization.ts";
import { type PromptFacts, readPrompt } from "../prompt/read.ts";
import { RUNTIMES, type Runtime } from "../runtimes.ts";
import { askGit } from "./ask-git.ts";
import { findRepoRoot } from "./git.ts";
import { MANAGED_FILES, PROMPT_FILE, RALPH_FOLDER } from "./layout.ts";

/** What a generator knows of its target, read before the first question. */
export interface Repo {
  root: string;
  /** The folder that was named or worked in, from the root and with forward slashes. Empty for the root itself. */
  subfolder: string;
  files: Snapshot;
  executables: string[];
  /** There is a .ralph/ that is more than a home for the user's own rules, roles and templates. */
  hasLoopFolder: boolean;
  /** The runtimes whose driver is there. */
  runtimes: Runtime[];
  /** Those of CLAUDE.md and its like that are there. */
  memoryFiles: string[];
  /** When this was read. An archive is named for that day. */
  time: Date;
  /** Set when the files are a branch's, and not the checkout's. */
  branch?: { name: string; tip: string };
}

export function inspectRepo(directory: string, time = new Date()): Repo {
  const root = findRepoRoot(directory);
  refuseOddEntries(root, "file", [PRD_FILE]);
  const files = new Map(MANAGED_FILES.map((path) => [path, readIfFile(root, path)]));
  const entries = listIfFolder(root, RALPH_FOLDER)?.filter((name) => name !== ".DS_Store");
  const memoryFiles = new Set(AGENTS.map(({ memoryFile }) => memoryFile));
  return {
    root,
    subfolder: relative(realpathSync.native(root), realpathSync.native(directory)).replaceAll("\\", "/"),
    files,
    executables: MANAGED_FILES.filter((path) => isExecutable(join(root, path))),
    hasLoopFolder: entries?.length === 0 || (entries ?? []).some((name) => !CUSTOM_FILES.includes(name)),
    runtimes: RUNTIMES.filter(({ driver }) => files.get(driver)),
    memoryFiles: [...memoryFiles].filter((file) => existsSync(join(root, file))),
    time,
  };
}

/** The same repo, with the loop's files as a branch has them. */
export function inspectBranch(repo: Repo, name: string): Repo {
  const tip = String(askGit(repo.root, ["rev-parse", `refs/heads/${name}`])).trim();
  const present = String(askGit(repo.root, ["ls-tree", "-r", "--name-only", tip, "--", ...MANAGED_FILES])).split("\n");
  const read = (path: string) =>
    present.includes(path) ? askGit(repo.root, ["cat-file", "blob", `${tip}:${path}`]) : undefined;
  const files = new Map(MANAGED_FILES.map((path) => [path, read(path)]));
  const runtimes = RUNTIMES.filter(({ driver }) => files.get(driver));
  return { ...repo, files, runtimes, hasLoopFolder: present.includes(PROMPT_FILE), branch: { name, tip } };
}

export function promptFactsOf({ files }: Repo): PromptFacts | undefined {
  const prompt = files.get(PROMPT_FILE);
  return prompt && readPrompt(String(prompt));
}

/** Refuses a link, or the wrong kind of entry, at any path that a scaffold writes. */
export function refuseOddLayout({ root }: Repo): void {
  refuseOddEntries(root, "folder", [RALPH_FOLDER]);
  refuseOddEntries(root, "file", MANAGED_FILES);
}
