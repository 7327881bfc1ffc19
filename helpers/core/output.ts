// Shows the agent's output as it arrives, and keeps the end of it.
import { EventReader } from "./events.ts";
import { TABLE } from "./table.ts";
import type { ProgressTerminal } from "./terminal.ts";
import { plain, shorten } from "./text.ts";

const NEWLINE = 10;
const OPEN_BRACE = 123;
const LONGEST_EVENT = 1 << 20;
const TAIL_BYTES = 4000;

/** The last few thousand bytes of a stream. */
export class Tail {
  private bytes = Buffer.alloc(0);

  add(chunk: Buffer): void {
    this.bytes = Buffer.concat([this.bytes, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
  }

  lines(count: number): string {
    const lines = plain(this.bytes.toString()).split("\n");
    return lines
      .filter((line) => line.trim())
      .slice(-count)
      .map((line) => shorten(line))
      .join("\n");
  }
}

export class AgentOutput {
  /** All that was shown, and the part of it that was not an event. */
  shown = new Tail();
  passedThrough = new Tail();
  events = new EventReader(TABLE.events, (line) => {
    this.shown.add(Buffer.from(`${line}\n`));
    this.terminal.print(`  ${line}`, line.startsWith("> ") ? "dim" : undefined);
  });
  /** For stdout and stderr: the start of a line that may be an event, and whether a line is under way. */
  private streams = [0, 1].map(() => ({ held: [] as Buffer[], heldBytes: 0, midLine: false }));
  private endsMidLine = false;
  private terminal: ProgressTerminal;
  isSilent = true;

  constructor(terminal: ProgressTerminal) {
    this.terminal = terminal;
  }

  add(chunk: Buffer, index: 0 | 1): void {
    this.isSilent = false;
    const stream = this.streams[index] as (typeof this.streams)[number];
    for (let start = 0; start < chunk.length; ) {
      const isEvent = stream.heldBytes > 0 || (!stream.midLine && chunk[start] === OPEN_BRACE);
      const end = chunk.indexOf(isEvent ? "\n" : "\n{", start) + 1 || chunk.length;
      const piece = chunk.subarray(start, end);
      stream.midLine = piece.at(-1) !== NEWLINE;
      start = end;
      if (!isEvent) this.pass(piece);
      else if (stream.heldBytes <= LONGEST_EVENT) {
        stream.held.push(piece);
        stream.heldBytes += piece.length;
      }
      if (isEvent && !stream.midLine) this.release(stream);
    }
  }

  finish(): void {
    for (const stream of this.streams) if (stream.heldBytes) this.release(stream);
    this.events.flush();
    if (this.endsMidLine) this.pass(Buffer.from("\n"));
  }

  /** A line too long to hold is most likely a tool's result. It is in the log alone. */
  private release(stream: (typeof this.streams)[number]): void {
    const line = stream.heldBytes <= LONGEST_EVENT ? Buffer.concat(stream.held) : undefined;
    Object.assign(stream, { held: [], heldBytes: 0 });
    if (line && !this.events.read(line.toString())) this.pass(line);
  }

  private pass(bytes: Buffer): void {
    this.shown.add(bytes);
    this.passedThrough.add(bytes);
    this.endsMidLine = bytes.at(-1) !== NEWLINE;
    this.terminal.pass(bytes);
  }
}
