// The stories in hand, as the terminal shows them and as the lock tells other commands.
import type { ProcessId } from "#core/context.ts";
import type { Lock } from "#core/lock.ts";
import { timestamp } from "#core/text.ts";
import type { LaneRecord, Lock as LockRecord, Phase } from "../../helpers/journal/types.ts";

export class Board {
  private lock: Lock<LockRecord>;
  private lanes = new Map<string, LaneRecord>();
  private children = new Map<string, ProcessId>();

  constructor(lock: Lock<LockRecord>) {
    this.lock = lock;
  }

  has(id: string): boolean {
    return this.lanes.has(id);
  }

  add(record: Omit<LaneRecord, "since" | "phase">): void {
    this.lanes.set(record.story, { ...record, phase: "setting up", since: timestamp() });
    this.publish();
  }

  setPhase(id: string, phase: Phase): void {
    const record = this.lanes.get(id);
    if (!record || record.phase === phase) return;
    record.phase = phase;
    this.publish();
  }

  remove(id: string): void {
    this.lanes.delete(id);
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
    this.lock.update({ lanes, children, iteration, agent: children[0] });
  }
}
