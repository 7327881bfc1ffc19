// What the coordinator counts for its limits and its ending. The figures that a user sees come from the journal.

import { emptyTally } from "../core/decide.ts";
import { secondsSince } from "../core/text.ts";
import type { Flake, Limit } from "../history/types.ts";
import type { IterationEntry } from "./iteration.ts";
import type { Wait } from "./ports.ts";

export class RunTotals {
  tally = emptyTally();
  /** How many iterations have been opened. It numbers their logs. */
  started = 0;
  /** The stories that were proven with --no-land. */
  notLanded: string[] = [];
  flagged: string[] = [];
  passedByEdit: string[] = [];
  /** Those that were met at the tip. A story's are in its own line of the journal. */
  flakes: Flake[] = [];
  /** For how many seconds each limit kept some story waiting. */
  limits: Partial<Record<Limit, number>> = {};
  private lastLook = { time: 0, limits: new Set<Limit>() };

  count({ story, outcome, agent, blocked, flags }: IterationEntry): void {
    const isWaitedFor = outcome === "rate-limited" || outcome === "outage" || outcome === "agent-error";
    if (agent && !isWaitedFor) this.tally.iterations++;
    if (outcome === "proven") this.notLanded.push(story);
    if (flags) this.flagged.push(story);

    if (outcome === "passed" || outcome === "proven") this.tally.blockedInARow = 0;
    // An agent's question says nothing about the next story.
    else if (blocked && outcome !== "blocked") this.tally.blockedInARow++;
  }

  /** These hold until the next call. */
  noteWaits(waits: (Wait | undefined)[]): void {
    for (const limit of this.lastLook.limits) {
      const seconds = (this.limits[limit] ?? 0) + secondsSince(this.lastLook.time);
      this.limits[limit] = Math.round(seconds * 1000) / 1000;
    }
    this.lastLook = { time: Date.now(), limits: new Set(waits.flatMap((wait) => wait?.limit ?? [])) };
  }
}
