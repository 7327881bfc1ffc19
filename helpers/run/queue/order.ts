// The merge queue. Each story's commit is made on top of the one ahead of it, and all are checked at once. This is pure.

import type { Failure } from "../events.ts";
import type { Facts } from "../iteration.ts";
import type { Candidate, Trial } from "../proven.ts";
import { isUnderWay } from "../proven.ts";
import type { StoryState } from "../story.ts";

export interface QueueEntry {
  id: string;
  trial?: Trial;
}

export type QueueAction = { id: string } & (
  | { kind: "check"; parent: string }
  /** What it is being checked on will not land. */
  | { kind: "cancel" }
  /** It is red at the head of the queue, so it is now worth finding out whose fault that is. */
  | { kind: "investigate" }
  | { kind: "blame"; failure: Failure; facts?: Facts }
  | { kind: "land"; candidate: Candidate }
);

/** The stories in the queue, in the order in which they joined it. */
export function queueOf(states: StoryState[]): QueueEntry[] {
  return states
    .flatMap(({ story, stage }) => (stage.name === "queued" ? [{ id: story.id, ...stage }] : []))
    .sort((one, other) => one.joined - other.joined);
}

/** A story is judged only at the head, where all that it was checked on has really landed. */
function actionAtHead(id: string, trial: Trial): QueueAction[] {
  if (trial.result === "green") return [{ id, kind: "land", candidate: trial.candidate }];
  if (trial.result === "red") return [{ id, kind: "investigate" }];
  return trial.result === "refused" ? [{ id, kind: "blame", failure: trial.failure, facts: trial.facts }] : [];
}

/** With `stacks` false, as for --no-land, every commit is made on the tip. */
export function queueActions(queue: QueueEntry[], tip: string, stacks: boolean): QueueAction[] {
  const actions: QueueAction[] = [];
  let parent = tip;
  for (const [place, { id, trial }] of queue.entries()) {
    const current = trial?.parent === parent ? trial : undefined;
    if (!current) actions.push(isUnderWay(trial) ? { id, kind: "cancel" } : { id, kind: "check", parent });
    else if (place === 0 || !stacks) actions.push(...actionAtHead(id, current));
    if (!stacks) continue;

    // Those behind wait until its commit exists. They are checked on top of that, or without it if it is red.
    if (!current || current.result === "merging") break;
    if (current.result === "checking") parent = current.commit;
    if (current.result === "green") parent = current.candidate.commit;
  }
  return actions;
}
