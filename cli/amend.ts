// `plop-ralph amend`. The generator does it, except where the backlog can move meanwhile or is not in the checkout.
import { resolve } from "node:path";
import type { Command } from "commander";
import type { Repo, WorkTree } from "#core/context.ts";
import { openRepo } from "#core/git.ts";
import { readCommandLine } from "../generators/interview/command-line.ts";
import { askFromCommandLine, type Interview } from "../generators/interview/index.ts";
import { amendUsage, appendedLine } from "../generators/ralph-amend/messages.ts";
import { interviewAmend } from "../generators/ralph-amend/questions.ts";
import type { Story } from "../helpers/prd/types.ts";
import { findRepoRoot } from "../helpers/repo/git.ts";
import { asksForHelp } from "../helpers/terminal/flags.ts";
import { processTerminal } from "../helpers/terminal/process-terminal.ts";
import { UserError } from "../helpers/user-error.ts";
import { backlogBranch, changeBacklog, readBacklogFile } from "./backlog/file.ts";
import { isRunLive, whatFollows } from "./backlog/open.ts";
import { addGeneratorCommand, binHost, COMMANDS, runGenerator } from "./generate.ts";

export function addAmend(program: Command): void {
  addGeneratorCommand(program, "amend", "Add stories to the backlog", amendUsage, async (argv) => {
    const repo = asksForHelp(argv) ? undefined : targetOf(argv);
    if (repo && (isRunLive(repo) || backlogBranch(repo))) await amendBesideLoop(openRepo(repo), argv);
    else process.exitCode = await runGenerator("ralph-amend", argv);
  });
}

function targetOf(argv: string[]): WorkTree {
  const { dest = "." } = readCommandLine({ argv, kind: "bin" }).answers;
  // A command that a git hook starts must not inherit that hook's index.
  const { GIT_DIR, GIT_INDEX_FILE, GIT_WORK_TREE, ...env } = process.env;
  return { root: findRepoRoot(resolve(dest)), env };
}

async function amendBesideLoop(repo: Repo, argv: string[]): Promise<void> {
  const terminal = processTerminal();
  const host = binHost(argv, terminal, (code) => {
    process.exitCode = code;
  });
  const interview: Interview = (interviewer, _, given) =>
    interviewAmend(interviewer, readBacklogFile(repo).scaffold, given);
  const { finished, stories, approval } = await askFromCommandLine(host, interview, amendUsage(COMMANDS));
  if (finished) return;

  const added = stories as Story[];
  try {
    await changeBacklog({ repo, terminal }, `add ${added.map(({ id }) => id).join(", ")}`, (prd) => ({
      ...prd,
      userStories: [...prd.userStories, ...added],
    }));
  } catch (error) {
    if (error instanceof UserError)
      error.message += `\nThis command adds the same stories:\n${approval?.repeatCommand}`;
    throw error;
  }
  terminal.print(`\n${appendedLine(added)}\n${whatFollows(repo)}`);
}
