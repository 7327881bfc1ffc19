import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { AGENTS } from "../agents/presets.ts";
import { PRD, PROMPT, RULES } from "../core/paths.ts";
import type { Snapshot } from "../files/changes.ts";
import { isExecutable, listIfFolder, readIfFile, refuseOddEntries } from "../files/read.ts";
import type { BaseBranch } from "../git/base-branch.ts";
import { findRepoRoot } from "../git/checkout.ts";
import { readBlobs } from "../git/objects.ts";
import { changedBetween, resolveCommit } from "../git/refs.ts";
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
  /** Set when the files are those that the checkout will have once it has moved there. */
  mergedBase?: BaseBranch;
}

const INSPECTED_FILES = [...MANAGED_FILES, RULES];

export async function inspectRepo(directory: string, time = new Date()): Promise<RepoSnapshot> {
  const root = await findRepoRoot(directory);
  refuseOddEntries(root, "file", [PRD]);
  const files = new Map(INSPECTED_FILES.map((path) => [path, readIfFile(root, path)]));
  const entries = listIfFolder(root, RALPH_FOLDER)?.filter((name) => name !== ".DS_Store");
  const memoryFiles = new Set(AGENTS.map(({ memoryFile }) => memoryFile));
  return {
    root,
    subfolder: relative(realpathSync.native(root), realpathSync.native(directory)).replaceAll("\\", "/"),
    files,
    executables: MANAGED_FILES.filter((path) => isExecutable(join(root, path))),
    hasLoopFolder: entries?.length === 0 || (entries ?? []).some((name) => !CUSTOM_FILES.includes(name)),
    runtimes: runtimesIn(files),
    memoryFiles: [...memoryFiles].filter((file) => existsSync(join(root, file))),
    git: await readGitFacts(root),
    time,
  };
}

/** The same repo, with the loop's files as a branch has them. */
export async function inspectBranch(repo: RepoSnapshot, name: string): Promise<RepoSnapshot> {
  const tip = await resolveCommit(repo, `refs/heads/${name}`);
  return { ...(await withFilesOf(repo, tip, INSPECTED_FILES)), branch: { name, tip } };
}

/** The same repo after a switch to `base`, which leaves alone the files that the two commits agree on. */
export async function inspectMergedBase(repo: RepoSnapshot, base: BaseBranch): Promise<RepoSnapshot> {
  const changed = await changedBetween(repo, "HEAD", base.commit);
  const replaced = INSPECTED_FILES.filter((path) => changed.includes(path));
  return { ...(await withFilesOf(repo, base.commit, replaced)), mergedBase: base };
}

async function withFilesOf(repo: RepoSnapshot, commit: string, paths: string[]): Promise<RepoSnapshot> {
  const blobs = await readBlobs(
    repo,
    paths.map((path) => `${commit}:${path}`),
  );
  const files = new Map(repo.files);
  for (const path of paths) files.set(path, blobs.get(`${commit}:${path}`));
  return { ...repo, files, runtimes: runtimesIn(files), hasLoopFolder: files.get(PROMPT) !== undefined };
}

function runtimesIn(files: Snapshot): Runtime[] {
  return RUNTIMES.filter(({ driver }) => files.get(driver));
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
