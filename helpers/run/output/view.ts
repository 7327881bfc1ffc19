// What a run shows. In a terminal that is a live line for each lane; into a pipe, plain lines that name their story.

import type { ProgressTerminal } from "../../core/terminal.ts";
import type { Phase } from "../../history/types.ts";

/** What happens in one attempt. */
export interface LaneView extends ProgressTerminal {
  setPhase(phase: Phase, reason?: string): void;
  close(): void;
}

/** As a terminal, it takes what is about the run as a whole, and each attempt's result. */
export interface View extends ProgressTerminal {
  openLane(lane: number, story: string): LaneView;
  close(): void;
}
