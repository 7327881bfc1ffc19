// Reads a generator's command line into answers, and describes it for --help.
import { Command } from "commander";
import { UserError } from "../../helpers/core/user-error.ts";
import { type Flag, longFlag, rowsOf, type Value } from "../../helpers/interview/question.ts";
import { STORY_QUESTIONS } from "../../helpers/interview/stories.ts";
import { numberIn } from "../../helpers/interview/validators.ts";
import { looksLikeFlag, refuseMissingValues } from "../../helpers/terminal/flags.ts";
import { misspellingOf, nearest } from "../../helpers/text/nearest.ts";
import { listOf } from "../../helpers/text/wording.ts";
import type { RalphAnswers } from "../answers.ts";
import { FLAGS } from "../flags.ts";
import type { Host } from "../host.ts";
import { contradiction, refuseBadValue } from "./check-answers.ts";

/** Plop has acted on these by the time a generator runs. It shares --dest, --force and --help with ours. */
const PLOP_FLAGS = [
  "--cwd <PATH>",
  "--plopfile <PATH>",
  "--preload <MODULE>",
  "--completion <SHELL>",
  "--progress",
  "--no-progress",
  "-t, --show-type-names",
];

export interface CommandLine {
  answers: RalphAnswers;
  /** The words that belong to no flag. */
  words: string[];
}

export function readCommandLine({ argv, kind }: Pick<Host, "argv" | "kind">): CommandLine {
  const command = commandWith(FLAGS);
  if (kind !== "bin") for (const flag of PLOP_FLAGS) command.option(flag);
  const answers = collectAnswers(command);

  // Plop's `--` means nothing here, so flags work on either side of it.
  const typed = argv.filter((word) => word !== "--");
  refuseMissingValues(command, typed);
  // The space keeps commander from taking "- a list item" for a group of short flags.
  const { operands, unknown } = command.parseOptions(typed.map((word) => (looksLikeFlag(word) ? word : ` ${word}`)));
  for (const word of unknown.filter(looksLikeFlag)) refuseUnknown(command, word, kind === "program");

  // Outside the bin, the first word is the generator's name.
  const words = operands.slice(kind === "bin" ? 0 : 1).map((word) => word.replace(/ +/g, " ").trim());
  const dest = answers.dest ?? command.getOptionValue("cwd")?.trim();
  return { answers: dest ? { ...answers, dest } : answers, words: words.filter(Boolean) };
}

/** The other way round, without any stories. */
export function writeCommandLine(answers: RalphAnswers): string[] {
  return rowsOf<string, Flag>(FLAGS).flatMap(([name, flag]) => {
    const value = (answers as Record<string, Value | undefined>)[name];
    if (value === undefined) return [];
    if (value === true) return longFlag(flag);
    const values = value === false ? [] : [value].flat();
    return values.length ? values.flatMap((one) => [longFlag(flag), String(one)]) : (flag.negation?.flag ?? []);
  });
}

export function describeFlags(flags: Record<string, Flag>): string {
  const command = commandWith(flags).configureHelp({ helpWidth: 80, minWidthToWrap: 20 });
  return command
    .helpInformation()
    .replace(/^.*?Options:/s, "Flags")
    .trimEnd();
}

function commandWith(flags: Record<string, Flag>): Command {
  const command = new Command().helpOption("-h, --help", "Print this");
  for (const { flag, help, type, choices, negation } of [...Object.values(STORY_QUESTIONS), ...Object.values(flags)]) {
    command.option(flag, `${help}${choices ? `: ${listOf(choices, "or")}` : ""}${type === "list" ? " (repeats)" : ""}`);
    if (negation) command.option(negation.flag, negation.help);
  }
  return command;
}

/** Gives answers that fill up as `command` meets its flags. Their order matters, which commander's values lose. */
function collectAnswers(command: Command): RalphAnswers {
  type Values = Record<string, Value | undefined>;
  const answers: Record<string, unknown> = {};
  const stories: Values[] = [];
  const on = (flag: Pick<Flag, "flag">, listener: (text?: string) => void): void => {
    command.on(`option:${longFlag(flag).slice(2)}`, listener);
  };

  for (const [name, flag] of rowsOf<string, Flag>(FLAGS)) {
    let isNegated: boolean | undefined;
    const set = (negated: boolean, value: Value): void => {
      if (isNegated === !negated) throw contradiction(longFlag(flag), flag.negation?.flag ?? "");
      isNegated = negated;
      answers[name] = value;
    };
    on(flag, (text) => set(false, valueFrom(flag, text, answers[name])));
    if (flag.negation) on(flag.negation, () => set(true, flag.type === "list" ? [] : false));
  }

  for (const [field, flag] of rowsOf(STORY_QUESTIONS)) {
    on(flag, (text) => {
      if (field === "title") stories.push({});
      const story = stories.at(-1);
      if (!story)
        throw new UserError(
          `${longFlag(flag)} belongs to the --story before it, and there is none. Put --story first.`,
        );
      story[field] = valueFrom(flag, text, story[field]);
      answers.stories = stories;
    });
  }
  return answers;
}

function valueFrom(flag: Flag, typed: string | undefined, earlier: unknown): Value {
  if (flag.type === "switch") return true;
  const text = typed?.trim() ?? "";
  refuseBadValue(longFlag(flag), flag, text);
  if (flag.type === "list") return [...(Array.isArray(earlier) ? earlier : []), text];
  return flag.type === "number" ? numberIn(text) : text;
}

/** Another program has flags of its own, so there only a clear misspelling of one of ours is refused. */
function refuseUnknown({ options }: Command, word: string, mayBeTheHosts: boolean): void {
  const [flag = word] = word.split("=");
  const known = options.flatMap(({ long }) => long?.slice(2) ?? []);
  const name = flag.replace(/^--?/, "");
  if (known.includes(name) && flag.startsWith("--")) throw new UserError(`${flag} takes no value.`);
  if (mayBeTheHosts && !misspellingOf(name, known)) return;
  const guess = known.find((other) => other.startsWith(name)) ?? nearest(name, known, Math.ceil(name.length * 0.4));
  const advice = guess && name.length > 1 ? `Did you mean --${guess}?` : "--help lists the flags.";
  throw new UserError(`Unknown flag ${flag}. ${advice}`);
}
