// The merge queue. Each story's commit is made on top of the one ahead of it, and all are checked at once. This is pure.

import type { Failure } from "../events.ts";
import type { Facts } from "../iteration.ts";
import type { Candidate, Trial } from "../proven.ts";
import { isUnderWay } from "../proven.ts";
import type { StoryState } from "../story.ts";

export type QueueAction = { id: string } & (
  | { kind: "check"; parent: string }
  /** What it is being checked on will not land. */
  | { kind: "cancel" }
  | { kind: "land"; candidate: Candidate }
  | { kind: "blame"; failure: Failure; facts?: Facts }
);

/** The stories in the queue, in the order in which they joined it. */
export function queueOf(states: StoryState[]): { id: string; trial?: Trial }[] {
  return states
    .flatMap(({ story, stage }) => (stage.name === "queued" ? [{ id: story.id, ...stage }] : []))
    .sort((one, other) => one.joined - other.joined);
}

/** With `stacks` false, as for --no-land, every commit is made on the tip. */
export function queueActions(queue: { id: string; trial?: Trial }[], tip: string, stacks: boolean): QueueAction[] {
  const actions: QueueAction[] = [];
  let parent = tip;
  for (const { id, trial } of queue) {
    if (trial?.parent !== parent)
      actions.push(isUnderWay(trial) ? { id, kind: "cancel" } : { id, kind: "check", parent });
    const current = trial?.parent === parent ? trial : undefined;

    // A story is judged only on what has really landed. Those behind a red one are checked without it.
    if (parent === tip && current?.result === "red") actions.push({ id, kind: "blame", ...current });
    if (parent === tip && current?.result === "green") actions.push({ id, kind: "land", candidate: current.candidate });
    if (!stacks || current?.result === "red") continue;

    // Those behind must wait until its commit exists.
    if (!current || current.result === "merging") break;
    parent = current.result === "green" ? current.candidate.commit : current.commit;
  }
  return actions;
}
