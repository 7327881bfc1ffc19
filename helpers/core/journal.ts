// .ralph/runs/journal.jsonl: append-only, one JSON object a line.
import fs from "node:fs";
import { at, type Context } from "./context.ts";
import { makeRunsFolder } from "./files.ts";
import { JOURNAL } from "./paths.ts";
import { timestamp } from "./text.ts";

const MOST_FILES = 200;

/** Fields that are undefined are left out. */
export function record(context: Pick<Context, "root" | "runId" | "branch">, event: string, fields: object): void {
  makeRunsFolder(context.root);
  const fd = fs.openSync(at(context, JOURNAL), "a+");
  try {
    // A torn last line must not swallow this one.
    const { size } = fs.fstatSync(fd);
    const last = Buffer.from("\n");
    if (size) fs.readSync(fd, last, 0, 1, size - 1);
    const stamp = { v: 1, event, time: timestamp(), run: context.runId, branch: context.branch };
    fs.writeFileSync(fd, `${last[0] === 10 ? "" : "\n"}${JSON.stringify({ ...stamp, ...fields })}\n`);
  } finally {
    fs.closeSync(fd);
  }
}

/** A list of files as the journal keeps it. */
export function fileList(files: string[]): string[] {
  return [...new Set(files)].sort().slice(0, MOST_FILES);
}

export function unlessEmpty<Value extends object>(value: Value): Value | undefined {
  return Object.keys(value).length ? value : undefined;
}
