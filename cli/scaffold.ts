// `plop-ralph scaffold`, which is also what runs when no command is named.

import type { Command } from "commander";
import { scaffoldUsage } from "../generators/ralph/messages.ts";
import { addGeneratorCommand, runGenerator } from "./generate.ts";
import { next } from "./next.ts";

export function addScaffold(program: Command): void {
  addGeneratorCommand(program, "scaffold", "Type or import the stories (the default command)", scaffoldUsage, scaffold);
}

export async function scaffold(argv: string[]): Promise<void> {
  if (argv.includes("--next")) await next(argv);
  else process.exitCode = await runGenerator("ralph", argv);
}
