// The findings that can be read from a diff, with nothing run.

import { posix } from "node:path";
import { kindOf } from "../core/paths.ts";
import type { GitPlace } from "../git/client.ts";
import { readBlobs } from "../git/objects.ts";
import { type Change, changesIn, type Range } from "./changes.ts";
import { checkFlags, isManifest } from "./check-flags.ts";
import { codeFlags } from "./code-flags.ts";
import type { Finding } from "./finding.ts";
import { isSettingsFile, settingFlags } from "./setting-flags.ts";
import { exitFlags, testFlags } from "./test-flags.ts";
import { isCode, type TestPaths } from "./test-paths.ts";

/** Work, and the checks that it passed. */
export interface CheckedRange extends Range {
  commands: string[];
}

export interface Reading {
  changes: Change[];
  /** The text of a changed file that is code, a test, a manifest or a check's settings. */
  textOf(blob?: string): string;
  /** The text of the package.json at the top, or nothing. */
  packageJson: string;
  flags: Finding[];
}

/** Those whose package a change may belong to. */
function foldersAbove(changes: Change[]): string[] {
  const folders = new Set([".", ...changes.map(({ path }) => posix.dirname(path))]);
  for (const folder of folders) folders.add(posix.dirname(folder));
  return [...folders].filter((folder) => !folder.includes("\n"));
}

function packageIn(commit: string, folder: string): string {
  return `${commit}:${posix.join(folder, "package.json")}`;
}

/** Reads each range whose commits the repo still has, in a fixed number of git processes. */
export async function readRanges<Given extends CheckedRange>(
  place: GitPlace,
  ranges: Given[],
  isTest: TestPaths,
): Promise<Map<Given, Reading>> {
  const changesOf = await changesIn(place, ranges);
  const isRead = ({ path }: Change): boolean => [isCode, isTest, isManifest, isSettingsFile].some((is) => is(path));
  const wanted = [...changesOf.values()].flat().filter(isRead);
  const blobs = await readBlobs(place, [
    ...wanted.flatMap(({ before, after }) => [before, after]).filter((id) => id !== undefined),
    ...[...changesOf].flatMap(([{ commit }, changes]) =>
      foldersAbove(changes).map((folder) => packageIn(commit, folder)),
    ),
  ]);
  const textOf = (name = ""): string => blobs.get(name)?.toString() ?? "";

  const readings = new Map<Given, Reading>();
  for (const range of ranges) {
    const changes = changesOf.get(range);
    if (!changes) continue;
    const packages = new Map(foldersAbove(changes).map((folder) => [folder, textOf(packageIn(range.commit, folder))]));
    const work = changes.filter(({ path }) => kindOf(path) === "work");
    const flags = [
      ...testFlags(changes, textOf, isTest),
      ...exitFlags(changes, textOf, isTest),
      ...checkFlags(changes, textOf, range.commands, packages),
      ...settingFlags(work, textOf, isTest),
      ...codeFlags(work, textOf, isTest),
    ];
    readings.set(range, { changes, textOf, packageJson: packages.get(".") ?? "", flags });
  }
  return readings;
}
