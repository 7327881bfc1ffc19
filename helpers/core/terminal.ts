// What a person sees.

import fs from "node:fs";
import tty from "node:tty";
import { pauseThread } from "./clock.ts";
import { WINDOWS } from "./paths.ts";
import { duration, plain } from "./text.ts";
import type { Colour, Terminal } from "./types.ts";

const COLOURS: Record<Colour, number> = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };

/** A terminal that also shows a running agent or check. */
export interface ProgressTerminal extends Terminal {
  /** Each warning is given once. */
  warn(text: string): void;
  /** The agent's own output, as it came. */
  pass(bytes: Buffer): void;
  /** Called often while an agent or a check runs, with the time that it has taken. */
  tick(seconds: number): void;
}

/** This process's stdout and stderr. */
export class StandardStreams implements ProgressTerminal {
  private warned = new Set<string>();
  private lastWrite = 0;
  private heartbeatSeconds = Number(process.env.RALPH_HEARTBEAT_SECONDS) || 30;

  print(text: string, colour?: Colour): void {
    this.writeLine(1, text, colour);
  }

  printError(text: string, colour?: Colour): void {
    this.writeLine(2, text, colour);
  }

  warn(text: string): void {
    if (!this.warned.has(text)) this.printError(`Warning: ${text}`, "yellow");
    this.warned.add(text);
  }

  pass(bytes: Buffer): void {
    this.write(1, bytes);
  }

  tick(seconds: number): void {
    const isQuiet = Date.now() - this.lastWrite >= this.heartbeatSeconds * 1000;
    if (isQuiet && seconds >= 1) this.print(`  still running, ${duration(seconds)}`, "dim");
  }

  private writeLine(fd: 1 | 2, text: string, colour?: Colour): void {
    const painted = colour && tty.isatty(fd) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
    this.write(fd, Buffer.from(painted ? `\x1b[${COLOURS[colour]}m${plain(text)}\x1b[0m\n` : `${plain(text)}\n`));
  }

  /** Writes synchronously, so a slow reader slows the agent and fills no buffer. A closed terminal is no error. */
  private write(fd: 1 | 2, bytes: Buffer): void {
    this.lastWrite = Date.now();
    // Only Node's own streams turn UTF-8 into what a Windows console expects.
    if (WINDOWS && tty.isatty(fd)) return void (fd === 1 ? process.stdout : process.stderr).write(bytes);
    for (let done = 0; done < bytes.length; ) {
      try {
        done += fs.writeSync(fd, bytes, done);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return;
        pauseThread(2);
      }
    }
  }
}
