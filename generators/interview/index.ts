// The two ways into an interview: from a command line, and from a program's answers.
import { resolve } from "node:path";
import { UserError } from "../../helpers/core/user-error.ts";
import { hashesOf } from "../../helpers/files/hashes.ts";
import { Interviewer } from "../../helpers/interview/interviewer.ts";
import type { RepoSnapshot } from "../../helpers/scaffold/inspect.ts";
import { inspectRepo } from "../../helpers/scaffold/inspect.ts";
import { refuseIfDriverLocked } from "../../helpers/scaffold/locked.ts";
import { asksForHelp } from "../../helpers/terminal/flags.ts";
import { Interrupted } from "../../helpers/terminal/terminal.ts";
import { safeText } from "../../helpers/terminal/text.ts";
import type { Approval, RalphAnswers } from "../answers.ts";
import type { Host } from "../host.ts";
import { refuseBadAnswers, refuseContradictions } from "./check-answers.ts";
import { type CommandLine, readCommandLine } from "./command-line.ts";
import { repeatNote } from "./draft.ts";

/** Asks what `given` leaves open, shows the draft and has it approved. It gives nothing if there is nothing to write. */
export type Interview = (interviewer: Interviewer, repo: RepoSnapshot, given: Given) => Promise<Outcome | undefined>;

export interface Given extends CommandLine, Pick<Host, "force"> {
  /** What the paths to import are relative to. */
  cwd: string;
}

export interface Outcome {
  answers: RalphAnswers;
  repeatCommand?: string;
}

/** A generator's prompts. They are a function, since Plop's list of prompts cannot loop and flags cannot bypass it. */
export async function askFromCommandLine(host: Host, interview: Interview, usage: string): Promise<RalphAnswers> {
  // Someone who asks for help gets it, whatever else is wrong.
  if (asksForHelp(host.argv)) {
    host.terminal.print(usage);
    return { finished: true };
  }
  try {
    const { answers, words } = readCommandLine(host);
    const takesDefaults = Boolean(answers.yes || (answers.dryRun && !host.terminal.prompter));
    const interviewer = new Interviewer(host, "flags", takesDefaults);
    return await runInterview(host, interview, interviewer, { answers, words, cwd: process.cwd(), force: host.force });
  } catch (error) {
    if (error instanceof UserError) throw new UserError(safeText(error.message), "", { cause: error });
    if (!(error instanceof Interrupted)) throw error;
    host.terminal.printError("\nInterrupted. Nothing was written.");
    host.setExitCode(130);
    return { finished: true };
  }
}

/** For a program that skips the prompts: its answers are checked, and completed as --yes would. */
export function takeDefaults(host: Host, interview: Interview, data: RalphAnswers): Promise<RalphAnswers> {
  const answers = Object.fromEntries(Object.entries(data).filter(([, value]) => value !== undefined));
  refuseBadAnswers(answers);
  const interviewer = new Interviewer(host, "program", true);
  return runInterview(host, interview, interviewer, {
    answers,
    words: [],
    cwd: host.folder ?? process.cwd(),
    force: host.force,
  });
}

/** For answers that were approved against this state of the repo. */
export function approvalOf({ time, files }: RepoSnapshot): Approval {
  return { time: time.toISOString(), hashes: hashesOf(files), interviewed: false };
}

export function inspectTarget(host: Host, { dest, approval }: RalphAnswers): Promise<RepoSnapshot> {
  return inspectRepo(resolve(dest ?? host.folder ?? "."), approval && new Date(approval.time));
}

async function runInterview(
  host: Host,
  interview: Interview,
  interviewer: Interviewer,
  given: Given,
): Promise<RalphAnswers> {
  refuseContradictions(interviewer, given.answers);
  const repo = await inspectTarget(host, given.answers);
  refuseIfDriverLocked(repo.root);
  const outcome = await interview(interviewer, repo, given);
  if (!outcome) return { finished: true };

  const { answers, repeatCommand } = outcome;
  const approval = { ...approvalOf(repo), interviewed: interviewer.hasAsked, repeatCommand };
  if (!given.answers.dryRun) return { ...answers, approval };
  interviewer.print(`\nThis was a dry run. Nothing was written.${repeatNote(approval)}`);
  return { ...answers, finished: true };
}
