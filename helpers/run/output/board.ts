// The running and waiting stories, as the lock tells them to other commands.

import { isDeepStrictEqual } from "node:util";
import type { ProcessId } from "../../core/context.ts";
import type { Lock } from "../../core/lock.ts";
import { timestamp } from "../../core/text.ts";
import type { LaneRecord, RunLock } from "../../history/types.ts";
import type { Wait } from "../ports.ts";

export class Board {
  private lock: Lock<RunLock>;
  private lanes = new Map<string, LaneRecord>();
  private waits: Record<string, string[]> = {};
  private children = new Map<string, ProcessId>();

  constructor(lock: Lock<RunLock>) {
    this.lock = lock;
  }

  add(record: Omit<LaneRecord, "since" | "phase">): void {
    this.lanes.set(record.story, { ...record, phase: "setting up", since: timestamp() });
    this.publish();
  }

  change(id: string, changes: Partial<LaneRecord>): void {
    const record = this.lanes.get(id);
    if (!record || isDeepStrictEqual(record, { ...record, ...changes })) return;
    Object.assign(record, changes);
    this.publish();
  }

  setQueue(queue: string[]): void {
    for (const id of this.lanes.keys()) this.change(id, { queuePlace: queue.indexOf(id) + 1 || undefined });
  }

  remove(id: string): void {
    this.lanes.delete(id);
    this.publish();
  }

  setWaits(reasons: ReadonlyMap<string, Wait>): void {
    const waits: Record<string, string[]> = {};
    for (const [id, { reason }] of reasons) {
      waits[reason] ??= [];
      waits[reason].push(id);
    }
    if (isDeepStrictEqual(waits, this.waits)) return;
    this.waits = waits;
    this.publish();
  }

  /** Whoever takes over after a crash ends these. */
  setChild(lane: string, child?: ProcessId): void {
    if (child) this.children.set(lane, child);
    else this.children.delete(lane);
    this.publish();
  }

  private publish(): void {
    const lanes = [...this.lanes.values()].sort((one, other) => one.lane - other.lane);
    const children = [...this.children.values()];
    const [first] = lanes;
    const iteration = first && { story: first.story, attempt: first.attempt, log: first.log, since: first.since };
    this.lock.update({ lanes, children, iteration, agent: children[0], waits: this.waits });
  }
}
