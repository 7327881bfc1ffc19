// Showing a plan, and letting the user change it until they approve.

import wrapAnsi from "wrap-ansi";
import type { Story } from "../../helpers/backlog/types.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import { editUntilApproved } from "../../helpers/interview/approval.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import type { Edit } from "../../helpers/interview/story-editor.ts";
import { editsOf, storyEdits } from "../../helpers/interview/story-editor.ts";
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
  return `\n${lines.map((line) => wrapToTerminal(safeText(line))).join("\n")}\n`;
}

/** The rest of a long line is indented a little further than its start. */
function wrapToTerminal(line: string): string {
  const width = process.stdout.columns;
  if (!width) return line;
  const indent = /^ */.exec(line)?.[0] ?? "";
  return indent + wrapAnsi(line.trimStart(), width - indent.length - 2).replaceAll("\n", `\n${indent}  `);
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

/** The story editor works on numbered stories, so the plan's are turned into those and back. */
function editsByHand(interviewer: Interviewer, plan: Plan, stories: Story[]): Edit<Plan>[] {
  const withinPlan = stories.map((story, index) => ({
    ...story,
    covers: plan.stories[index]?.covers,
    dependsOn: story.dependsOn?.filter((id) => stories.some((other) => other.id === id)),
  }));
  return editsOf(storyEdits(interviewer, [], withinPlan), (edited) => ({ ...plan, stories: plannedStories(edited) }));
}

export function approvedPlan(interviewer: Interviewer, first: Plan, drafting: Drafting): Promise<Plan> {
  const { conversation, isDryRun } = drafting;
  const newStoriesOf = (plan: Plan): Story[] => drafting.storiesOf(plan).slice(plan.finished.length);
  return editUntilApproved(interviewer, first, {
    show(plan) {
      interviewer.print(describePlan(plan, newStoriesOf(plan)));
      drafting.showSettings?.(plan);
      if (conversation && interviewer.isAttended && !isDryRun)
        interviewer.print("With edit, you can change it by hand, or tell the agent in a sentence what to change.");
    },
    edits: (plan) => [
      ...(conversation ? [askForChange(interviewer, conversation, plan)] : []),
      ...editsByHand(interviewer, plan, newStoriesOf(plan)),
      ...(drafting.settingEdits?.(plan) ?? []),
    ],
    isDryRun,
  });
}
