// `plop-ralph pr`: opens or updates the branch's pull request, or takes up the feedback on it.

import type { Command } from "commander";
import { UserError } from "../../helpers/core/user-error.ts";
import { withBacklog } from "../workplace.ts";
import { takeFeedback } from "./feedback.ts";
import { propose } from "./propose.ts";

interface Options {
  feedback?: boolean;
  yes?: boolean;
  dryRun?: boolean;
  new?: boolean;
}

const EXAMPLES = `
Examples:
  plop-ralph pr
  plop-ralph pr --feedback && plop-ralph run && plop-ralph pr`;

export function addPr(program: Command): void {
  program
    .command("pr")
    .summary("Open or update the pull request, or take up its feedback")
    .description(
      "Pushes the branch, and opens or updates its pull request through gh, with the report as its body. It answers each review thread that a story has fixed. It never merges.",
    )
    .option("--new", "Open another pull request, if the last one was closed or merged.")
    .option("--feedback", "Make stories of the unresolved review threads and the failed CI jobs, and push nothing.")
    .option("-y, --yes", "With --feedback: do not ask.")
    .option("--dry-run", "With --feedback: show the stories, and write nothing.")
    .addHelpText("after", EXAMPLES)
    .action((options: Options) => {
      refuseMixedFlags(options);
      return withBacklog((place) => (options.feedback ? takeFeedback(place, options) : propose(place, options)));
    });
}

function refuseMixedFlags(options: Options): void {
  if (options.feedback && options.new) throw new UserError("--feedback opens no pull request.", "Drop --new.");
  if (options.dryRun && !options.feedback)
    throw new UserError("--dry-run goes with --feedback.", "To see the pull request's body: plop-ralph report");
}
