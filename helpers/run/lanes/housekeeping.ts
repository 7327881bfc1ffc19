// Keeping logs and lanes from piling up.

import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { modifiedAt } from "../../core/files.ts";
import { RUNS } from "../../core/paths.ts";
import { removeTree } from "../../files/remove-tree.ts";
import { assignmentFile } from "./assignment.ts";
import { lanesIn } from "./folder.ts";
import { ignoredFolder } from "./ignored-files.ts";

const KEPT_MS = 30 * 24 * 3600_000;
const MOST_LOG_BYTES = 2 ** 30;

async function pathsIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
}

function isOld(path: string): boolean {
  return Date.now() - modifiedAt(path) > KEPT_MS;
}

/** Each use rewrites files in `.git`. Any one of them, or `.git` itself, may be missing just then, so the folders tell. */
function isIdle(lane: string): boolean {
  return isOld(lane) && isOld(join(lane, ".git"));
}

/** The newest stay. The journal is no log, and is never cut. */
async function removeOldLogs(home: Repo): Promise<void> {
  const logs = (await pathsIn(at(home, RUNS))).filter((file) => /\d{8}-\d{6}-\d+-[^/\\]*\.log$/.test(file));
  let bytes = 0;
  for (const log of logs.sort().reverse()) {
    const { size, mtimeMs } = await stat(log);
    if (bytes > MOST_LOG_BYTES || Date.now() - mtimeMs > KEPT_MS) await removeTree(log);
    bytes += size;
  }
}

/** It looks at every repository's lanes, since one that is deleted runs nothing. A lane that holds unsaved work stays. */
export async function removeOldFiles(home: Repo, lanesFolder: string): Promise<void> {
  await removeOldLogs(home);
  for (const folder of await pathsIn(dirname(lanesFolder))) {
    const idle = lanesIn(folder).filter((lane) => isIdle(lane) && !existsSync(assignmentFile(lane)));
    const aside = existsSync(join(folder, "owner")) ? (await pathsIn(ignoredFolder(folder))).filter(isOld) : [];
    for (const path of [...idle, ...aside]) await removeTree(path);
  }
}
