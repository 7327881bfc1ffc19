import { posix } from "node:path";
import { step } from "./work.ts";

/** Keeps a copy of what is about to be replaced. */
export const archive = step(({ files, plan }) => {
  for (const copy of plan.archive) files.write(copy);
  return plan.archive[0] ? posix.dirname(plan.archive[0].path) : "nothing to archive";
});
