import { readCommandLine } from "../generators/interview/command-line.ts";
import { readBypass } from "../generators/ralph/scaffold.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { asksForHelp } from "../helpers/terminal/flags.ts";
import { shellLine } from "../helpers/terminal/shell-words.ts";
import { nearest } from "../helpers/text/nearest.ts";

/** What people type out of habit from other tools, and what does that job here. */
const HABITS: [words: string[], advice: string][] = [
  [["init", "ralph", "new", "setup"], "Did you mean plop-ralph plan, or plop-ralph scaffold?"],
  [["ralph-amend", "add", "task"], "Did you mean plop-ralph amend?"],
  [["monitor", "watch"], "Did you mean plop-ralph status --watch?"],
  [["cost", "review", "milestones", "shas", "overview", "log", "logs"], "Did you mean plop-ralph report?"],
  [["kill"], "Did you mean plop-ralph stop --now?"],
  [["start", "loop", "build"], "Did you mean plop-ralph run?"],
  [["mark"], "The driver in .ralph/ does that. To open a story again or set one aside, use plop-ralph retry or skip"],
  [["unblock", "reopen", "reset"], "Did you mean plop-ralph retry?"],
  [["rm", "delete", "drop"], "Did you mean plop-ralph remove?"],
  [["revert", "undo"], "Did you mean plop-ralph remove ID --revert?"],
  [["rebase", "merge", "pull", "update"], "Did you mean plop-ralph sync?"],
  [["archive"], "Did you mean plop-ralph next?"],
  [["version"], "Did you mean plop-ralph --version?"],
];

/**
 * Words before the first flag are a hint for the scaffold, so a mistyped command would start one.
 * An agent and a runtime, a quoted phrase, or three words that name no story, are for the scaffold.
 * Anything shorter was meant as a command.
 */
export function refuseUnknownCommand(argv: string[], commands: string[]): void {
  const firstFlag = argv.findIndex((word) => word.startsWith("-"));
  const words = firstFlag === -1 ? argv : argv.slice(0, firstFlag);
  const [first, second = ""] = words;
  if (first === undefined) return void refuseLateCommand(argv, commands);
  if (readBypass(words).hint === "" || /\s/.test(first) || (words.length >= 3 && !/^US-\d+$/i.test(second))) return;
  const advice = adviceFor(first.toLowerCase(), commands).replace(/\w$/, "$&.");
  throw new UserError(
    `Unknown command "${first}". ${advice}\nTo scaffold with it as a hint, run: plop-ralph -- ${shellLine(words)}`,
  );
}

/** After a flag, a command's name would be taken for a hint. Only `--` makes it one. */
function refuseLateCommand(argv: string[], commands: string[]): void {
  if (argv.includes("--") || asksForHelp(argv)) return;
  const [word = "", ...more] = readCommandLine({ argv, kind: "bin" }).words;
  if (more.length > 0 || !commands.includes(word)) return;
  throw new UserError(`The command goes before its flags: plop-ralph ${word} [flags]`);
}

function adviceFor(word: string, commands: string[]): string {
  const habit = HABITS.find(([words]) => words.includes(word));
  if (habit) return habit[1];
  const meant = nearest(word, commands);
  // Whoever follows a wrong guess at this one ends the night's run.
  if (meant === "stop") return "plop-ralph --help lists the commands";
  return meant ? `Did you mean plop-ralph ${meant}?` : `The commands are ${commands.join(", ")}`;
}
