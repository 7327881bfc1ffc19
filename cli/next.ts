// `plop-ralph next`: the scaffolder's `--next`.
import type { Command } from "commander";
import { nextUsage } from "../generators/ralph/messages.ts";
import { addGeneratorCommand, runGenerator } from "./generate.ts";

export function addNext(program: Command): void {
  addGeneratorCommand(program, "next", "Archive the stories, and start the next feature", nextUsage, async (argv) => {
    process.exitCode = await runGenerator("ralph", ["--next", ...argv]);
  });
}
