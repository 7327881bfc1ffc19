import { detectConflict } from "./detect-conflict.ts";
import type { Action } from "./job.ts";

/** Writes the new prd.json beside the old, looks for a conflict one last time, and renames it into place. */
export const replacePrd: Action<"ralph-replace-prd"> = (work, { changes, seen }) => {
  for (const change of changes) work.files.write(change, () => detectConflict(work, { seen }));
};
