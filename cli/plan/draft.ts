// Showing a plan, and letting the user change it until they approve.

import wrapAnsi from "wrap-ansi";
import type { Story } from "../../helpers/backlog/types.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import type { Edit } from "../../helpers/interview/story-editor.ts";
import { chooseEdit, editsOf, storyEdits } from "../../helpers/interview/story-editor.ts";
import { notEmpty } from "../../helpers/interview/validators.ts";
import type { Plan } from "../../helpers/plan/plan-file.ts";
import { plannedStories } from "../../helpers/plan/plan-form.ts";
import { safeText } from "../../helpers/terminal/text.ts";
import type { Conversation } from "./conversation.ts";

export interface Drafting {
  /** The stories as they would be numbered in the backlog. */
  storiesOf(plan: Plan): Story[];
  /** What else will be written, and the entries that change that. */
  showSettings?(plan: Plan): void;
  settingEdits?(plan: Plan): Edit<Plan>[];
  /** Left out for a plan that was read from a file. */
  conversation?: Conversation;
  isDryRun?: boolean;
}

function section(heading: string, lines: string[] = []): string[] {
  return lines.length ? ["", heading, ...lines.map((line) => `  ${line}`)] : [];
}

function describePlan({ title, feature, stories: planned, finished }: Plan, stories: Story[]): string {
  const coveredBy = (place: number): string =>
    stories
      .filter((_, index) => planned[index]?.covers.includes(place))
      .map(({ id }) => id)
      .join(", ") || "NO STORY";
  const describeStory = ({ id, title, description, acceptanceCriteria, dependsOn }: Story): string[] => [
    `${id} ${title}${dependsOn ? ` (after ${dependsOn.join(", ")})` : ""}`,
    ...(description === title ? [] : description.split("\n").map((line) => `    ${line}`)),
    ...acceptanceCriteria.map((criterion) => `    - ${criterion}`),
  ];
  const lines = [
    `The plan: ${title}`,
    ...section(
      "Requirements",
      feature.requirements?.map((text, index) => `${index + 1}. ${text} (${coveredBy(index + 1)})`),
    ),
    ...section("Not to be built", feature.nonGoals),
    ...section("You said", feature.decisions),
    ...section("Assumed", feature.assumptions),
    ...section("Shared by the stories", feature.notes?.split("\n").filter(Boolean)),
    ...section("Finished already", finished),
    ...section("Stories", stories.flatMap(describeStory)),
  ];
  const width = process.stdout.columns;
  const folded = lines.flatMap((line) => {
    const indent = /^ */.exec(line)?.[0] ?? "";
    return width
      ? indent + wrapAnsi(safeText(line).trimStart(), width - indent.length - 2).replaceAll("\n", `\n${indent}  `)
      : safeText(line);
  });
  return `\n${folded.join("\n")}\n`;
}

/** A call that fails must not cost the user the plan that they have. */
function askForChange(interviewer: Interviewer, conversation: Conversation, plan: Plan): Edit<Plan> {
  const value = async (): Promise<Plan> => {
    const question = { message: 'What should change? For instance "merge 2 and 3".', validate: notEmpty };
    return conversation.revise(plan, await interviewer.prompterToConfirm("a change").text(question)).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      interviewer.warn(error.message);
      return plan;
    });
  };
  return { name: "Tell the agent what to change (another paid call)", value };
}

export async function approvedPlan(interviewer: Interviewer, first: Plan, drafting: Drafting): Promise<Plan> {
  const { conversation } = drafting;
  for (let plan = first; ; ) {
    const stories = drafting.storiesOf(plan).slice(plan.finished.length);
    interviewer.print(describePlan(plan, stories));
    drafting.showSettings?.(plan);
    if (conversation && interviewer.isAttended && !drafting.isDryRun)
      interviewer.print("With edit, you can change it by hand, or tell the agent in a sentence what to change.");
    if (drafting.isDryRun || (await interviewer.approves("Looks good?"))) return plan;

    const current = plan;
    const withOwnCovers = stories.map((story, index) => ({
      ...story,
      covers: current.stories[index]?.covers,
      dependsOn: story.dependsOn?.filter((id) => stories.some((other) => other.id === id)),
    }));
    const byHand = editsOf(storyEdits(interviewer, [], withOwnCovers), (edited) => ({
      ...current,
      stories: plannedStories(edited),
    }));
    const byAgent = conversation ? [askForChange(interviewer, conversation, plan)] : [];
    plan = await chooseEdit(interviewer, [...byAgent, ...byHand, ...(drafting.settingEdits?.(plan) ?? [])], plan);
  }
}
