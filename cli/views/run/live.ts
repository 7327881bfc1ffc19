import { createLogUpdate } from "log-update";
import { StandardStreams } from "../../../helpers/core/terminal.ts";
import { duration, secondsSince } from "../../../helpers/core/text.ts";
import type { Colour } from "../../../helpers/core/types.ts";
import type { PhaseLog } from "../../../helpers/history/phases.ts";
import { splitOf } from "../../../helpers/history/phases.ts";
import type { LaneView, View } from "../../../helpers/run/output/view.ts";
import { safeLine, safeOutput } from "../../../helpers/terminal/text.ts";
import { fit } from "../../../helpers/terminal/width.ts";
import { describeSplit } from "../format.ts";
import { WholeLines } from "./lines.ts";

interface Row {
  story: string;
  phases: PhaseLog;
  began: number;
  /** The last line of its output. */
  action: string;
}

const FRAME_MS = 200;
const LONGEST_ACTION = 500;
const PHASE_WIDTH = "testing its tests".length;

/** Empty until the agent has ended, since until then nearly all of the time is the agent's. */
function describeTime({ ended, spans }: PhaseLog): string {
  return ended.some(({ phase }) => phase === "building") ? `(${describeSplit(splitOf(spans))})  ` : "";
}

export class LiveView extends StandardStreams implements View {
  // The cursor is left alone, since hiding it installs signal handlers that would cut the run's own ending short.
  private frame = createLogUpdate(process.stdout, { showCursor: true });
  private rows = new Map<number, Row>();
  private queue: string[] = [];
  private timer = setInterval(() => this.draw(), FRAME_MS).unref();

  override print(text: string, colour?: Colour): void {
    this.frame.clear();
    super.print(text, colour);
    this.draw();
  }

  override printError(text: string, colour?: Colour): void {
    this.frame.clear();
    super.printError(text, colour);
    this.draw();
  }

  openLane(lane: number, story: string, phases: PhaseLog): LaneView {
    const row: Row = { story, phases, began: Date.now(), action: "" };
    const output = new WholeLines();
    const show = (text = ""): void => {
      const trimmed = text.trimEnd();
      const lastLine = trimmed.slice(trimmed.lastIndexOf("\n") + 1);
      row.action = lastLine.slice(0, LONGEST_ACTION).trim() || row.action;
    };
    this.rows.set(lane, row);
    return {
      print: show,
      printError: show,
      warn: (text) => this.warn(`${story}: ${text}`),
      pass: (bytes) => show(output.take(bytes)),
      tick() {},
      showWait: show,
      close: () => {
        this.rows.delete(lane);
        this.draw();
      },
    };
  }

  showQueue(ids: string[]): void {
    this.queue = ids;
  }

  close(): void {
    clearInterval(this.timer);
    this.rows.clear();
    this.frame.clear();
  }

  private draw(): void {
    const { columns = 80, rows: height = 24 } = process.stdout;
    const lines = [...this.rows]
      .sort(([one], [other]) => one - other)
      .map(([lane, { story, phases, began, action }]) => {
        const time = duration(secondsSince(began)).padStart(7);
        return `${String(lane).padStart(2)}  ${story}  ${phases.phase.padEnd(PHASE_WIDTH)} ${time}  ${describeTime(phases)}${safeLine(safeOutput(action))}`;
      });
    if (this.queue.length) lines.unshift(`Merge queue: ${this.queue.join(", ")}`);
    // A frame that is taller than the screen cannot be drawn over.
    const room = Math.max((height || 24) - 2, 2);
    const shown =
      lines.length > room ? [...lines.slice(0, room - 1), `    and ${lines.length - room + 1} more`] : lines;
    if (shown.length) this.frame(shown.map((line) => fit(line, (columns || 80) - 1)).join("\n"));
    else this.frame.clear();
  }
}
