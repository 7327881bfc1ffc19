import { hasChanged } from "../../helpers/files/hashes.ts";
import { countOf } from "../../helpers/text/wording.ts";
import { step } from "./work.ts";

/** Records which files are no longer as the run first saw them. */
export const hashFiles = step(({ plan, approval, drifted }) => {
  for (const path of plan.watched) {
    try {
      if (hasChanged(plan.root, path, approval.hashes)) drifted.push(path);
    } catch {
      // Drift is only a warning, so a file that can no longer be read counts as changed and fails nothing.
      drifted.push(path);
    }
  }
  return `${countOf(plan.watched.length, "file")} compared`;
});
