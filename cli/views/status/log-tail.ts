import { closeSync, openSync, readSync, statSync } from "node:fs";
import { EVENT_RULES } from "../../../helpers/agents/events.ts";
import { EventReader } from "../../../helpers/core/events.ts";
import { shorten } from "../../../helpers/core/text.ts";
import { safeOutput } from "../../../helpers/terminal/text.ts";

/** The most that one look reads. A log can be hundreds of megabytes. */
const WINDOW_BYTES = 1024 * 1024;
export const KEPT_LINES = 200;
const NEWLINE = 10;

/** Follows the end of a log as it grows, and turns an agent's events into readable lines. */
export class LogTail {
  readonly file: string;
  /** The last line, while it has no end yet. */
  unfinished = "";
  private offset = 0;
  private isMidLine = false;
  private fresh: string[] = [];
  private reader = new EventReader(EVENT_RULES, (line) => this.add(line));

  constructor(file: string) {
    this.file = file;
  }

  /** The last of the lines that were finished since the previous call. */
  read(): string[] {
    const bytes = this.newBytes();
    const start = this.isMidLine ? bytes.indexOf(NEWLINE) + 1 : 0;
    if (this.isMidLine && start === 0) {
      this.offset += bytes.length;
      return [];
    }
    this.isMidLine = false;
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    this.offset += end;
    for (const line of bytes.toString("utf8", start, end).split("\n")) if (!this.reader.read(line)) this.add(line);
    const rest = bytes.toString("utf8", end);
    this.unfinished = rest.startsWith("{") ? "" : readable(rest);
    return this.fresh.splice(0).slice(-KEPT_LINES);
  }

  private add(line: string): void {
    const text = readable(line);
    if (text) this.fresh.push(text);
  }

  private newBytes(): Buffer {
    try {
      const stats = statSync(this.file);
      if (!stats.isFile()) return Buffer.alloc(0);
      if (stats.size < this.offset) this.offset = 0;
      if (stats.size - this.offset > WINDOW_BYTES) {
        this.offset = stats.size - WINDOW_BYTES;
        this.isMidLine = true;
      }
      const bytes = Buffer.alloc(stats.size - this.offset);
      const descriptor = openSync(this.file, "r");
      try {
        return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, this.offset));
      } finally {
        closeSync(descriptor);
      }
    } catch {
      // The lock names a log just before it is made, and logs may be deleted at any time.
      return Buffer.alloc(0);
    }
  }
}

function readable(line: string): string {
  return shorten(safeOutput(line).trimEnd());
}
