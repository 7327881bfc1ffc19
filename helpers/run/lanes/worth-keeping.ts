// Which of an agent's ignored files are kept. A name cannot tell source from build output, so the size decides.

import { accessSync, constants, existsSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";

export interface FoundFile {
  path: string;
  bytes: number;
  modifiedMs: number;
}

/** Installed packages and caches, which only tools write. */
const TOOLS_OWN = new RegExp(
  [
    String.raw`(^|/)(node_modules|\.venv|__pycache__|[^/]+\.egg-info)/$`,
    String.raw`(^|/)\.(\w+_cache|turbo|nx|next|nuxt|svelte-kit|gradle|tox|nox|yarn|nyc_output)/$`,
    String.raw`\.(pyc|tsbuildinfo|eslintcache)$|(^|/)\.pnp\.`,
  ].join("|"),
);
/** A virtual environment, and a cache such as Cargo's target, say what they are. */
const TOOLS_MARKERS = ["pyvenv.cfg", "CACHEDIR.TAG"];

const LIKELY_OUTPUT = /(^|\/)(dist|build|_build|target|out|coverage|htmlcov|\.cache)\/|\.(o|class|log|coverage)$/;

export const MOST_OUTPUT_BYTES = 50 * 2 ** 20;
/** The least that a file takes on disk. It limits their number too. */
const BLOCK_BYTES = 4096;

/** A folder ends in a slash. */
export function isToolsOwn(root: string, path: string): boolean {
  return (
    TOOLS_OWN.test(path) || (path.endsWith("/") && TOOLS_MARKERS.some((name) => existsSync(join(root, path, name))))
  );
}

export function isLikelyOutput(path: string): boolean {
  return LIKELY_OUTPUT.test(path);
}

/** A container may have left a folder that only its own user can read. */
function isReadable(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The files and links at `path`, without those that only tools write. */
export function filesAt(root: string, path: string): FoundFile[] {
  const stats = lstatSync(join(root, path.replace(/\/$/, "")), { throwIfNoEntry: false });
  if (!stats || isToolsOwn(root, path)) return [];
  if (stats.isFile() || stats.isSymbolicLink()) return [{ path, bytes: stats.size, modifiedMs: stats.mtimeMs }];
  if (!stats.isDirectory() || !isReadable(join(root, path))) return [];
  return readdirSync(join(root, path), { withFileTypes: true }).flatMap((entry) =>
    filesAt(root, `${path}${entry.name}${entry.isDirectory() ? "/" : ""}`),
  );
}

/** The smallest folders go first, and in each the smallest files, so a big build crowds out no source. This is pure. */
export function smallestWithin(folders: FoundFile[][], mostBytes: number): string[] {
  const sizeOf = (files: FoundFile[]): number =>
    files.reduce((sum, file) => sum + Math.max(file.bytes, BLOCK_BYTES), 0);
  const ordered = folders
    .map((files) => ({ files, size: sizeOf(files) }))
    .sort((one, other) => one.size - other.size)
    .flatMap(({ files }) => [...files].sort((one, other) => one.bytes - other.bytes));
  const chosen: string[] = [];
  let left = mostBytes;
  for (const file of ordered) {
    if (sizeOf([file]) > left) continue;
    left -= sizeOf([file]);
    chosen.push(file.path);
  }
  return chosen;
}
