import type { Snapshot } from "../files/changes.ts";
import { listIfFolder, readIfFile, refuseOddEntries } from "../files/read.ts";
import { inspectLock, type LockState } from "../journal/lock.ts";
import { PRD_FILE } from "../prd/read.ts";
import { CUSTOM_FILES } from "../prompt/customization.ts";
import { RUNTIMES, type Runtime } from "../runtimes.ts";
import { findRepoRoot, localBranches } from "./git.ts";
import { MANAGED_FILES, RALPH_FOLDER } from "./layout.ts";
import { canStart } from "./programs.ts";

/** What a generator knows of its target, read once before the first question. */
export interface Repo {
  root: string;
  files: Snapshot;
  /** There is a .ralph/ that is more than a home for the user's own rules, roles and templates. */
  hasLoopFolder: boolean;
  /** The runtimes whose driver is there. */
  runtimes: Runtime[];
  lock: LockState;
  canStart(program: string): boolean;
  /** Asked of git on first use, since an amend never needs them. */
  branches(): string[];
}

export function inspectRepo(directory: string): Repo {
  const root = findRepoRoot(directory);
  refuseOddEntries(root, "file", [PRD_FILE]);
  const files = new Map(MANAGED_FILES.map((path) => [path, readIfFile(root, path)]));
  const entries = listIfFolder(root, RALPH_FOLDER)?.filter((name) => name !== ".DS_Store");
  let branches: string[] | undefined;
  return {
    root,
    files,
    hasLoopFolder: entries?.length === 0 || (entries ?? []).some((name) => !CUSTOM_FILES.includes(name)),
    runtimes: RUNTIMES.filter(({ driver }) => files.get(driver)),
    lock: inspectLock(root),
    canStart: (program) => canStart(program, root),
    branches: () => (branches ??= localBranches(root)),
  };
}
