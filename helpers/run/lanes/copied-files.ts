// Files that git ignores in the user's checkout, and that a lane gets a copy of. No copy is ever a story's work.

import { existsSync, lstatSync, readlinkSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { cp, mkdir, rm, symlink } from "node:fs/promises";
import { dirname, join, posix, relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import { isLoadedByAgents } from "../../agents/instructions.ts";
import type { Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { parseJson, readText } from "../../core/files.ts";
import { splitNul } from "../../core/git-output.ts";
import { isInside } from "../../files/is-inside.ts";
import { git } from "../../git/client.ts";
import { includedFiles } from "../../git/worktree-include.ts";
import { cannotBeCopied } from "./checkout-paths.ts";
import { pathsInVariables } from "./environment.ts";
import type { Lane } from "./index.ts";
import { overlook } from "./repository.ts";

/** What agents keep in those folders, and do not load. */
const AGENTS_OWN_STATE = /^\.[^/]+\/(worktrees|projects|sessions|logs|history|tmp)(\/|$)|(^|\/)node_modules\//;

async function ignoredInstructions(home: Repo): Promise<string[]> {
  const listed = await git(home, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const paths = splitNul(listed).filter((path) => isLoadedByAgents(path) && !AGENTS_OWN_STATE.test(path));
  const ignore = ["worktrees", "**/node_modules"];
  const filesIn = async (folder: string): Promise<string[]> =>
    (await glob("**", { cwd: at(home, folder), dot: true, ignore })).map((file) => folder + file);
  const files = await Promise.all(paths.map((path) => (path.endsWith("/") ? filesIn(path) : [path])));
  return files.flat().filter((file) => !AGENTS_OWN_STATE.test(file));
}

/** The untracked files that a variable names, such as a key. In a lane the variable leads to the copy. */
export async function filesInVariables(home: Repo): Promise<string[]> {
  const isInstalled = (file: string): boolean =>
    /(^|[/\\])node_modules[/\\]/.test(file) || existsSync(at(home, join(file, "../../pyvenv.cfg")));
  const files = pathsInVariables(home).filter((file) => {
    const path = at(home, file);
    return existsSync(path) && statSync(path).isFile() && !cannotBeCopied(path) && !isInstalled(file);
  });
  if (!files.length) return [];
  return splitNul(await git(home, ["ls-files", "-z", "--others", "--", ...files.map((file) => `:(literal)${file}`)]));
}

/** A virtual environment leads back to the checkout, so a lane gets one of its own. */
function withoutVirtualEnvironments(files: string[]): string[] {
  const folders = files
    .filter((file) => posix.basename(file) === "pyvenv.cfg")
    .map((file) => `${posix.dirname(file)}/`);
  return files.filter((file) => !folders.some((folder) => file.startsWith(folder)));
}

/** A link within the checkout stays a link, within the lane. Any other is followed, so that no lane can write through it. */
async function copyFile(home: Repo, lane: Repo, file: string): Promise<void> {
  const [from, to] = [at(home, file), at(lane, file)];
  if (!existsSync(from)) return;
  const target = lstatSync(from).isSymbolicLink() && resolve(dirname(from), readlinkSync(from));
  const isKeptAsLink = target && isInside(home.root, target) && isInside(realpathSync(home.root), realpathSync(from));
  if (!isKeptAsLink) return cp(from, to, { recursive: true, dereference: true, preserveTimestamps: true });
  await mkdir(dirname(to), { recursive: true });
  await symlink(relative(dirname(from), target), to);
}

function isOutdated(home: Repo, lane: Repo, file: string): boolean {
  const [theirs, own] = [home, lane].map((repo) => statSync(at(repo, file), { throwIfNoEntry: false }));
  return theirs?.size !== own?.size || Math.abs((theirs?.mtimeMs ?? 0) - (own?.mtimeMs ?? 0)) > 1;
}

/** For a lane that has just been cleaned. A file that is there outside the `kept` folders belongs to the commit. */
export async function copyIgnoredFiles(lane: Lane, kept: string[]): Promise<void> {
  const { home, source } = lane;
  const hasAgent = lane.kind === "build" || lane.kind === "review";
  const [included, named, instructions] = await Promise.all([
    includedFiles(home),
    filesInVariables(home),
    hasAgent ? ignoredInstructions(home) : [],
  ]);
  // husky keeps its hooks in a folder that git ignores.
  const hooks = source.hooksPath && !existsSync(at(lane, source.hooksPath)) ? [`${source.hooksPath}/`] : [];

  const copied: string[] = [];
  for (const file of new Set([...withoutVirtualEnvironments(included), ...named, ...instructions, ...hooks])) {
    const folder = kept.find((path) => file.startsWith(path));
    const isThere = lstatSync(at(lane, file), { throwIfNoEntry: false }) !== undefined;
    if (isThere && !(folder && isOutdated(home, lane, file))) continue;
    if (isThere) await rm(at(lane, file), { recursive: true });
    await copyFile(home, lane, file);
    if (!folder) copied.push(file);
  }
  // A link's target may be a file that only the checkout has.
  for (const file of copied.filter((file) => !existsSync(at(lane, file)) && existsSync(at(home, file)))) {
    await rm(at(lane, file), { force: true });
    await cp(at(home, file), at(lane, file), { recursive: true, dereference: true });
  }
  writeFileSync(join(lane.stateFolder, "copied.json"), JSON.stringify(copied));
  overlook(lane, copied);
}

/** What the lane's last checkout copied in. A folder ends in a slash. */
export async function copiedFiles(lane: Lane): Promise<string[]> {
  const recorded = parseJson<string[]>(readText(join(lane.stateFolder, "copied.json")));
  return recorded ?? [...(await includedFiles(lane.home)), ...(await ignoredInstructions(lane.home))];
}
