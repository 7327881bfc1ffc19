// What a person sees.
import fs from "node:fs";
import tty from "node:tty";
import { WINDOWS } from "./paths.ts";

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const ESCAPES = /\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;
const warned = new Set<string>();
export const screen = { lastWrite: 0 };

/** Writes synchronously, so a slow reader slows the agent and fills no buffer. A closed terminal is no error. */
export function write(fd: 1 | 2, bytes: Buffer): void {
  screen.lastWrite = Date.now();
  // Only Node's own streams turn UTF-8 into what a Windows console expects.
  if (WINDOWS && tty.isatty(fd)) return void (fd === 1 ? process.stdout : process.stderr).write(bytes);
  for (let done = 0; done < bytes.length; ) {
    try {
      done += fs.writeSync(fd, bytes, done);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

export function plain(text: string): string {
  return text.replace(ESCAPES, "");
}

export function say(text: string, colour?: keyof typeof COLOURS, fd: 1 | 2 = 1): void {
  const painted = colour && tty.isatty(fd) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  write(fd, Buffer.from(painted ? `\x1b[${COLOURS[colour]}m${plain(text)}\x1b[0m\n` : `${plain(text)}\n`));
}

/** Each warning is given once a run. */
export function warn(text: string): void {
  if (!warned.has(text)) say(`Warning: ${text}`, "yellow", 2);
  warned.add(text);
}

export function duration(seconds: number): string {
  const whole = Math.floor(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
}

export function indented(lines: string[], most = 20): string {
  const shown = lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : lines;
  return shown.map((line) => `    ${line}`).join("\n");
}
