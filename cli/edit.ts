// `plop-ralph edit`: changes a story by flags, in the interview's editor, or from the plan that it came from.

import { type Command, Option } from "commander";
import { asksTheSame } from "../helpers/backlog/edits.ts";
import { NOTES, withNotes } from "../helpers/backlog/notes.ts";
import { movedBefore } from "../helpers/backlog/order.ts";
import {
  describeRevision,
  type Revision,
  reopenedIfChanged,
  revised,
  type StoryFields,
} from "../helpers/backlog/revision.ts";
import type { Prd, Story } from "../helpers/backlog/types.ts";
import { withStory } from "../helpers/core/prd.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { askForChanges, takeFromPlan } from "../helpers/interview/edit-story.ts";
import { Interviewer } from "../helpers/interview/interviewer.ts";
import * as valid from "../helpers/interview/validators.ts";
import type { CommandContext } from "../helpers/run/backlog-file.ts";
import { changeBacklog, readBacklogFile, refuseInvalidChange } from "../helpers/run/backlog-file.ts";
import { checked, collected } from "./flags/checked.ts";
import { COMMANDS } from "./generate.ts";
import { isStoryRunning, storyNamed, whatFollows, withBacklog } from "./workplace.ts";

/** A flag that starts with `--no-` gives false. */
export interface EditOptions {
  title?: string;
  description?: string;
  criterion?: string[];
  addCriterion?: string[];
  dependsOn?: string[] | false;
  check?: string[];
  checks?: boolean;
  model?: string | false;
  before?: string;
  note?: string;
  from?: string[];
  yes?: boolean;
  dryRun?: boolean;
}

const FIELD_FLAGS = ["title", "description", "criterion", "addCriterion", "dependsOn", "check", "checks", "model"];
const EXAMPLES = `
With no flags it opens the story editor. A flag that repeats replaces the whole list.

Examples:
  plop-ralph edit 3 --note "Use the parser in src/parse.ts"
  plop-ralph edit 5 --before 2 --depends-on 1
  plop-ralph edit --from plan.md`;

export function addEdit(program: Command): void {
  program
    .command("edit")
    .summary("Change a story, move it, or give it a hint")
    .argument("[ID]", "The story, as 3 or US-003. With --from, the default is every open story.")
    .option("--title <TEXT>", "Its title. Its history follows it.", checked(valid.oneLine))
    .option("--description <TEXT>", "Its description.", checked(valid.notEmpty))
    .option("--criterion <TEXT>", "Its criteria. It repeats.", collected(valid.notEmpty))
    .option("--add-criterion <TEXT>", "One more criterion. It repeats.", collected(valid.notEmpty))
    .option("--depends-on <ID>", "The stories that must pass first. It repeats.", collected(valid.storyIds))
    .option("--no-depends-on", "It waits for no story.")
    .option("--check <COMMAND>", "Its own checks. It repeats.", collected(valid.oneLine))
    .addOption(new Option("--no-checks", "It has no checks of its own.").conflicts("check"))
    .option("--model <NAME>", "The model that builds it.", checked(valid.oneLine))
    .option("--no-model", "It uses the agent's default model.")
    .option("--before <ID>", "Move it before this story.")
    .option("--note <TEXT>", "Add a hint for the agent.", checked(valid.notEmpty))
    .addOption(
      new Option("--from <PATH>", "Take the changes from the plan that was imported. It repeats.")
        .argParser(collected(valid.notEmpty))
        .conflicts([...FIELD_FLAGS, "before", "note"]),
    )
    .option("-y, --yes", "With --from, do not ask.")
    .option("--dry-run", "Print the changes, and write nothing.")
    .addHelpText("after", EXAMPLES)
    .action((word: string | undefined, options: EditOptions) => withBacklog((place) => edit(place, word, options)));
}

function fieldsIn(options: EditOptions, story: Story): StoryFields {
  const { title, description, criterion, addCriterion, dependsOn, check, checks, model } = options;
  const criteria = addCriterion ? [...(criterion ?? story.acceptanceCriteria), ...addCriterion] : criterion;
  const fields = {
    title,
    description,
    acceptanceCriteria: criteria,
    dependsOn: dependsOn === false ? [] : dependsOn,
    checks: checks === false ? [] : check,
    model: model === false ? "" : model,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

async function revisionsFor(
  place: CommandContext,
  prd: Prd,
  story: Story | undefined,
  options: EditOptions,
): Promise<{ revisions: Revision[]; wereShown: boolean }> {
  const takesDefaults = Boolean(options.yes || options.dryRun);
  const interviewer = new Interviewer({ terminal: place.terminal, commands: COMMANDS }, "flags", takesDefaults);
  if (options.from)
    return { revisions: await takeFromPlan(interviewer, place.repo.root, prd, options.from, story), wereShown: true };
  if (!story) throw new UserError("Name the story, as in plop-ralph edit 3, or a plan, with --from PATH.");
  const fields = fieldsIn(options, story);
  if (Object.keys(fields).length || options.note || options.before !== undefined)
    return { revisions: [{ id: story.id, fields }], wereShown: false };
  if (!place.terminal.prompter)
    throw new UserError("There is no terminal for the story editor. plop-ralph edit --help lists the flags.");
  return { revisions: [{ id: story.id, fields: await askForChanges(interviewer, prd, story) }], wereShown: true };
}

/** What the change means for a story that the loop is not simply going to start. */
function consequence({ repo }: CommandContext, old: Story, now: Story): string | undefined {
  const { id, status } = now;
  if (status === "passed")
    return `${id} has passed, and is not built again. If it is wrong: plop-ralph retry ${id} --note TEXT`;
  if (old.status === "passed") return `${id} had passed, and is open again. ${whatFollows(repo)}`;
  if (status === "blocked") return `${id} is still blocked. Open it with: plop-ralph retry ${id}`;
  if (!isStoryRunning(repo, old)) return undefined;
  return asksTheSame(old, now)
    ? `The agent that is working on ${id} does not see this. It holds from the next attempt, if one is needed.`
    : `${id} is running. That attempt will not land, and the next goes on from its work, with this change.`;
}

export async function edit(place: CommandContext, word: string | undefined, options: EditOptions): Promise<void> {
  const { terminal } = place;
  const { prd } = await readBacklogFile(place.repo);
  const story = word === undefined ? undefined : storyNamed(prd, word);
  const target = options.before === undefined ? undefined : storyNamed(prd, options.before);
  const { revisions, wereShown } = await revisionsFor(place, prd, story, options);

  // Only the fields that were changed are applied, since a run may have changed others meanwhile.
  const change = (before: Prd): Prd => {
    let after = before;
    for (const { id, fields } of revisions) {
      const old = storyNamed(after, id);
      const changed = reopenedIfChanged(old, revised(old, fields, after.userStories));
      after = withStory(after, withNotes(changed, options.note && NOTES.hint(options.note)));
      if (target) after = movedBefore(after, id, target.id);
    }
    return after;
  };
  const draft = change(prd);
  refuseInvalidChange(draft);
  if (JSON.stringify(draft) === JSON.stringify(prd)) return terminal.print("There is nothing to change.");
  const ids = revisions.map(({ id }) => id);
  if (!options.dryRun) await changeBacklog(place, `edit ${ids.join(", ")}`, change);

  for (const id of ids) {
    const [old, now] = [storyNamed(prd, id), storyNamed(draft, id)];
    const lines = [
      !wereShown && describeRevision(old, now),
      options.note && `  hint: ${options.note}`,
      target &&
        `  It now comes before ${target.id}${now.dependsOn?.includes(target.id) ? ", but still waits for it" : ""}.`,
      !options.dryRun && consequence(place, old, now),
    ].filter(Boolean);
    if (lines.length) terminal.print(lines.join("\n"));
  }
  terminal.print(options.dryRun ? "This was a dry run. Nothing was written." : `Changed ${ids.join(", ")}.`);
}
