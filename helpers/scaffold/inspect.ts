import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { AGENTS } from "../agents/presets.ts";
import { PRD, PROMPT } from "../core/paths.ts";
import type { Snapshot } from "../files/changes.ts";
import { isExecutable, listIfFolder, readIfFile, refuseOddEntries } from "../files/read.ts";
import { findRepoRoot } from "../git/checkout.ts";
import { readBlobs } from "../git/objects.ts";
import { resolveCommit } from "../git/refs.ts";
import { RUNTIMES, type Runtime } from "../runtimes/index.ts";
import type { GitFacts } from "./git-facts.ts";
import { readGitFacts } from "./git-facts.ts";
import { MANAGED_FILES, RALPH_FOLDER } from "./layout.ts";
import { CUSTOM_FILES } from "./prompt/customization.ts";
import { type PromptFacts, readPrompt } from "./prompt/read.ts";

/** What a generator knows of its target, read before the first question. */
export interface RepoSnapshot {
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
  git: GitFacts;
  /** When this was read. An archive is named for that day. */
  time: Date;
  /** Set when the files are a branch's, and not the checkout's. */
  branch?: { name: string; tip: string };
}

export async function inspectRepo(directory: string, time = new Date()): Promise<RepoSnapshot> {
  const root = await findRepoRoot(directory);
  refuseOddEntries(root, "file", [PRD]);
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
    git: await readGitFacts(root),
    time,
  };
}

/** The same repo, with the loop's files as a branch has them. */
export async function inspectBranch(repo: RepoSnapshot, name: string): Promise<RepoSnapshot> {
  const tip = await resolveCommit(repo, `refs/heads/${name}`);
  const blobs = await readBlobs(
    repo,
    MANAGED_FILES.map((path) => `${tip}:${path}`),
  );
  const files = new Map(MANAGED_FILES.map((path) => [path, blobs.get(`${tip}:${path}`)]));
  const runtimes = RUNTIMES.filter(({ driver }) => files.get(driver));
  return { ...repo, files, runtimes, hasLoopFolder: blobs.has(`${tip}:${PROMPT}`), branch: { name, tip } };
}

export function promptFactsOf({ files }: RepoSnapshot): PromptFacts | undefined {
  const prompt = files.get(PROMPT);
  return prompt && readPrompt(String(prompt));
}

/** Refuses a link, or the wrong kind of entry, at any path that a scaffold writes. */
export function refuseOddLayout({ root }: RepoSnapshot): void {
  refuseOddEntries(root, "folder", [RALPH_FOLDER]);
  refuseOddEntries(root, "file", MANAGED_FILES);
}
