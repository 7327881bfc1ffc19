import { type Colour, StandardStreams } from "#core/terminal.ts";
import { duration } from "#core/text.ts";
import type { LaneView, View } from "./index.ts";
import { WholeLines } from "./lines.ts";

const HEARTBEAT_MS = (Number(process.env.RALPH_HEARTBEAT_SECONDS) || 30) * 1000;

export class PlainView extends StandardStreams implements View {
  openLane(_: number, story: string): LaneView {
    const output = new WholeLines();
    let lastWrite = Date.now();
    const say = (text: string, colour?: Colour): void => {
      lastWrite = Date.now();
      this.say(`${story} ${text.replaceAll("\n", `\n${story} `)}`, colour);
    };
    return {
      say,
      complain: say,
      warn: (text) => this.warn(`${story}: ${text}`),
      pass(bytes) {
        const lines = output.take(bytes);
        if (lines) say(lines);
      },
      tick(seconds) {
        if (Date.now() - lastWrite >= HEARTBEAT_MS) say(`  still running, ${duration(seconds)}`, "dim");
      },
      setPhase() {},
      close() {},
    };
  }

  close(): void {}
}
