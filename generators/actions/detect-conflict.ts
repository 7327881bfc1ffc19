import { UserError } from "../../helpers/core/user-error.ts";
import { hasChanged } from "../../helpers/files/hashes.ts";
import { refuseIfDriverLocked, refuseIfLocked } from "../../helpers/scaffold/locked.ts";
import { step, type Work } from "./work.ts";

/** Opens the transaction, which keeps other generators out, and then looks at the repo again. */
export const detectConflict = step((work) => {
  work.files.begin();
  refuseConflict(work);
  return "no conflict";
});

/** An interview is long enough for a loop to start, or for a file to be edited. */
export function refuseConflict({ plan, approval }: Work): void {
  if (plan.suitsLiveRun) refuseIfDriverLocked(plan.root);
  else refuseIfLocked(plan.root);
  const path = plan.guarded.find((guarded) => hasChanged(plan.root, guarded, approval.hashes));
  if (path)
    throw new UserError(`${path} changed after this run read it, and that change would be lost. Run this again.`);
}
