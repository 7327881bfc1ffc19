import { ralph } from "../generators/ralph/index.ts";
import { ralphAmend } from "../generators/ralph-amend/index.ts";
import { interview } from "../generators/shared/generator.ts";
import { processTerminal } from "../helpers/terminal/process-terminal.ts";
import type { Terminal } from "../helpers/terminal/terminal.ts";
import { UserError } from "../helpers/user-error.ts";
import register from "../plopfile.ts";

const GENERATORS = { ralph, "ralph-amend": ralphAmend };
const COMMANDS = { ralph: "plop-ralph", amend: "plop-ralph amend" };

/** Runs a generator as Plop would, with no plopfile to find and no spinner. Gives the exit code. */
export async function runGenerator(
  name: keyof typeof GENERATORS,
  argv: string[],
  terminal: Terminal = processTerminal(),
): Promise<number> {
  try {
    const answers = await interview(GENERATORS[name], { argv, terminal, commands: COMMANDS });
    if (!answers.job) return answers.exitCode;
    const { default: nodePlop } = await import("node-plop");
    const plop = await nodePlop();
    register(plop);
    const { failures } = await plop.getGenerator(name).runActions(answers);
    for (const { error } of failures) terminal.printError(error);
    return failures.length > 0 ? 1 : 0;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    terminal.printError(error.message);
    return 1;
  }
}
