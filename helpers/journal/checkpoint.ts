// The sums of a long journal so far, saved so that the next reader parses only what has been added since.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";

const CHECKPOINT_FILE = ".ralph/runs/status-cache.txt";

export interface Checkpoint<Sums> {
  /** How many of the journal's bytes are in the sums. */
  length: number;
  sums: Sums;
}

/** `key` is whatever else the sums depend on. Gives nothing if that, those bytes or the file itself has changed. */
export function loadCheckpoint<Sums>(root: string, key: string, journal: Buffer): Checkpoint<Sums> | undefined {
  try {
    const [checksum, text = ""] = readFileSync(join(root, CHECKPOINT_FILE), "utf8").split("\n");
    const checkpoint: Checkpoint<Sums> = JSON.parse(text);
    return checksum === checksumOf(key + text, journal.subarray(0, checkpoint.length)) ? checkpoint : undefined;
  } catch {
    return undefined;
  }
}

export function saveCheckpoint<Sums>(root: string, key: string, journal: Buffer, sums: Sums): void {
  const text = JSON.stringify({ length: journal.length, sums } satisfies Checkpoint<Sums>);
  const file = join(root, CHECKPOINT_FILE);
  try {
    writeFileSync(`${file}.${process.pid}`, `${checksumOf(key + text, journal)}\n${text}`, { flag: "wx" });
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // It only saves time, and the repo may be read-only.
  }
}

function checksumOf(text: string, journal: Buffer): string {
  return String(crc32(journal, crc32(text)));
}
