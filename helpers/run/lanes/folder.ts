// Where a repo's lanes live.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, realpathSync, statfsSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Repo } from "../../core/context.ts";
import { readText, replaceFile } from "../../core/files.ts";
import { WINDOWS } from "../../core/paths.ts";
import { refuse } from "../../core/user-error.ts";
import { isInside } from "../../files/is-inside.ts";

const ELSEWHERE = "Set RALPH_LANES_DIR to another folder.";
const LEAST_FREE_BYTES = 10 * 2 ** 20;

const LANE_NAME = /^([\w-]+-)?(build|check|review|merge)-\d+$/;

/** The folder may not exist yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

/** The temporary folder gets wiped. Under the checkout, tools that look upward would find its packages and settings. */
export function parentOfLanes({ root, env }: Repo): string {
  const usersState = env.XDG_STATE_HOME || (WINDOWS && env.LOCALAPPDATA) || join(homedir(), ".local", "state");
  const parent = realPath(resolve(env.RALPH_LANES_DIR || join(usersState, "plop-ralph", "lanes")));
  if (isInside(root, parent)) refuse(`The lanes would be in ${parent}, which is inside this repo.`, ELSEWHERE);
  return parent;
}

/** The repository records its folder's name, so it finds that again after a move. A copy of it gets a new one. */
export function lanesFolder(repo: Repo): string {
  const parent = parentOfLanes(repo);
  const nameIn = (stateFolder: string): string => readText(join(stateFolder, "lanes")).trim();
  const name = nameIn(repo.stateFolder);
  const owner = readText(join(parent, name, "owner")).trim();
  const isCopy = owner && owner !== repo.stateFolder && nameIn(owner) === name;
  if (name && !isCopy) return join(parent, name);
  const fresh = `${basename(repo.root)}-${randomBytes(5).toString("hex")}`;
  replaceFile(join(repo.stateFolder, "lanes"), `${fresh}\n`);
  return join(parent, fresh);
}

export function makeLanesFolder(repo: Repo, folder: string): void {
  try {
    // The lanes hold copies of files such as .env.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, "owner"), `${repo.stateFolder}\n`);
  } catch (error) {
    refuse(`The folder for the lanes cannot be made: ${(error as Error).message}`, ELSEWHERE);
  }
}

/** The whole paths of the lanes that are there. */
export function lanesIn(folder: string): string[] {
  const names = existsSync(join(folder, "owner")) ? readdirSync(folder) : [];
  return names.filter((name) => LANE_NAME.test(name)).map((name) => join(folder, name));
}

export function refuseFullDisk(folder: string): void {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize >= LEAST_FREE_BYTES) return;
  const remedy =
    "Free some space, then run this again. plop-ralph clean removes the lanes, and RALPH_LANES_DIR moves them.";
  refuse(`The disk that holds ${folder} is full.`, remedy);
}
