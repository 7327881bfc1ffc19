// .ralph/runs/journal.jsonl: append-only, one JSON object a line.
import fs from "node:fs";
import type { Usage } from "./events.ts";
import { makeRunsFolder } from "./files.ts";
import { JOURNAL } from "./paths.ts";
import { run, timestamp } from "./state.ts";

export const totals = { iterations: 0, tokens: 0, costUsd: 0 };

export function addUsage({ inputTokens = 0, outputTokens = 0, costUsd = 0 }: Usage): void {
  totals.tokens += inputTokens + outputTokens;
  totals.costUsd += costUsd;
}

/** Fields that are undefined are left out. */
export function record(event: string, fields: object): void {
  makeRunsFolder();
  const fd = fs.openSync(JOURNAL, "a+");
  try {
    // A torn last line must not swallow this one.
    const { size } = fs.fstatSync(fd);
    const last = Buffer.from("\n");
    if (size) fs.readSync(fd, last, 0, 1, size - 1);
    const line = JSON.stringify({ v: 1, event, time: timestamp(), run: run.id, branch: run.branch, ...fields });
    fs.writeFileSync(fd, `${last[0] === 10 ? "" : "\n"}${line}\n`);
  } finally {
    fs.closeSync(fd);
  }
}
