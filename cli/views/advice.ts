// The commands that `status` and the reports suggest, with the best way first.

import type { StorySummary } from "../../helpers/history/stories.ts";
import type { Summary } from "../../helpers/history/summary.ts";

/** The command is kept apart, so that it can be shown as one. */
export interface Advice {
  text: string;
  command: string;
}

export const WHEN_FINISHED: Advice[] = [
  { text: "Open the pull request", command: "plop-ralph pr" },
  { text: "Once it is merged, plan the next feature", command: "plop-ralph plan" },
  { text: "Or write its stories yourself", command: "plop-ralph next" },
];

export function adviceToRun(text: string, { usesRun, runCommand, loop, counts }: Summary): Advice[] {
  const run = { text, command: "plop-ralph run" };
  const hasUsedDriver = !usesRun && (loop.ending !== null || loop.state === "crashed");
  if (!hasUsedDriver || !runCommand) return [run];
  // `run` refuses to start while the checkout holds an iteration that a driver has not finished.
  if (loop.state === "crashed" || counts.in_progress > 0) return [{ text, command: runCommand }];
  return [run, { text: "Or with the driver", command: runCommand }];
}

/** For a story that is blocked, or that passed with flags. */
export function adviceFor({ id, blocked, flags }: StorySummary): Advice[] {
  if (blocked) return [{ text: "Retry", command: `plop-ralph retry ${id}` }];
  if (!flags?.length) return [];
  return [
    { text: "To have it fixed", command: `plop-ralph retry ${id} --note TEXT` },
    { text: "To take it out", command: `plop-ralph remove ${id} --revert` },
  ];
}
