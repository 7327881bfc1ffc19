import { homedir } from "node:os";
import type { Feature, Story } from "../../helpers/backlog/types.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import type { ImportedBacklog, ImportOptions, Prefill } from "../../helpers/import/index.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import { withPlanChanges } from "../../helpers/interview/plan-changes.ts";
import { backlogOfPlan } from "../../helpers/plan/plan-file.ts";
import { askYesNo } from "../../helpers/terminal/ask.ts";
import { countOf } from "../../helpers/text/wording.ts";
import type { RalphAnswers } from "../answers.ts";
import { readPlanFiles } from "./plan-files.ts";
import { placePlanText } from "./plan-text.ts";

export interface Imported {
  paths: string[];
  stories: Story[];
  prefill: Prefill;
  /** Whether the user agreed to the commands in the files, and those that are for the whole project. */
  adopted: boolean;
  checks: string[];
  /** The shape that was asked for, if it is not the one that fits best. */
  shape?: string;
  /** Whether the text outside the stories is to reach the agent, and that text if it is to be .ralph/rules.md. */
  keepsPlanText: boolean;
  rules?: string;
  feature?: Feature;
}

export interface ImportTarget extends ImportOptions {
  /** Whether the plan's own text may go to .ralph/rules.md. An amend changes only prd.json. */
  canWriteRules?: boolean;
}

/** Imports files and shows what was understood. With no stories in them and someone to ask, it gives nothing. */
export async function importStories(
  interviewer: Interviewer,
  answers: RalphAnswers,
  { canWriteRules = false, ...options }: ImportTarget,
): Promise<Imported | undefined> {
  const { from = [], adoptCommands, checks: givenChecks } = answers;
  const paths = [...new Set([from].flat())];
  if (paths.length === 0 && answers.shape)
    throw new UserError("--shape says how to read a file. Name one with --from.");
  if (paths.length === 0) return undefined;
  const { standardInput } = interviewer;
  const plan = await readPlanFiles(paths, { ...options, standardInput });
  if (plan) {
    const stories = backlogOfPlan(plan, options.existing ?? []).map((story) => ({ source: paths[0], ...story }));
    return {
      paths,
      stories,
      feature: plan.feature,
      prefill: { description: plan.title },
      adopted: false,
      checks: [],
      keepsPlanText: true,
    };
  }
  // The importer and its parsers are half of the package, and most runs have no file for them.
  const { importBacklog, NoStoriesError, withStoryCommands } = await import("../../helpers/import/index.ts");
  const read = (shape?: string) => importBacklog(paths, { ...options, shape, standardInput });
  let backlog = await read(answers.shape).catch((error) => {
    if (!(error instanceof NoStoriesError && interviewer.isAttended)) throw error;
    interviewer.warn(error.message);
  });
  if (!backlog) return undefined;
  const printAccount = async ({ account }: ImportedBacklog, shape?: string): Promise<void> =>
    interviewer.print(await withPlanChanges(account.trimEnd(), paths, { ...options, shape }));
  await printAccount(backlog, answers.shape);

  const shape = answers.shape ?? (await askForOtherShape(interviewer, backlog));
  if (shape !== answers.shape) {
    backlog = await read(shape);
    await printAccount(backlog, shape);
  }

  const checks = options.existing || givenChecks ? [] : backlog.commands.project;
  const commands = [...checks, ...Object.values(backlog.commands.byStory).flat()];
  const adopted = commands.length > 0 && (adoptCommands ?? (await askToAdopt(interviewer, commands)));
  if (options.existing && backlog.commands.project.length > 0) {
    const command = `${interviewer.commands.ralph} --rebuild-meta --check COMMAND`;
    interviewer.warn(`Amend leaves the project's checks alone. To change them: ${command}`);
  }
  const stories = adopted ? withStoryCommands(backlog) : backlog.stories;
  const placed = await placePlanText(interviewer, answers, canWriteRules, { stories, planText: backlog.planText });
  return { ...placed, paths, shape, prefill: backlog.prefill, adopted, checks: adopted ? checks : [] };
}

async function askForOtherShape(interviewer: Interviewer, { shapes }: ImportedBacklog): Promise<string | undefined> {
  if (shapes.length < 2 || !interviewer.isAttended) return undefined;
  const best = shapes[0]?.name;
  const choices = shapes.map(({ name, story, count }) => ({
    name: `${name}: a story is ${story} (${countOf(count, "story", "stories")})`,
    value: name,
  }));
  const chosen = await interviewer.prompterToConfirm("the shape").select("Which shape is meant?", choices, best);
  return chosen === best ? undefined : chosen;
}

/** Asks for a file until one can be read, or the user would rather type. */
export async function offerImport(
  interviewer: Interviewer,
  answers: RalphAnswers,
  options: ImportTarget,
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
