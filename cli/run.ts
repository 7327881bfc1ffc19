// `plop-ralph run`: every attempt happens in a clone of its own, and only proven work lands.

import { type Command, InvalidArgumentError, Option } from "commander";
import { presetNamed } from "../helpers/agents/chosen.ts";
import { AGENTS } from "../helpers/agents/presets.ts";
import { findStoryId } from "../helpers/backlog/story-id.ts";
import { REVIEW_MODES, type ReviewMode } from "../helpers/backlog/types.ts";
import { openScaffold } from "../helpers/history/locate.ts";
import { findControls } from "../helpers/run/controls.ts";
import { runSession } from "../helpers/run/session/index.ts";
import { MOST_JOBS, type RunFlags } from "../helpers/run/settings.ts";
import { afterDuration, atTime } from "./flags/deadline.ts";
import { LiveView } from "./views/run/live.ts";
import { dryRun, sayOpening } from "./views/run/opening.ts";
import { PlainView } from "./views/run/plain.ts";
import { saySummary } from "./views/run/summary.ts";

interface Options {
  jobs?: number;
  story?: string[];
  agent?: string;
  model?: string;
  review?: ReviewMode;
  for?: number;
  until?: number;
  push?: boolean;
  sandbox?: boolean;
  land: boolean;
  dryRun?: boolean;
  acceptOnly?: boolean;
}

const EXAMPLES = `
Exit 0: the stories have passed, or you asked for a stop. 1: an error or a limit. 2: a person is needed.

Examples:
  plop-ralph run --jobs 3 --until 07:00
  plop-ralph run --story 4 --agent codex`;

function wholeNumber(most: number): (text: string) => number {
  return (text) => {
    if (!/^[1-9]\d*$/.test(text) || Number(text) > most)
      throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
    return Number(text);
  };
}

export function addRun(program: Command): void {
  program
    .command("run")
    .summary("Build the stories side by side, and land what is proven")
    .description(
      "Gives each story to an agent in a clone of its own. A story lands on the branch as one commit, once its checks pass in a clean clone and a second agent has reviewed it. Your checkout stays yours meanwhile.",
    )
    .argument("[N]", "The most iterations. The default is loop.maxIterations, or no limit.", wholeNumber(999_999_999))
    .option("-j, --jobs <J>", "How many stories at once. The default is loop.jobs, or 1.", wholeNumber(MOST_JOBS))
    .option("--story <ID>", "Only this story. It can be repeated.", (id: string, ids: string[] = []) => [...ids, id])
    .addOption(
      new Option("--agent <NAME>", "Use this preset for one run. No file changes.").choices(
        AGENTS.map(({ name }) => name),
      ),
    )
    .option("--model <X>", "Use this model for every story.")
    .addOption(
      new Option("--review <WHEN>", "With doubt, only a story that has a finding is reviewed.").choices(REVIEW_MODES),
    )
    .addOption(
      new Option("--for <DURATION>", "Start nothing new after this long, such as 6h.")
        .argParser((text) => afterDuration(text))
        .conflicts("until"),
    )
    .option("--until <TIME>", "Start nothing new after this time, such as 07:00.", (text) => atTime(text))
    .addOption(new Option("--push", "A story has landed once the remote has taken it.").conflicts("land"))
    .option("--sandbox", "Confine the agent, the set-up and the checks with bubblewrap, on Linux.")
    .option("--no-land", "Prove the stories, and leave each under a ref.")
    .option("--dry-run", "Print the order, the set-up, the agents and the limits, and change nothing.")
    .addHelpText("after", EXAMPLES)
    .action(run);
}

export async function run(maxIterations: number | undefined, options: Options): Promise<void> {
  const repo = await openScaffold();
  const isLive = process.stdout.isTTY && process.env.TERM !== "dumb" && !options.dryRun;
  const view = isLive ? new LiveView() : new PlainView();
  try {
    const controls = await findControls({ ...repo, terminal: view });
    const { jobs, model, review, push, sandbox, land, acceptOnly } = options;
    const flags: RunFlags = {
      maxIterations,
      jobs,
      model,
      review,
      push,
      sandbox,
      land,
      acceptOnly,
      stories: (options.story ?? []).map((word) => findStoryId(word, controls.prd.userStories)),
      runner: presetNamed(options.agent)?.runner,
      deadline: options.for ?? options.until,
    };
    if (options.dryRun) await dryRun({ ...repo, terminal: view }, controls, flags);
    else
      process.exitCode = await runSession(repo, {
        controls,
        flags,
        view,
        onStart: (context, prd) => sayOpening(context, prd, flags),
        onEnd: saySummary,
      });
  } finally {
    view.close();
  }
}
