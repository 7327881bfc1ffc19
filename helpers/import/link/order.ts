// Gives the new stories their ids and the order in which they run.
import { nextSlots } from "../../backlog/numbering.ts";
import type { Story } from "../../backlog/types.ts";
import { groupBy } from "../collections.ts";
import type { Remark } from "../draft.ts";
import { numberOf } from "../story/label.ts";
import type { Entry } from "./entries.ts";

/** Ids follow the order in the files. So do priorities, except where a file has its own. */
export function number(entries: readonly Entry[], existing: readonly Story[], remarks: Remark[]): void {
  const slots = nextSlots(existing, entries.length);
  const rank = ({ draft }: Entry): number => draft.rank ?? Number.MAX_SAFE_INTEGER;
  // Priorities compare within a file, and among files that are one story each.
  const byFile = groupBy(entries, ({ file }) => (file.isOneStory ? "task files" : file));
  const runOrder = [...byFile.values()].flatMap((group) => group.sort((a, b) => rank(a) - rank(b)));
  for (const [at, { id, priority }] of slots.entries()) {
    (entries[at] as Entry).story.id = id;
    (runOrder[at] as Entry).story.priority = priority;
  }
  if (runOrder.some((entry, at) => entry !== entries[at])) {
    for (const { story } of runOrder) remarks.push(["By the priorities given, they run in this order", story.id]);
  }
  for (const [first] of [...byFile.values()].filter(isNewestFirst)) {
    const warning =
      "Warning: the ids descend or the dates do, so the newest story runs first (export the oldest first)";
    remarks.push([warning, first?.file.name ?? ""]);
  }
}

/** Trackers export the newest first, and later work often needs the earlier. */
function isNewestFirst(runOrder: readonly Entry[]): boolean {
  const descend = (numbers: number[]): boolean => numbers.slice(1).every((each, at) => each < (numbers[at] ?? 0));
  const ids = runOrder.map(({ draft }) => Number.parseFloat(numberOf(draft.id ?? "")));
  return runOrder.length > 1 && (descend(ids) || descend(runOrder.map(({ draft }) => draft.created ?? Number.NaN)));
}

export function keepOneInProgress(entries: readonly Entry[], existing: readonly Story[], remarks: Remark[]): void {
  const started = entries.map(({ story }) => story).filter(({ status }) => status === "in_progress");
  const room = existing.some(({ status }) => status === "in_progress") ? 0 : 1;
  for (const story of started.sort((a, b) => a.priority - b.priority).slice(room)) {
    story.status = "todo";
    remarks.push(["Only one story can be in progress, so these are todo", story.id]);
  }
}
