// The files that an agent made and git ignores. No commit holds them, and no other story may inherit them.

import { existsSync, lstatSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fs from "fs-extra";
import { at } from "../../core/context.ts";
import { modifiedAt, parseJson, readText } from "../../core/files.ts";
import { makeFoldersWritable } from "../../files/remove-tree.ts";
import { countOf } from "../../text/wording.ts";
import { branchKey } from "../work.ts";
import { copiedFiles } from "./copied-files.ts";
import type { Lane } from "./index.ts";
import { mayHoldSource } from "./kept-folders.ts";
import { filesAt, isLikelyOutput, isToolsOwn, MOST_OUTPUT_BYTES, smallestWithin } from "./worth-keeping.ts";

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

/** Its new files and folders, and the files that it wrote among what a set-up had left. */
export async function agentsIgnoredFiles(lane: Lane, ignored: string[]): Promise<string[]> {
  const before = new Set(parseJson<string[]>(readText(presentBeforeFile(lane))));
  const started = modifiedAt(presentBeforeFile(lane));
  const copied = await copiedFiles(lane);
  const writtenIn = (path: string): string[] =>
    filesAt(lane.root, path)
      .filter((file) => file.modifiedMs > started && !copied.includes(file.path))
      .map((file) => file.path);
  // A folder of dependencies stays in the lane, and must stay whole.
  return ignored.flatMap((path) => (!before.has(path) ? [path] : mayHoldSource(path) ? [] : writtenIn(path)));
}

/** All that no tool owns, with a limit on what looks like build output. */
function chooseKept(lane: Lane, paths: string[]): string[] {
  const present = paths.filter((path) => existsSync(at(lane, path)) && !isToolsOwn(lane.root, path));
  const outputs = present.filter(isLikelyOutput).map((path) => filesAt(lane.root, path));
  const fitting = smallestWithin(outputs, MOST_OUTPUT_BYTES);
  const leftOut = outputs.flat().length - fitting.length;
  if (!leftOut) return present;
  lane.terminal.warn(
    `Ignored build output is kept up to ${MOST_OUTPUT_BYTES / 2 ** 20} MB, which leaves out ${countOf(leftOut, "file", "files")}.`,
  );
  return [...present.filter((path) => !isLikelyOutput(path)), ...fitting];
}

function isFolder(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}

/** What an earlier attempt left in the same folder stays. */
async function moveInto(from: string, to: string): Promise<void> {
  if (!isFolder(from) || !isFolder(to)) return fs.move(from, to, { overwrite: true });
  for (const name of await fs.readdir(from)) await moveInto(join(from, name), join(to, name));
  await fs.rmdir(from);
}

function returnedFile(lane: Lane): string {
  return join(lane.stateFolder, "ignored-returned.json");
}

/** The lane's output folders take the place of those that it was given whole, so what the agent deleted stays deleted. */
async function dropReturned(lane: Lane, folder: string): Promise<void> {
  const returned = parseJson<{ folder: string; paths: string[] }>(readText(returnedFile(lane)));
  await fs.remove(returnedFile(lane));
  if (returned?.folder === folder) for (const path of returned.paths) await fs.remove(join(folder, "files", path));
}

/** Gives the folder, if anything was worth keeping. */
export async function setIgnoredFilesAside(lane: Lane, id: string, paths: string[]): Promise<string | undefined> {
  for (const path of paths.filter((path) => isFolder(at(lane, path)) && !isToolsOwn(lane.root, path)))
    await makeFoldersWritable(at(lane, path));
  const kept = chooseKept(lane, paths);
  const folder = folderFor(lane, id);
  await dropReturned(lane, folder);
  if (!kept.length) return undefined;
  // The list comes first, so that a crash leaves no file that it lacks.
  await fs.outputJson(join(folder, LIST), [...new Set([...listIn(folder), ...kept])]);
  for (const path of kept) await moveInto(at(lane, path), join(folder, "files", path));
  utimesSync(folder, new Date(), new Date());
  return join(folder, "files");
}

function listIn(folder: string): string[] {
  return parseJson<string[]>(readText(join(folder, LIST))) ?? [];
}

/** For the story's next attempt, in whichever lane. What the lane has stays. */
export async function bringIgnoredFilesBack(lane: Lane, id: string): Promise<void> {
  const folder = folderFor(lane, id);
  const isFree = (from: string, to: string): boolean =>
    !lstatSync(to, { throwIfNoEntry: false }) || (isFolder(from) && isFolder(to));
  const whole: string[] = [];
  for (const path of listIn(folder)) {
    const [from, to] = [join(folder, "files", path), at(lane, path)];
    if (path.endsWith("/") && isLikelyOutput(path) && !existsSync(to)) whole.push(path);
    // With a new time, old output would look up to date to a build tool.
    if (existsSync(from) && isFree(from, to)) await fs.copy(from, to, { filter: isFree, preserveTimestamps: true });
  }
  writeFileSync(returnedFile(lane), JSON.stringify({ folder, paths: whole }));
}
