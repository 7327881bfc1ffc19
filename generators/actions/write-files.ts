import type { Action } from "./job.ts";

export const writeFiles: Action<"ralph-write-files"> = ({ files }, { changes }) => {
  for (const change of changes) files.write(change);
};
