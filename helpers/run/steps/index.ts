// The steps, as the coordinator starts them. Each works in a lane, changes no stage, and ends with an event.

import type { Steps } from "../ports.ts";
import { build } from "./build.ts";
import { checkInQueue } from "./check.ts";
import { prove } from "./prove.ts";
import { review } from "./review.ts";
import { checkTip } from "./tip.ts";
import type { Workshop } from "./workshop.ts";

export function stepsIn(workshop: Workshop): Steps {
  return {
    run(step, job) {
      switch (step.name) {
        case "build":
          return build(workshop, job, step.work);
        case "prove":
          return prove(workshop, job, step.work);
        case "review":
          return review(workshop, job, step.proven);
        case "check":
          return checkInQueue(workshop, job, step.proven, step.parent);
      }
    },
    checkTip: (check, snapshot) => checkTip(workshop, check, snapshot),
  };
}
