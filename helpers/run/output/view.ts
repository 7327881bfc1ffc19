// What a run shows. In a terminal that is a live line for each lane; into a pipe, plain lines that name their story.

import type { ProgressTerminal } from "../../core/terminal.ts";
import type { PhaseLog } from "../../history/phases.ts";

/** What happens in one attempt. */
export interface LaneView extends ProgressTerminal {
  showWait(reason: string): void;
  close(): void;
}

/** As a terminal, it takes what is about the run as a whole, and each attempt's result. */
export interface View extends ProgressTerminal {
  openLane(lane: number, story: string, phases: PhaseLog): LaneView;
  /** The stories in the merge queue, in order. */
  showQueue(ids: string[]): void;
  close(): void;
}
