// The commands that `status` and the reports suggest, with the best way first.

import { nameFiles } from "../../helpers/core/work.ts";
import type { Base } from "../../helpers/history/base.ts";
import type { StorySummary } from "../../helpers/history/stories.ts";
import type { Summary } from "../../helpers/history/summary.ts";
import { countOf } from "../../helpers/text/wording.ts";

/** The command is kept apart, so that it can be shown as one. */
export interface Advice {
  text: string;
  command: string;
}

export function adviceWhenFinished({ base }: Summary): Advice[] {
  const byHand = { text: "Or write its stories yourself", command: "plop-ralph next" };
  if (base?.isMerged)
    return [{ text: `It is merged into ${base.name}. Plan the next feature`, command: "plop-ralph plan" }, byHand];
  return [
    { text: "Open or update the pull request", command: "plop-ralph pr" },
    { text: "Once it is merged, plan the next feature", command: "plop-ralph plan" },
    byHand,
  ];
}

/** Nothing unless the base branch has commits to merge in. */
export function adviceToSync(base: Base | null): Advice[] {
  if (!base?.newCommits || base.isMerged) return [];
  const { name, newCommits, conflicts } = base;
  const clash = conflicts?.length ? `, and conflicts in ${nameFiles(conflicts)}` : ", with no conflict";
  const text = `${name} has ${countOf(newCommits, "new commit")}${conflicts ? clash : ""}. Merge it in`;
  return [{ text, command: "plop-ralph sync" }];
}

export const TO_ACCEPT_AGAIN: Advice = { text: "Have the feature tried again", command: "plop-ralph accept" };

export const WHEN_STILL_UNMET: Advice[] = [
  { text: "Add a story that meets it", command: "plop-ralph amend" },
  { text: "Then carry on", command: "plop-ralph run" },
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
