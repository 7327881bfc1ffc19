// Where a repo's lanes live.
import { createHash } from "node:crypto";
import { existsSync, realpathSync, statfsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Repo } from "../../core/context.ts";
import { makeFolder } from "../../core/files.ts";
import { WINDOWS } from "../../core/paths.ts";
import { refuse } from "../../core/user-error.ts";
import { isInside } from "../../files/is-inside.ts";

const ELSEWHERE = "Set RALPH_LANES_DIR to another folder.";
const LEAST_FREE_BYTES = 10 * 2 ** 20;

/** Git records a worktree by its real path, and the folder may not exist yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

/** The temporary folder gets wiped. Under the checkout, tools that look upward would find its packages and settings. */
export function lanesFolder({ root, stateFolder, env }: Repo): string {
  const usersState = env.XDG_STATE_HOME || (WINDOWS && env.LOCALAPPDATA) || join(homedir(), ".local", "state");
  const parent = realPath(resolve(env.RALPH_LANES_DIR || join(usersState, "plop-ralph", "lanes")));
  if (isInside(root, parent)) refuse(`The lanes would be in ${parent}, which is inside this repo.`, ELSEWHERE);
  const repoKey = createHash("sha256").update(stateFolder).digest("hex").slice(0, 8);
  return join(parent, `${basename(root)}-${repoKey}`);
}

export function makeLanesFolder(folder: string): void {
  try {
    makeFolder(folder);
  } catch (error) {
    refuse(`The folder for the lanes cannot be made: ${(error as Error).message}`, ELSEWHERE);
  }
}

export function refuseFullDisk(folder: string): void {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize >= LEAST_FREE_BYTES) return;
  const remedy =
    "Free some space, then run this again. plop-ralph clean removes the lanes, and RALPH_LANES_DIR moves them.";
  refuse(`The disk that holds ${folder} is full.`, remedy);
}
