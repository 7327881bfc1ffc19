// The checks that have passed, by the files that they saw. This saves a baseline, and is never used to blame a story.

import { createHash } from "node:crypto";
import { join } from "node:path";
import fs from "fs-extra";
import { at } from "../../core/context.ts";
import { modifiedAt, parseJson, readText } from "../../core/files.ts";
import { treeOf } from "../../git/trees.ts";
import { includedFiles } from "../../git/worktree-include.ts";
import type { Lanes } from "../lanes/index.ts";

interface Green {
  inputs: string;
  commands: string[];
}

const MOST_KEPT = 50;

function fileOf({ host: { home } }: Lanes): string {
  return join(home.stateFolder, "greens.json");
}

function readGreens(lanes: Lanes): Green[] {
  const greens = parseJson<Green[]>(readText(fileOf(lanes)));
  return Array.isArray(greens) ? greens : [];
}

/** The commit's files, the files that are copied beside them, and how a lane is set up and confined. */
async function inputsOf(lanes: Lanes, commit: string): Promise<string> {
  const { home, confine } = lanes.host;
  const settings = lanes.host.settings();
  const copied = (await includedFiles(home)).map((file) => [file, modifiedAt(at(home, file))]);
  const inputs = [await treeOf(home, commit), copied, settings.setup, settings.wrapper, confine !== undefined];
  return createHash("sha256").update(JSON.stringify(inputs)).digest("hex");
}

export async function rememberGreen(lanes: Lanes, commit: string, commands: string[]): Promise<void> {
  const green = { inputs: await inputsOf(lanes, commit), commands };
  // Two that write at once may lose an entry or spoil the file, which costs only a baseline.
  await fs.writeJson(fileOf(lanes), [green, ...readGreens(lanes)].slice(0, MOST_KEPT));
}

export async function forgetGreens(lanes: Lanes): Promise<void> {
  await fs.remove(fileOf(lanes));
}

export async function isKnownGreen(lanes: Lanes, commit: string, commands: string[]): Promise<boolean> {
  const inputs = await inputsOf(lanes, commit);
  return readGreens(lanes).some(
    (green) => green?.inputs === inputs && commands.every((one) => green.commands?.includes(one)),
  );
}
