import { openSync } from "node:fs";
import { ReadStream } from "node:tty";
import type { InteractiveTerminal, Prompter } from "./terminal.ts";
import { safeText } from "./text.ts";

export function processTerminal(): InteractiveTerminal {
  const keyboard = process.stdout.isTTY ? openKeyboard() : undefined;
  const load = async (): Promise<Prompter> => (await import("./prompter.ts")).prompterOn(keyboard ?? process.stdin);
  const prompter: Prompter = {
    text: async (question) => (await load()).text(question),
    lines: async (message) => (await load()).lines(message),
    select: async (message, choices, prefill) => (await load()).select(message, choices, prefill),
  };
  return {
    // The console, unlike the streams, does not mind a reader such as `head` closing the pipe.
    print: (text) => console.log(lineFor(process.stdout, text)),
    printError: (text) => console.error(lineFor(process.stderr, text)),
    prompter: keyboard && prompter,
    standardInput: process.stdin.isTTY ? undefined : process.stdin,
  };
}

/** With `--from -` the pipe holds the backlog, and the person is still at the terminal. Any other pipe means nobody is. */
function openKeyboard(): ReadStream | undefined {
  if (process.stdin.isTTY) return process.stdin;
  if (!/ --from[ =]-(?: |$)/.test(process.argv.join(" "))) return undefined;
  try {
    const keyboard = new ReadStream(openSync("/dev/tty", "r"));
    // Unlike standard input, it would keep the process alive between questions and after the last.
    return keyboard.on("pause", () => keyboard.unref()).on("resume", () => keyboard.ref());
  } catch {
    return undefined;
  }
}

function lineFor(stream: NodeJS.WriteStream, text: string): string {
  const eraseSpinner = stream.isTTY && process.env.TERM !== "dumb" ? "\r\x1b[K" : "";
  return eraseSpinner + safeText(text);
}
