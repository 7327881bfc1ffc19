import { createInterface } from "node:readline";
import inquirer from "inquirer";
import { Interrupted, type Prompter } from "./terminal.ts";
import { safeLine } from "./text.ts";

/** Asks in the real terminal. It is loaded at the first question, since inquirer is slow to load. */
export const prompterOn = (input: NodeJS.ReadableStream): Prompter => ({
  async text({ message, prefill = "", editing, validate }) {
    const shown = safeLine(prefill);
    // A prefill that had to be made safe to show is still answered with its own text.
    const meaning = (typed: string): string => (typed === shown ? prefill : typed.trim());
    const { answer } = await untilInterrupted(() =>
      inquirer.createPromptModule({ input })({
        type: "input",
        name: "answer",
        message: safeLine(message),
        default: shown,
        prefill: editing ? "editable" : "tab",
        validate: (typed: string) => safeLine(validate?.(meaning(typed)) ?? "") || true,
      }),
    );
    return meaning(answer);
  },

  async select(message, choices, prefill) {
    const { answer } = await untilInterrupted(() =>
      inquirer.createPromptModule({ input })({
        type: "select",
        name: "answer",
        message: safeLine(message),
        choices: choices.map(({ name, value }) => ({ name: safeLine(name), value })),
        default: prefill,
        pageSize: 15,
      }),
    );
    return answer;
  },

  // One readline for the whole list: a prompt for each line would drop all but the first line of a paste.
  async lines(message) {
    const reader = createInterface({ input, output: process.stdout, prompt: "  > " });
    const answers: string[] = [];
    process.stdout.write(`? ${safeLine(message)}\n`);
    try {
      return await new Promise((resolve, reject) => {
        const interrupt = (): void => reject(new Interrupted());
        reader.on("SIGINT", interrupt);
        // Ctrl-D after some lines is how many people end a list, and must not throw the interview away.
        reader.on("close", () => (answers.length > 0 ? resolve(answers) : interrupt()));
        reader.on("line", (line) => {
          if (line.trim() !== "") answers.push(line.trim());
          // An empty line in the middle of a paste is not the end, so the rest of the paste is awaited.
          const count = answers.length;
          if (line.trim() === "") setImmediate(() => answers.length === count && resolve(answers));
          else reader.prompt();
        });
        reader.prompt();
      });
    } finally {
      reader.close();
    }
  },
});

async function untilInterrupted<T>(ask: () => Promise<T>): Promise<T> {
  // On Ctrl-D inquirer's promise never settles. The event loop just runs dry.
  let giveUp = (): void => {};
  const inputClosed = new Promise<never>((_, reject) => {
    giveUp = () => reject(new Interrupted());
  });
  process.once("beforeExit", giveUp);
  try {
    return await Promise.race([ask(), inputClosed]);
  } catch (error) {
    throw (error as Error).name === "ExitPromptError" ? new Interrupted() : error;
  } finally {
    process.off("beforeExit", giveUp);
  }
}
