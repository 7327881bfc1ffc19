// The files that an agent made and git ignores. No commit holds them, and no other story may inherit them.

import { existsSync, lstatSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fs from "fs-extra";
import { at } from "../../core/context.ts";
import { parseJson, readText } from "../../core/files.ts";
import { makeFoldersWritable } from "../../files/remove-tree.ts";
import { branchKey } from "../work.ts";
import type { Lane } from "./index.ts";

/** What running the project's tools makes again. */
const REPRODUCIBLE = new RegExp(
  [
    String.raw`(^|/)(node_modules|\.?venv|dist|build|_build|target|out|coverage|htmlcov|__pycache__|[^/]+\.egg-info)/$`,
    String.raw`(^|/)\.(\w*_?cache|turbo|nx|next|nuxt|svelte-kit|gradle|tox|nox|yarn|nyc_output)/$`,
    String.raw`\.(pyc|o|class|log|tsbuildinfo|coverage|eslintcache)$|(^|/)\.pnp\.`,
  ].join("|"),
);

const LIST = "paths.json";

export function ignoredFolder(lanesFolder: string): string {
  return join(lanesFolder, "ignored");
}

function folderFor(lane: Lane, id: string): string {
  return join(ignoredFolder(dirname(lane.root)), `${branchKey(lane.branch)}-${id}`);
}

function presentBeforeFile(lane: Lane): string {
  return join(lane.stateFolder, "ignored-before.json");
}

/** What is ignored before the agent starts is not its doing. */
export function noteIgnoredBefore(lane: Lane, ignored: string[]): void {
  writeFileSync(presentBeforeFile(lane), JSON.stringify(ignored));
}

export function agentsIgnoredFiles(lane: Lane, ignored: string[]): string[] {
  const before = new Set(parseJson<string[]>(readText(presentBeforeFile(lane))));
  return ignored.filter((path) => !before.has(path));
}

/** Gives the folder, if anything was worth keeping. */
export async function setIgnoredFilesAside(lane: Lane, id: string, paths: string[]): Promise<string | undefined> {
  const kept = paths.filter((path) => !REPRODUCIBLE.test(path) && existsSync(at(lane, path)));
  if (!kept.length) return undefined;
  const folder = folderFor(lane, id);
  for (const path of kept) {
    await makeFoldersWritable(at(lane, path));
    await fs.move(at(lane, path), join(folder, "files", path), { overwrite: true });
  }
  await fs.writeJson(join(folder, LIST), [...new Set([...listIn(folder), ...kept])]);
  utimesSync(folder, new Date(), new Date());
  return join(folder, "files");
}

function listIn(folder: string): string[] {
  return parseJson<string[]>(readText(join(folder, LIST))) ?? [];
}

/** For the story's next attempt, in whichever lane. */
export async function bringIgnoredFilesBack(lane: Lane, id: string): Promise<void> {
  const folder = folderFor(lane, id);
  for (const path of listIn(folder)) {
    const [from, to] = [join(folder, "files", path), at(lane, path)];
    if (existsSync(from) && !lstatSync(to, { throwIfNoEntry: false })) await fs.copy(from, to);
  }
}
