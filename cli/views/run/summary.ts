// What a run prints when it ends. Its figures are read back from the journal, as those of `status` and `report` are.

import type { Prd } from "../../../helpers/backlog/types.ts";
import type { Context } from "../../../helpers/core/context.ts";
import type { Ending } from "../../../helpers/core/ending.ts";
import type { Colour } from "../../../helpers/core/types.ts";
import { baseOf } from "../../../helpers/history/base.ts";
import { readHistory } from "../../../helpers/history/history.ts";
import { countsOf } from "../../../helpers/history/stories.ts";
import { addUp, totalsOf, totalsOfRuns } from "../../../helpers/history/totals.ts";
import { adviceToSync } from "../advice.ts";
import { progress, spending } from "../format.ts";

/** Gives the lines with the figures, for the notice. */
export async function saySummary(context: Context, prd: Prd, ending: Ending): Promise<string> {
  const { root, runId, terminal } = context;
  const sync = adviceToSync(await baseOf(context, prd));
  const { runs, leftOut } = readHistory(root, prd);
  const thisRun = runs.filter(({ id }) => id === runId);
  const removed = leftOut.filter(({ run }) => run === runId);
  const tell = (text: string, colour?: Colour): void =>
    ending.exitCode ? terminal.printError(text, colour) : terminal.print(text, colour);

  const lines = [`Stories: ${progress(countsOf(prd.userStories))}`];
  if (thisRun.length > 0) lines.push(`This run: ${spending(totalsOfRuns(thisRun))}`);
  if (runs.length > thisRun.length) lines.push(`All runs: ${spending(totalsOfRuns(runs))}`);
  if (removed.length > 0) lines.push(`Stories that have left prd.json: ${spending(addUp(removed.map(totalsOf)))}`);

  tell(`\n${ending.message}`, ending.exitCode ? "red" : "green");
  for (const line of lines) terminal.print(`  ${line}`);
  for (const { text, command } of sync) terminal.print(`${text}: ${command}`, "yellow");
  tell(`Next: ${ending.next}`);
  return lines.join("\n");
}
