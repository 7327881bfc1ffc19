// What `sync` and `remove --revert` share: git tries the change, and an agent finishes it if it must.

import type { Command } from "commander";
import type { NamedChange } from "../helpers/backlog/merge-or-revert.ts";
import type { CommandContext } from "../helpers/run/backlog-file.ts";
import { isRunLive } from "../helpers/run/mailbox.ts";
import { sendChange } from "../helpers/run/session/send-change.ts";
import { run } from "./run.ts";

export interface ChangeOptions {
  push?: boolean;
  sandbox?: boolean;
}

export function withChangeOptions(command: Command): Command {
  return command
    .option("--push", "Push the new commit, as run --push does.")
    .option("--sandbox", "Confine the checks, and any agent, with bubblewrap.");
}

/** Gives the commit, if git and the checks sufficed. If they did not, an agent has been set to it. */
export async function changeBranch(
  place: CommandContext,
  change: NamedChange,
  { push, sandbox }: ChangeOptions,
): Promise<string | undefined> {
  const { landed, added } = await sendChange(place, change, { stories: [], land: true, push, sandbox });
  if (!added) return landed;
  place.terminal.print(`${added.trouble} An agent will finish it, as the story ${added.id}.`);
  if (isRunLive(place.repo)) place.terminal.print("The run starts that next.");
  else await run(undefined, { story: [added.id], land: true, push, sandbox });
  return undefined;
}
