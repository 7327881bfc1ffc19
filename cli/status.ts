import type { Command } from "commander";
import { openRepo } from "../helpers/git/checkout.ts";
import { findScaffold } from "../helpers/history/locate.ts";
import { readState } from "../helpers/history/summary.ts";
import { StoryStore } from "../helpers/run/store.ts";
import { json } from "./views/format.ts";
import { wrapLine } from "./views/status/fitting.ts";
import { type Line, paint } from "./views/status/lines.ts";
import { relativeToCwd, statusLines } from "./views/status/view.ts";
import { watch } from "./views/status/watch.ts";

export function addStatus(program: Command): void {
  program
    .command("status")
    .summary("Show what is running, done, next and blocked")
    .description(
      "Shows whether a loop is running and on what, the stories by state, what is next, what needs you, and the time, tokens and cost so far.",
    )
    .option("--watch", "Keep it live, with the agent's latest output. Press q to leave.")
    .option("--json", "Print it as JSON. With --watch, print one line for each change.")
    .action(showStatus);
}

async function showStatus(options: { watch?: boolean; json?: boolean }): Promise<void> {
  const root = await findScaffold();
  if (options.watch) {
    process.exitCode = await watch(root, options.json ?? false);
    return;
  }
  const { summary } = await readState(root);
  summary.warnings.push(...(await new StoryStore(await openRepo(root), summary.branch).problems()));
  if (options.json) {
    process.stdout.write(json(summary));
    return;
  }
  const lines = wrapped(statusLines(relativeToCwd(root, summary)));
  process.stdout.write(`${lines.map(paint).join("\n")}\n`);
}

function wrapped(lines: Line[]): Line[] {
  const { isTTY, columns } = process.stdout;
  const isLong = (line: Line): boolean => line.map(({ text }) => text).join("").length > columns;
  return isTTY && columns && lines.some(isLong) ? lines.flatMap((line) => wrapLine(line, columns)) : lines;
}
