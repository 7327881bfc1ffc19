// `plop-ralph retry`: gives a story fresh attempts, from its earlier work or from nothing.

import type { Command } from "commander";
import { findStory, settingsOf } from "../helpers/core/prd.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { notEmpty } from "../helpers/interview/validators.ts";
import type { CommandContext } from "../helpers/run/backlog-file.ts";
import { readBacklogFile } from "../helpers/run/backlog-file.ts";
import { findParkedWork } from "../helpers/run/parked.ts";
import { driversStateOf, hasDriversWork } from "../helpers/run/session/handover.ts";
import { send } from "../helpers/run/session/send.ts";
import { countOf, listOf } from "../helpers/text/wording.ts";
import { checked } from "./flags/checked.ts";
import { storyNamed, whatFollows, withBacklog } from "./workplace.ts";

interface Options {
  note?: string;
  fresh?: boolean;
}

export function addRetry(program: Command): void {
  program
    .command("retry")
    .summary("Open a story again: one that is blocked, or that passed and is wrong")
    .description(
      "Opens a story again, with all its attempts. A blocked or skipped one starts from its parked work. For one that has passed, --note says what is wrong, and the fix lands as a new commit.",
    )
    .argument("<ID>", "The story, as 3 or US-003.")
    .option(
      "--note <TEXT>",
      "Your answer to what blocked it, or what is wrong. The agents are told that it is yours.",
      checked(notEmpty),
    )
    .option("--fresh", "Start from nothing. The earlier work stays under its ref.")
    .action((word: string, options: Options) => withBacklog((place) => retry(place, word, options)));
}

async function retry(place: CommandContext, word: string, { note, fresh }: Options): Promise<void> {
  const { repo, terminal } = place;
  const { prd, scaffold } = await readBacklogFile(repo);
  const story = storyNamed(prd, word);
  const { id } = story;
  const wasBlocked = story.status === "blocked";
  const isDrivers = story.status !== "passed" && hasDriversWork(repo, prd, story);
  if (fresh && isDrivers) {
    throw new UserError(
      `The driver's work on ${id} is still in the checkout or on the branch.`,
      `Run plop-ralph skip ${id} and then the driver, which parks that work. Then run this again.`,
    );
  }

  const resumes = wasBlocked && !fresh && !isDrivers;
  const earlier = resumes ? await findParkedWork(repo, prd, story, scaffold.branch?.tip ?? "HEAD") : undefined;
  const { resumed, parked } = await send(place, { kind: "retry", id, note, fresh, earlier });
  const driver = driversStateOf(repo, prd, story);
  if (driver?.current.story) driver.save({ story: { ...driver.current.story, attempts: 0, feedback: undefined } });

  const start = resumed ? `, and starts from its work at ${resumed}` : fresh ? ", and starts from nothing" : "";
  if (story.status === "passed")
    terminal.print(`${id} is open again. Its work stays on the branch, and the fix lands as a new commit.`);
  else if (!wasBlocked) terminal.print(`${id} was not blocked.`);
  terminal.print(`${id} has ${countOf(settingsOf(prd).stuckThreshold, "fresh attempt")}${start}.`);
  if (parked) terminal.print(`Its earlier work stays at ${parked}`);
  const blockers = (story.dependsOn ?? []).filter((other) => findStory(prd, other)?.status === "blocked");
  if (blockers.length) terminal.print(`It cannot start until you also retry ${listOf(blockers)}.`);
  terminal.print(whatFollows(repo));
}
