import type { Command } from "commander";
import type { RalphAnswers } from "../generators/answers.ts";
import { type Host, setProcessExitCode } from "../generators/host.ts";
import { describeError, UserError } from "../helpers/core/user-error.ts";
import type { Commands } from "../helpers/interview/interviewer.ts";
import { processTerminal } from "../helpers/terminal/process-terminal.ts";
import type { InteractiveTerminal } from "../helpers/terminal/terminal.ts";
import { registerFor } from "../plopfile.ts";

export const COMMANDS: Commands = {
  ralph: "plop-ralph",
  amend: "plop-ralph amend",
  next: "plop-ralph next",
  run: "plop-ralph run",
};

/** A generator reads its own flags, and has its own help. */
export function addGeneratorCommand(
  program: Command,
  name: string,
  summary: string,
  usage: (commands: Commands) => string,
  action: (argv: string[]) => Promise<void>,
): void {
  program
    .command(name)
    .summary(summary)
    .argument("[words...]")
    .allowUnknownOption()
    .helpOption(false)
    .configureHelp({ formatHelp: () => `${usage(COMMANDS)}\n` })
    .action(action);
}

export function binHost(argv: string[], terminal: InteractiveTerminal, setExitCode = setProcessExitCode): Host {
  return { kind: "bin", argv, terminal, commands: COMMANDS, setExitCode };
}

/** Runs a generator as Plop would, with no plopfile to find and no spinner. With `approved`, it asks nothing. Gives the exit code. */
export async function runGenerator(
  name: "ralph" | "ralph-amend",
  argv: string[],
  terminal: InteractiveTerminal = processTerminal(),
  approved?: RalphAnswers,
): Promise<number> {
  let exitCode = 0;
  const setExitCode = (code: number): void => {
    exitCode = code;
  };
  // Plop is slow to load, and the other commands have no use for it.
  const { default: nodePlop } = await import("node-plop");
  const plop = await nodePlop();
  registerFor(binHost(argv, terminal, setExitCode), plop);
  const generator = plop.getGenerator(name);
  try {
    const { failures } = await generator.runActions(approved ?? (await generator.runPrompts()));
    for (const { error } of failures) terminal.printError(error);
    return failures.length > 0 ? 1 : exitCode;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    terminal.printError(describeError(error));
    return 1;
  }
}
