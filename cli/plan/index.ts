// `plop-ralph plan`: has the user's agent turn an idea into requirements and stories, which the generators then write.

import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { relative, resolve } from "node:path";
import type { Command } from "commander";
import type { RalphAnswers } from "../../generators/answers.ts";
import { readCommandLine, writeCommandLine } from "../../generators/interview/command-line.ts";
import { readPlanFiles } from "../../generators/interview/plan-files.ts";
import { readText } from "../../helpers/core/files.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import { openRepo } from "../../helpers/git/checkout.ts";
import { Interviewer } from "../../helpers/interview/interviewer.ts";
import { formatPlanFile, isPlanFile } from "../../helpers/plan/plan-file.ts";
import { inspectRepo } from "../../helpers/scaffold/inspect.ts";
import { refuseIfDriverLocked } from "../../helpers/scaffold/locked.ts";
import { asksForHelp } from "../../helpers/terminal/flags.ts";
import { processTerminal } from "../../helpers/terminal/process-terminal.ts";
import { shellLine } from "../../helpers/terminal/shell-words.ts";
import { Interrupted } from "../../helpers/terminal/terminal.ts";
import { addGeneratorCommand, COMMANDS } from "../generate.ts";
import { chooseTarget } from "./choose-target.ts";
import { Conversation } from "./conversation.ts";
import { approvedPlan } from "./draft.ts";
import { replanStory } from "./replan-story.ts";
import { readRequest } from "./request.ts";

const USAGE = `Usage: plop-ralph plan [IDEA...] [flags]

Has your agent read the project, and turn an idea into requirements and stories.
In a repo with no loop, this is the whole set-up. After a merge it starts the
next feature, and until then it adds to the backlog.

Flags
  --from <PATH>  Plan from a file, a folder or - for a pipe (repeats)
  --next         Start a feature of its own, though the last is not merged
  --story <ID>   Replace a story that is blocked or too big
  --out <FILE>   Write the plan as Markdown for --from, and nothing else
  --dry-run      Show the plan, and write nothing. The call is still paid for.
  --sandbox      Confine the agent with bubblewrap, on Linux
  -y, --yes      Assume the suggested answers, and approve

A new loop also takes the flags of plop-ralph scaffold, such as --agent and --check.

Examples
  plop-ralph plan "add due dates to tasks"
  gh issue view 12 | plop-ralph plan --from - --yes`;

interface OwnFlags {
  out?: string;
  story?: string;
  sandbox: boolean;
}

export function addPlan(program: Command): void {
  addGeneratorCommand(program, "plan", "Have your agent turn an idea into stories", () => USAGE, plan);
}

/** The other words are the scaffolder's. */
function takeOwnFlags(argv: string[]): { own: OwnFlags; rest: string[] } {
  const own: OwnFlags = { sandbox: argv.includes("--sandbox") };
  const rest: string[] = [];
  const words = argv.filter((word) => word !== "--sandbox");
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, name, inline] = /^--(out|story)(?:=(.*))?$/s.exec(word) ?? [];
    const value = name && (inline ?? words.shift());
    if (name && (!value || value.startsWith("--")))
      throw new UserError(`--${name} needs a value.`, "plop-ralph plan --help says more.");
    if (name) own[name as "out" | "story"] = value;
    else rest.push(word);
  }
  return { own, rest };
}

/** These are refused before the agent starts, since its call costs money. */
function refuseUnusable({ out, story }: OwnFlags, answers: RalphAnswers, canAsk: boolean): void {
  if (answers.force || answers.onConflict || answers.amend || answers.rebuildMeta)
    throw new UserError(
      "A plan finds out by itself whether it starts a loop, adds to one, or follows one.",
      "Drop the flag that says so.",
    );
  if (story && (out || answers.from || answers.next))
    throw new UserError("--story takes none of --from, --out and --next.", "Drop one.");
  if (!canAsk && !answers.yes && !answers.dryRun && !out)
    throw new UserError(
      "There is no terminal on which to approve the plan.",
      "Pass --yes, or write it to a file with --out FILE.",
    );
  if (out && !existsSync(resolve(out, "..")))
    throw new UserError(`The folder of ${out} does not exist.`, "Make it first.");
  if (out && existsSync(out) && !isPlanFile(readText(out)))
    throw new UserError(`${out} is there already, and is no plan.`, "Name another file.");
}

/** With the settings that were given, since the file holds none. */
function commandToGoOn(file: string, { from, shape, yes, dryRun, ...settings }: RalphAnswers): string {
  return shellLine(["plop-ralph", "plan", "--from", file, ...writeCommandLine(settings)]);
}

async function plan(argv: string[]): Promise<void> {
  const terminal = processTerminal();
  if (asksForHelp(argv)) return terminal.print(USAGE);
  const { own, rest } = takeOwnFlags(argv);
  const { answers, words } = readCommandLine({ argv: rest, kind: "bin" });
  const takesDefaults = Boolean(answers.yes || !terminal.prompter);
  const interviewer = new Interviewer({ terminal, commands: COMMANDS }, "flags", takesDefaults);
  refuseUnusable(own, answers, terminal.prompter !== undefined);
  const repo = await inspectRepo(resolve(answers.dest ?? "."));
  refuseIfDriverLocked(repo.root);
  const place = { repo: await openRepo(repo.root), terminal };
  const { sandbox } = own;
  const isDryRun = answers.dryRun;

  let conversation: Conversation | undefined;
  const howToResume = (): string => {
    if (!conversation?.savedAt) return "";
    return `\nThe plan is kept. To go on with it: ${commandToGoOn(relative(".", conversation.savedAt), answers)}`;
  };
  try {
    if (own.story) return await replanStory(place, interviewer, own.story, { words, sandbox, isDryRun });
    const target = await chooseTarget({ place, repo, interviewer, given: answers });
    const paths = [answers.from ?? []].flat();
    const { prd, revision, rules, context, existing } = target;
    const reading = { root: repo.root, existing, shape: answers.shape, standardInput: interviewer.standardInput };
    let draft = await readPlanFiles(paths, reading);
    if (draft) interviewer.ignoreHint(words.join(" "));
    else {
      const request = await readRequest(interviewer, words, paths, reading);
      const planning = { repo: place.repo, prd, revision, rules, sandbox };
      conversation = new Conversation(interviewer, planning, request, context);
      draft = await conversation.start();
    }

    const drafting = own.out ? { storiesOf: target.storiesOf } : target;
    const approved = await approvedPlan(interviewer, draft, { ...drafting, conversation, isDryRun });
    if (isDryRun) return terminal.print(`This was a dry run. Nothing was written.${howToResume()}`);
    if (!own.out) return await target.write(approved);
    await writeFile(own.out, formatPlanFile(approved)).catch(({ code }) => {
      throw new UserError(`${own.out} cannot be written (${code}).`);
    });
    terminal.print(`Wrote ${own.out}. Edit it as you like, then: ${commandToGoOn(own.out, answers)}`);
  } catch (error) {
    if (error instanceof UserError) error.message += howToResume();
    if (!(error instanceof Interrupted)) throw error;
    terminal.printError(`\nInterrupted. Nothing was written.${howToResume()}`);
    process.exitCode = 130;
  }
}
