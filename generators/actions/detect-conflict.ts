import { isDeepStrictEqual } from "node:util";
import { readIfFile } from "../../helpers/files/read.ts";
import { inspectLock } from "../../helpers/journal/lock.ts";
import { refuseIfLocked } from "../../helpers/repo/locked.ts";
import { UserError } from "../../helpers/user-error.ts";
import type { Action } from "./job.ts";

/** Looks again: an interview is long enough for a loop to start, or for a file to be edited. */
export const detectConflict: Action<"ralph-detect-conflict"> = ({ root }, { seen }) => {
  refuseIfLocked(inspectLock(root));
  for (const [path, bytes] of seen) {
    if (isDeepStrictEqual(readIfFile(root, path), bytes)) continue;
    throw new UserError(`${path} changed after this run read it, and that change would be lost. Run this again.`);
  }
};
