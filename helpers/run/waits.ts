// Reasons for waiting that hold for every story at once.

import type { Ending } from "../core/ending.ts";
import type { Wait } from "./ports.ts";

export const BEHIND_REMOTE: Wait = {
  limit: "user",
  reason: "your checkout keeps the branch from following the remote",
};

export const ONE_AT_A_TIME: Wait = {
  limit: "redTip",
  reason: "the checks fail at the tip, so stories go one at a time",
};

export function waitForEnd({ message }: Ending): Wait {
  return { reason: `the run starts nothing more. ${message.replace(/:?\n.*/s, "")}` };
}
