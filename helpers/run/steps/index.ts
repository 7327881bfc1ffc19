// The steps, as the coordinator starts them. Each works in a lane, changes no stage, and ends with an event.

import { describeError } from "../../core/user-error.ts";
import type { Steps } from "../ports.ts";
import { accept } from "./accept.ts";
import { build } from "./build.ts";
import { checkInQueue, investigate } from "./check.ts";
import type { StepContext } from "./context.ts";
import { tryChange } from "./merge-or-revert.ts";
import { prove } from "./prove.ts";
import { review } from "./review.ts";
import { checkTip } from "./tip.ts";

export function stepsIn(context: StepContext): Steps {
  return {
    run(step, job) {
      switch (step.name) {
        case "build":
          return build(context, job, step.work);
        case "prove":
          return prove(context, job, step.work);
        case "review":
          return review(context, job, step.proven);
        case "check":
          return checkInQueue(context, job, step.proven, step.parent);
        case "investigate":
          return investigate(context, job, step.proven, step.red);
      }
    },
    checkTip: (check, job) => checkTip(context, check, job),
    tryChange: (change, job) =>
      tryChange(context, change, job).catch((error) => ({ kind: "refused", message: describeError(error) })),
    accept: (job) => accept(context, job),
  };
}
