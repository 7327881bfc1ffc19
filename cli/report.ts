import type { Command } from "commander";
import { findStoryId } from "../helpers/backlog/story-id.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { findScaffold } from "../helpers/history/locate.ts";
import { readState } from "../helpers/history/summary.ts";
import type { IterationEvent } from "../helpers/history/types.ts";
import { json } from "./views/format.ts";
import { writePage } from "./views/report/html/write.ts";
import { backlogMarkdown, storyMarkdown } from "./views/report/markdown.ts";
import { reportOf } from "./views/report/model.ts";

const EXAMPLES = `
Examples:
  plop-ralph report US-004
  plop-ralph report --html .ralph/runs/report.html`;

export function addReport(program: Command): void {
  program
    .command("report")
    .summary("Write up the work as Markdown, JSON or an HTML page")
    .description(
      "Writes up the loop's work as Markdown for a pull request: each story's outcome, attempts, time, tokens, cost and commit, the totals, and what needs you.",
    )
    .argument("[ID]", "One story, attempt by attempt, with a suggestion if it failed.")
    .option("--json", "Print JSON and not Markdown.")
    .option("--html <FILE>", "Write a self-contained page with the requirements and a timeline.")
    .addHelpText("after", EXAMPLES)
    .action(writeReport);
}

async function writeReport(word: string | undefined, options: { json?: boolean; html?: string }): Promise<void> {
  if (options.html === "") throw new UserError("--html needs a value: --html FILE.");
  const root = await findScaffold();
  const iterations: IterationEvent[] = [];
  const state = await readState(root, { onIteration: (iteration) => iterations.push(iteration) });
  const id = word === undefined ? undefined : findStoryId(word, state.summary.stories);
  const report = reportOf(state, iterations, id);
  const story = id ? report.stories[0] : undefined;

  if (options.html) await writePage(root, options.html, report, options.json ? process.stderr : process.stdout);
  if (options.json) process.stdout.write(json(report));
  else if (!options.html) process.stdout.write(story ? storyMarkdown(report, story) : backlogMarkdown(report));
}
