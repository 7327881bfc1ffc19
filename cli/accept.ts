// `plop-ralph accept`: has an agent use the finished product, and say which requirements it meets.

import type { Command } from "commander";
import { UserError } from "../helpers/core/user-error.ts";
import { readBacklogFile } from "../helpers/run/backlog-file.ts";
import { listOf } from "../helpers/text/wording.ts";
import { run } from "./run.ts";
import { withBacklog } from "./workplace.ts";

export function addAccept(program: Command): void {
  program
    .command("accept")
    .summary("Have an agent try the finished feature, as its user would")
    .description(
      "A run does this by itself for a planned feature. For any other backlog, this asks about the stories' criteria. What is unmet becomes a story, and the exit code is then 2.",
    )
    .option("--sandbox", "Confine the agent and the set-up with bubblewrap, on Linux.")
    .action(({ sandbox }) =>
      withBacklog(async ({ repo }) => {
        const { prd } = await readBacklogFile(repo);
        const open = prd.userStories.filter(({ status }) => status !== "passed").map(({ id }) => id);
        if (open.length)
          throw new UserError(
            `The feature is not finished. Not passed: ${listOf(open, "and", 5)}.`,
            "Build or remove those first.",
          );
        await run(undefined, { sandbox, land: true, acceptOnly: true });
      }),
    );
}
