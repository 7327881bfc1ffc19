import { chmod, lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";

/** Nothing can be deleted from a read-only folder, and Go's module cache is made of those. */
export async function makeFoldersWritable(path: string): Promise<void> {
  const stats = await lstat(path).catch(() => undefined);
  if (!stats?.isDirectory()) return;
  if ((stats.mode & 0o700) !== 0o700) await chmod(path, stats.mode | 0o700);
  for (const entry of await readdir(path, { withFileTypes: true }))
    if (entry.isDirectory()) await makeFoldersWritable(join(path, entry.name));
}

export async function removeTree(path: string): Promise<void> {
  await makeFoldersWritable(path);
  await rm(path, { recursive: true, force: true });
}
