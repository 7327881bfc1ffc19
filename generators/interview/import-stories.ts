import { homedir } from "node:os";
import type { ImportOptions, Prefill } from "../../helpers/import/index.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import { withPlanChanges } from "../../helpers/interview/plan-changes.ts";
import type { Story } from "../../helpers/prd/types.ts";
import { askYesNo } from "../../helpers/terminal/ask.ts";
import { UserError } from "../../helpers/user-error.ts";
import type { RalphAnswers } from "../answers.ts";

export interface Imported {
  paths: string[];
  stories: Story[];
  prefill: Prefill;
  /** Whether the user agreed to the commands in the files, and those that are for the whole project. */
  adopted: boolean;
  checks: string[];
}

/** Imports files and shows what was understood. With no stories in them and someone to ask, it gives nothing. */
export async function importStories(
  interviewer: Interviewer,
  { from = [], adoptCommands, checks: givenChecks }: RalphAnswers,
  options: ImportOptions,
): Promise<Imported | undefined> {
  const paths = [...new Set([from].flat())];
  if (paths.length === 0) return undefined;
  // The importer and its parsers are half of the package, and most runs have no file for them.
  const { importBacklog, NoStoriesError, withStoryCommands } = await import("../../helpers/import/index.ts");
  const backlog = await importBacklog(paths, options).catch((error) => {
    if (!(error instanceof NoStoriesError && interviewer.isAttended)) throw error;
    interviewer.warn(error.message);
  });
  if (!backlog) return undefined;

  interviewer.print(await withPlanChanges(backlog.account.trimEnd(), paths, options));
  const checks = options.existing || givenChecks ? [] : backlog.commands.project;
  const commands = [...checks, ...Object.values(backlog.commands.byStory).flat()];
  const adopted = commands.length > 0 && (adoptCommands ?? (await askToAdopt(interviewer, commands)));
  if (options.existing && backlog.commands.project.length > 0) {
    const command = `${interviewer.commands.ralph} --rebuild-meta --check COMMAND`;
    interviewer.warn(`Amend leaves the project's checks alone. To change them: ${command}`);
  }
  const stories = adopted ? withStoryCommands(backlog) : backlog.stories;
  return { paths, stories, prefill: backlog.prefill, adopted, checks: adopted ? checks : [] };
}

/** Asks for a file until one can be read, or the user would rather type. */
export async function offerImport(
  interviewer: Interviewer,
  answers: RalphAnswers,
  options: ImportOptions,
): Promise<Imported | undefined> {
  const prompter = interviewer.prompterToConfirm("a file to import");
  if (!(await askYesNo(prompter, "Do you have a requirements doc or a backlog to import?", false))) return undefined;
  for (;;) {
    const typed = await prompter.text({ message: "Its path (empty to type the stories instead):" });
    if (typed === "") return undefined;
    try {
      return await importStories(interviewer, { ...answers, from: pathIn(typed) }, options);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      interviewer.warn(error.message);
    }
  }
}

/** No shell has seen a typed path, so the quotes from dragging a file in, and `~`, are still there. */
function pathIn(typed: string): string {
  const unquoted = typed.replace(/^(["'])(.*)\1$/, "$2").replaceAll("\\ ", " ");
  return unquoted.replace(/^~(?=\/)/, () => homedir());
}

/** Commands from a file are code, and some are English sentences. So --yes does not stand for consent. */
async function askToAdopt(interviewer: Interviewer, commands: string[]): Promise<boolean> {
  if (interviewer.takesDefaults) {
    interviewer.warn(
      "The imported commands are not adopted. Pass --adopt-commands, or give the right ones with --check.",
    );
    return false;
  }
  const topic = "consent to the imported commands";
  const prompter = interviewer.prompterFor({
    topic,
    name: "adoptCommands",
    flags: "--adopt-commands",
    hasDefault: true,
  });
  interviewer.print(["\nThe loop would run these in a shell:", ...new Set(commands)].join("\n  "));
  return askYesNo(prompter, "Adopt them as checks?", false);
}
