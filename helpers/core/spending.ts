// Counting what the agent reports against the budgets, and the summary at the end of a run.
import type { Tally } from "./decide.ts";
import type { Ending } from "./ending.ts";
import type { Usage } from "./events.ts";
import type { ProgressTerminal } from "./terminal.ts";
import { duration } from "./text.ts";
import type { Settings, Story } from "./types.ts";

export function countUsage(tally: Tally, { inputTokens = 0, outputTokens = 0, costUsd = 0 }: Usage): Tally {
  return { ...tally, tokens: tally.tokens + inputTokens + outputTokens, costUsd: tally.costUsd + costUsd };
}

export function warnOfBlindBudget(
  terminal: Pick<ProgressTerminal, "warn">,
  { budgetUsd, budgetTokens }: Settings,
  usage: Usage,
): void {
  if (budgetUsd && !usage.costUsd) terminal.warn("The agent reported no cost, so loop.budgetUsd cannot stop this run.");
  if (budgetTokens && !usage.inputTokens && !usage.outputTokens) {
    terminal.warn("The agent reported no tokens, so loop.budgetTokens cannot stop this run.");
  }
}

/** `stories` is empty if the backlog can no longer be read. */
export function summarize(
  terminal: ProgressTerminal,
  ending: Ending,
  stories: Story[],
  tally: Tally,
  seconds: number,
): void {
  const tell = ending.exitCode ? terminal.printError.bind(terminal) : terminal.print.bind(terminal);
  const count = (status: string): number => stories.filter((story) => story.status === status).length;
  const left = stories.length - count("passed") - count("blocked");
  const iterations = `${tally.iterations} iteration${tally.iterations === 1 ? "" : "s"}`;
  const tokens = tally.tokens ? `${tally.tokens} tokens` : "tokens unknown";
  const cost = tally.costUsd ? `$${tally.costUsd.toFixed(tally.costUsd < 0.01 ? 4 : 2)}` : "cost unknown";

  tell(`\n${ending.message}`, ending.exitCode ? "red" : "green");
  if (stories.length) terminal.print(`  Stories: ${count("passed")} passed, ${count("blocked")} blocked, ${left} left`);
  terminal.print(`  This run: ${iterations}, ${duration(seconds)}, ${tokens}, ${cost}`);
  tell(`Next: ${ending.next}`);
}
