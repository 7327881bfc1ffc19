import fs from "fs-extra";

const RETRY_MILLISECONDS = 250;
const HELD_OPEN = ["EPERM", "EACCES"];
const CANNOT_SYNC = ["EINVAL", "ENOTSUP", "ENOSYS", "EPERM"];

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? "";

/** Creates a file and waits until it is on disk, where the file system can tell. */
export function writeDurably(file: string, content: string | Buffer, mode: number): void {
  const descriptor = fs.openSync(file, "wx", mode);
  try {
    fs.writeFileSync(descriptor, content);
    try {
      fs.fsyncSync(descriptor);
    } catch (error) {
      if (!CANNOT_SYNC.includes(codeOf(error))) throw error;
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Renames, and tries once more when a scanner or an editor may be holding the file. `guard` runs before each try. */
export function renameWithRetry(from: string, to: string, guard?: () => void): void {
  guard?.();
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if (!HELD_OPEN.includes(codeOf(error))) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MILLISECONDS);
    guard?.();
    fs.renameSync(from, to);
  }
}
