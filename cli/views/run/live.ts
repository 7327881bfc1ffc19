import { createLogUpdate } from "log-update";
import { StandardStreams } from "../../../helpers/core/terminal.ts";
import { duration, secondsSince } from "../../../helpers/core/text.ts";
import type { Colour } from "../../../helpers/core/types.ts";
import type { Phase } from "../../../helpers/history/types.ts";
import type { LaneView, View } from "../../../helpers/run/output/view.ts";
import { safeLine, safeOutput } from "../../../helpers/terminal/text.ts";
import { fit } from "../../../helpers/terminal/width.ts";
import { WholeLines } from "./lines.ts";

interface Row {
  story: string;
  phase: Phase;
  began: number;
  /** The last line of its output. */
  action: string;
}

const FRAME_MS = 200;
const PHASE_WIDTH = "testing its tests".length;

export class LiveView extends StandardStreams implements View {
  // The cursor is left alone, since hiding it installs signal handlers that would cut the run's own ending short.
  private frame = createLogUpdate(process.stdout, { showCursor: true });
  private rows = new Map<number, Row>();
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

  openLane(lane: number, story: string): LaneView {
    const row: Row = { story, phase: "setting up", began: Date.now(), action: "" };
    const output = new WholeLines();
    const show = (text = ""): void => {
      const trimmed = text.trimEnd();
      row.action =
        trimmed
          .slice(trimmed.lastIndexOf("\n") + 1)
          .slice(0, 500)
          .trim() || row.action;
    };
    this.rows.set(lane, row);
    return {
      print: show,
      printError: show,
      warn: (text) => this.warn(`${story}: ${text}`),
      pass: (bytes) => show(output.take(bytes)),
      tick() {},
      setPhase(phase, reason) {
        row.phase = phase;
        show(reason);
      },
      close: () => {
        this.rows.delete(lane);
        this.draw();
      },
    };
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
      .map(([lane, { story, phase, began, action }]) => {
        const time = duration(secondsSince(began)).padStart(7);
        return `${String(lane).padStart(2)}  ${story}  ${phase.padEnd(PHASE_WIDTH)} ${time}  ${safeLine(safeOutput(action))}`;
      });
    // A frame that is taller than the screen cannot be drawn over.
    const room = Math.max((height || 24) - 2, 2);
    const shown =
      lines.length > room ? [...lines.slice(0, room - 1), `    and ${lines.length - room + 1} more`] : lines;
    if (shown.length) this.frame(shown.map((line) => fit(line, (columns || 80) - 1)).join("\n"));
    else this.frame.clear();
  }
}
