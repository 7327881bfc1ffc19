import { createHash } from "node:crypto";
import type { Snapshot } from "./changes.ts";
import { readIfFile } from "./read.ts";

/** The sha256 of each file, by its path. A file that did not exist has none. */
export type Hashes = Record<string, string>;

export function hashesOf(files: Snapshot): Hashes {
  return Object.fromEntries([...files].flatMap(([path, bytes]) => (bytes ? [[path, sha256(bytes)]] : [])));
}

export function hasChanged(root: string, path: string, before: Hashes): boolean {
  const bytes = readIfFile(root, path);
  return (bytes && sha256(bytes)) !== before[path];
}

function sha256(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("hex");
}
