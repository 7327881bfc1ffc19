// `plop-ralph amend`. The generator does it, except where the backlog can move meanwhile or is not in the checkout.

import { resolve } from "node:path";
import type { Command } from "commander";
import type { AmendAnswers } from "../generators/answers.ts";
import { readCommandLine } from "../generators/interview/command-line.ts";
import { askFromCommandLine, type Interview } from "../generators/interview/index.ts";
import { amendUsage, appendedLine } from "../generators/ralph-amend/messages.ts";
import { interviewAmend } from "../generators/ralph-amend/questions.ts";
import { withFeature } from "../helpers/backlog/feature.ts";
import type { Story } from "../helpers/backlog/types.ts";
import type { Repo } from "../helpers/core/context.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { findRepoRoot, openRepo } from "../helpers/git/checkout.ts";
import { backlogBranch, type CommandContext, changeBacklog, readBacklogFile } from "../helpers/run/backlog-file.ts";
import { isRunLive } from "../helpers/run/mailbox.ts";
import { asksForHelp } from "../helpers/terminal/flags.ts";
import { processTerminal } from "../helpers/terminal/process-terminal.ts";
import { addGeneratorCommand, binHost, COMMANDS, runGenerator } from "./generate.ts";
import { whatFollows } from "./workplace.ts";

export function addAmend(program: Command): void {
  addGeneratorCommand(program, "amend", "Add stories to the backlog", amendUsage, async (argv) => {
    const repo = asksForHelp(argv) ? undefined : await targetOf(argv);
    if (repo && (isRunLive(repo) || (await backlogBranch(repo)))) await amendSharedBacklog(repo, argv);
    else process.exitCode = await runGenerator("ralph-amend", argv);
  });
}

async function targetOf(argv: string[]): Promise<Repo> {
  const { dest = "." } = readCommandLine({ argv, kind: "bin" }).answers;
  return openRepo(await findRepoRoot(resolve(dest)));
}

async function amendSharedBacklog(repo: Repo, argv: string[]): Promise<void> {
  const terminal = processTerminal();
  const interview: Interview = async (interviewer, _, given) =>
    interviewAmend(interviewer, (await readBacklogFile(repo)).scaffold, given);
  const answers = await askFromCommandLine(binHost(argv, terminal), interview, amendUsage(COMMANDS));
  if (answers.finished) return;
  try {
    await appendStories({ repo, terminal }, answers);
  } catch (error) {
    if (error instanceof UserError)
      error.message += `\nThis command adds the same stories:\n${answers.approval?.repeatCommand}`;
    throw error;
  }
}

/** For stories that are numbered already. They go to the backlog wherever it is, and whatever a run does meanwhile. */
export async function appendStories(place: CommandContext, { stories, feature }: AmendAnswers): Promise<void> {
  const added = stories as Story[];
  await changeBacklog(place, `add ${added.map(({ id }) => id).join(", ")}`, (prd) => ({
    ...withFeature(prd, feature),
    userStories: [...prd.userStories, ...added],
  }));
  place.terminal.print(`\n${appendedLine(added)}\n${whatFollows(place.repo)}`);
}
