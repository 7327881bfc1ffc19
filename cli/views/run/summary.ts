// What a run prints when it ends. Its figures are read back from the journal, as those of `status` and `report` are.

import type { Prd } from "../../../helpers/backlog/types.ts";
import type { Context } from "../../../helpers/core/context.ts";
import type { Ending } from "../../../helpers/core/ending.ts";
import type { Colour } from "../../../helpers/core/types.ts";
import { readHistory } from "../../../helpers/history/history.ts";
import { countsOf } from "../../../helpers/history/stories.ts";
import { addUp, totalsOf, totalsOfRuns } from "../../../helpers/history/totals.ts";
import { progress, spending } from "../format.ts";

export function saySummary({ root, runId, terminal }: Context, prd: Prd, ending: Ending): void {
  const { runs, leftOut } = readHistory(root, prd);
  const thisRun = runs.filter(({ id }) => id === runId);
  const removed = leftOut.filter(({ run }) => run === runId);
  const tell = (text: string, colour?: Colour): void =>
    ending.exitCode ? terminal.printError(text, colour) : terminal.print(text, colour);

  tell(`\n${ending.message}`, ending.exitCode ? "red" : "green");
  terminal.print(`  Stories: ${progress(countsOf(prd.userStories))}`);
  if (thisRun.length > 0) terminal.print(`  This run: ${spending(totalsOfRuns(thisRun))}`);
  if (runs.length > thisRun.length) terminal.print(`  All runs: ${spending(totalsOfRuns(runs))}`);
  if (removed.length > 0)
    terminal.print(`  Apart from that, on stories that have left prd.json: ${spending(addUp(removed.map(totalsOf)))}`);
  tell(`Next: ${ending.next}`);
}
