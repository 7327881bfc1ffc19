import { listOf } from "../../helpers/text/wording.ts";
import { step } from "./work.ts";

/** Deletes what an earlier scaffold on another runtime would leave behind. */
export const cleanUp = step(({ files, plan }) => {
  for (const { path } of plan.removals) files.remove(path);
  return listOf(plan.removals.map(({ path }) => path)) || "nothing to delete";
});
