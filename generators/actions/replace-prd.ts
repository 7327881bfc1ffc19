import { refuseConflict } from "./detect-conflict.ts";
import { step } from "./work.ts";

/** Writes the new prd.json beside the old, looks for a conflict one last time, and renames it into place. */
export const replacePrd = step((work) => {
  for (const write of work.plan.writes) work.files.write(write, () => refuseConflict(work));
  return "prd.json";
});
