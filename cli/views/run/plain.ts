import { StandardStreams } from "../../../helpers/core/terminal.ts";
import { duration } from "../../../helpers/core/text.ts";
import type { Colour } from "../../../helpers/core/types.ts";
import type { LaneView, View } from "../../../helpers/run/output/view.ts";
import { WholeLines } from "./lines.ts";

const HEARTBEAT_MS = (Number(process.env.RALPH_HEARTBEAT_SECONDS) || 30) * 1000;

export class PlainView extends StandardStreams implements View {
  openLane(_: number, story: string): LaneView {
    const output = new WholeLines();
    let lastWrite = Date.now();
    const print = (text: string, colour?: Colour): void => {
      lastWrite = Date.now();
      this.print(`${story} ${text.replaceAll("\n", `\n${story} `)}`, colour);
    };
    return {
      print,
      printError: print,
      warn: (text) => this.warn(`${story}: ${text}`),
      pass(bytes) {
        const lines = output.take(bytes);
        if (lines) print(lines);
      },
      tick(seconds) {
        if (Date.now() - lastWrite >= HEARTBEAT_MS) print(`  still running, ${duration(seconds)}`, "dim");
      },
      showWait() {},
      close() {},
    };
  }

  showQueue(): void {}

  close(): void {}
}
