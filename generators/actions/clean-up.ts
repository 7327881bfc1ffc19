import type { Action } from "./job.ts";

/** Deletes what an earlier scaffold on another runtime would leave behind. */
export const cleanUp: Action<"ralph-clean-up"> = ({ files }, { changes }) => {
  for (const { path } of changes) files.remove(path);
};
