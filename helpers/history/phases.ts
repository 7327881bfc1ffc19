// Where a story's time goes. This is pure.

import { secondsSince } from "../core/text.ts";
import type { Phase } from "./types.ts";

export interface Span {
  phase: Phase;
  seconds: number;
}

/** In seconds. Setting a lane up counts with the checks. */
export type TimeSplit = Record<Activity, number>;

export type Activity = "agent" | "checks" | "waiting";

const ACTIVITIES: Record<Phase, Activity> = {
  "setting up": "checks",
  building: "agent",
  checking: "checks",
  "testing its tests": "checks",
  reviewing: "agent",
  "waiting to check": "waiting",
  queued: "waiting",
  waiting: "waiting",
};

export function activityOf(phase: Phase): Activity {
  return ACTIVITIES[phase] ?? "waiting";
}

export function splitOf(spans: Span[]): TimeSplit {
  const split = { agent: 0, checks: 0, waiting: 0 };
  for (const { phase, seconds } of spans) split[activityOf(phase)] += seconds;
  return split;
}

export class PhaseLog {
  phase: Phase = "setting up";
  since = Date.now();
  readonly ended: Span[] = [];

  enter(phase: Phase): void {
    if (phase === this.phase) return;
    this.ended.push(this.current);
    [this.phase, this.since] = [phase, Date.now()];
  }

  /** All so far, the current one included. */
  get spans(): Span[] {
    return [...this.ended, this.current];
  }

  private get current(): Span {
    return { phase: this.phase, seconds: secondsSince(this.since) };
  }
}
