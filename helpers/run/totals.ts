// What a run has done so far.

import { emptyTally } from "../core/decide.ts";
import type { IterationEntry } from "./iteration.ts";

export class RunTotals {
  tally = emptyTally();
  /** How many iterations have been opened. It numbers their logs. */
  started = 0;
  /** The stories that were proven with --no-land. */
  notLanded: string[] = [];
  flagged: string[] = [];
  passedByEdit: string[] = [];

  count({ story, outcome, agent, blocked, flags }: IterationEntry): void {
    const isProviders = outcome === "rate-limited" || outcome === "outage";
    if (agent && !isProviders) this.tally.iterations++;
    if (outcome === "proven") this.notLanded.push(story);
    if (flags) this.flagged.push(story);

    if (outcome === "passed" || outcome === "proven") this.tally.blockedInARow = 0;
    // An agent's question says nothing about the next story.
    else if (blocked && outcome !== "blocked") this.tally.blockedInARow++;
  }
}
