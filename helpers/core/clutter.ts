// What gathers in a repo without being anyone's work: logs, other worktrees, and locks that a killed git left.

import fs from "node:fs";
import path from "node:path";
import { listPids } from "./cleanup.ts";
import { waitUntil } from "./clock.ts";
import type { Context, Repo } from "./context.ts";
import { makeFolder, modifiedAt, readText, remove } from "./files.ts";
import { commonGitFolder, inGitFolder } from "./git-output.ts";
import { RUNTIME_FILES, WINDOWS } from "./paths.ts";
import { LINUX, readProcFile } from "./processes.ts";

const ALWAYS_EXCLUDED = [
  ...[...RUNTIME_FILES, ".ralph/*.log", "nohup.out", ".claude/worktrees/"].map((name) => `/${name}`),
  ".DS_Store",
  "Thumbs.db",
  "/.ralph/**/.*.sw[op]",
  // A POSIX shell makes a file of this name that Windows, and so git, cannot read.
  ...(WINDOWS ? ["nul"] : []),
];
/** Only Linux can tell whether git still runs. Elsewhere a lock has to be old. */
const STALE_LOCK_SECONDS = LINUX ? 2 : 60;
const LONGEST_LOCK_WAIT_SECONDS = 300;

function addExcludes(repo: Repo, patterns: string[]): void {
  const file = path.join(commonGitFolder(repo), "info", "exclude");
  const lines = readText(file).split("\n");
  const missing = patterns.filter((pattern) => !lines.includes(pattern));
  makeFolder(path.dirname(file));
  if (missing.length) fs.appendFileSync(file, `\n${missing.join("\n")}\n`);
}

/** Keeps `git add -A` off the runtime files, even with no .gitignore. */
export function excludeRuntimeFiles(repo: Repo): void {
  addExcludes(repo, ALWAYS_EXCLUDED);
}

/** Has git overlook untracked files, which stay where they are. `what` says what they are. */
export function exclude(context: Context, files: string[], what: string): void {
  if (!files.length) return;
  const literal = (file: string): string => `/${file.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}`;
  addExcludes(context, files.map(literal));
  context.terminal.print(`Keeping ${what} out of git, through .git/info/exclude: ${files.join(", ")}`, "dim");
}

/** An editor's helpers run for hours, and take no lock. */
function isGitRunningIn(root: string): boolean {
  return listPids().some((pid) => {
    if (readProcFile(pid, "comm") !== "git\n" || /cat-file|daemon/.test(readProcFile(pid, "cmdline"))) return false;
    try {
      return `${fs.readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${fs.realpathSync(root)}/`);
    } catch {
      return false;
    }
  });
}

/** Waits for git's locks to go, and removes those that no git holds. */
export async function clearGitLocks(context: Context): Promise<void> {
  for (const name of ["index.lock", "HEAD.lock", `${commonGitFolder(context)}/refs/heads/${context.branch}.lock`]) {
    const file = inGitFolder(context, name);
    const isStale = (): boolean =>
      Date.now() - modifiedAt(file) >= STALE_LOCK_SECONDS * 1000 && !isGitRunningIn(context.root);
    await waitUntil(LONGEST_LOCK_WAIT_SECONDS, () => !fs.existsSync(file) || context.interruption.aborted || isStale());
    if (!fs.existsSync(file) || !isStale()) continue;
    remove(file);
    context.terminal.warn(`Removed git's ${path.basename(file)}, which a command that was killed had left.`);
  }
}
