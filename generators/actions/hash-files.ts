import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Action } from "./job.ts";

const sha256 = (bytes: Buffer | undefined): string | undefined =>
  bytes && createHash("sha256").update(bytes).digest("hex");

/** Records which files are no longer as the run first saw them. */
export const hashFiles: Action<"ralph-hash-files"> = ({ root, findings }, { seen }) => {
  for (const [path, bytes] of seen) {
    if (sha256(readIfPossible(join(root, path))) !== sha256(bytes)) findings.drifted.push(path);
  }
};

/** Drift is only a warning, so a file that can no longer be read counts as changed and fails nothing. */
function readIfPossible(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}
