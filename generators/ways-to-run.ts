// How the closing messages say to go on: with `plop-ralph run` where that exists, and then with the driver.

import type { Prd } from "../helpers/backlog/types.ts";
import { settingsOf } from "../helpers/core/prd.ts";
import { isInside } from "../helpers/files/is-inside.ts";
import type { Commands } from "../helpers/interview/interviewer.ts";
import type { Runtime } from "../helpers/runtimes/index.ts";
import { fromHere, runCommandOf } from "../helpers/runtimes/run-command.ts";
import { shellWord } from "../helpers/terminal/shell-words.ts";
import { countOf } from "../helpers/text/wording.ts";

export interface Loop {
  root: string;
  prd: Prd;
  runtime: Runtime;
}

export function waysToStart({ root, prd, runtime }: Loop, { run }: Commands): string {
  const defaults = `default: ${countOf(settingsOf(prd).maxIterations, "iteration")}, the agent's default model`;
  const driver = `   ${driverCommand(runtime, root)}
Add a number to set the iterations, or --model X to pin a model, in any order.
The driver commits these files. Commit or stash any other change first.`;
  if (!run) {
    return `To start the loop (${defaults}):
${driver}

With the package installed, plop-ralph run also has each story reviewed, and builds them side by side.`;
  }
  const faster = prd.loop?.jobs ? "" : " Add --jobs 3 to build three stories at once.";
  return `To build the stories in private clones, and land only proven work:
   ${inRepo(run, root)}
It commits these files.${faster}

Or use the driver, which works in this checkout and has no review.
To start the loop that way (${defaults}):
${driver}`;
}

export function waysToResume({ root, runtime }: Loop, { run }: Commands, condition = ""): string {
  const driver = driverCommand(runtime, root);
  if (!run) return `To resume the loop${condition}:\n   ${driver}`;
  return `To resume the loop${condition}:\n   ${inRepo(run, root)}\nOr with the driver, which has no review:\n   ${driver}`;
}

function driverCommand(runtime: Runtime, root: string): string {
  return fromHere(runCommandOf(runtime, root), root);
}

function inRepo(command: string, root: string): string {
  return isInside(root, process.cwd()) ? command : `cd ${shellWord(root)} && ${command}`;
}
