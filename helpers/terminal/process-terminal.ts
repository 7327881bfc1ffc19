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
    // The console, unlike the streams, does not mind a reader such as `head` closing the pipe.
    print: (text) => console.log(lineFor(process.stdout, text)),
    printError: (text) => console.error(lineFor(process.stderr, text)),
    prompter: process.stdin.isTTY && process.stdout.isTTY ? prompter : undefined,
  };
}

function lineFor(stream: NodeJS.WriteStream, text: string): string {
  const eraseSpinner = stream.isTTY && process.env.TERM !== "dumb" ? "\r\x1b[K" : "";
  return eraseSpinner + safeText(text);
}
