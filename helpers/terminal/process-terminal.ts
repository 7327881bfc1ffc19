import type { Prompter, Terminal } from "./terminal.ts";
import { safeText } from "./text.ts";

export function processTerminal(): Terminal {
  const load = async (): Promise<Prompter> => (await import("./prompter.ts")).prompter;
  const prompter: Prompter = {
    text: async (question) => (await load()).text(question),
    lines: async (message) => (await load()).lines(message),
    select: async (message, choices, prefill) => (await load()).select(message, choices, prefill),
  };
  return {
    print: (text) => writeLine(process.stdout, text),
    printError: (text) => writeLine(process.stderr, text),
    prompter: process.stdin.isTTY && process.stdout.isTTY ? prompter : undefined,
  };
}

function writeLine(stream: NodeJS.WriteStream, text: string): void {
  // Plop's spinner may be on the line.
  if (stream.isTTY && process.env.TERM !== "dumb") stream.write("\r\x1b[K");
  stream.write(`${safeText(text)}\n`);
}
