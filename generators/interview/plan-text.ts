// Brings what an imported plan says outside its stories, such as its goal and ground rules, to the agent.

import type { Story } from "../../helpers/backlog/types.ts";
import { RULES } from "../../helpers/core/paths.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import { askYesNo } from "../../helpers/terminal/ask.ts";
import { countOf } from "../../helpers/text/wording.ts";
import type { RalphAnswers } from "../answers.ts";

/** In characters. Agents read prd.json, so the copies in it must not crowd the stories out. */
const MOST_IN_DESCRIPTIONS = 50_000;

export async function placePlanText(
  interviewer: Interviewer,
  answers: RalphAnswers,
  becomesRules: boolean,
  { stories, planText }: { stories: Story[]; planText: string },
): Promise<{ stories: Story[]; keepsPlanText: boolean; rules?: string }> {
  const open = stories.filter(({ status }) => status !== "passed");
  const unchanged = { stories, keepsPlanText: answers.planText ?? true };
  if (planText === "" || open.length === 0 || answers.planText === false) return unchanged;

  const what = `The plan has ${countOf(planText.split("\n").length, "line")} outside its stories`;
  if (!becomesRules && planText.length * open.length > MOST_IN_DESCRIPTIONS) {
    interviewer.warn(`${what}, too many to add to each. Copy what the agent must know to ${RULES}.`);
    return unchanged;
  }
  const where = becomesRules
    ? `${RULES}, which is part of every brief until the next feature`
    : "the description of each new story";
  if (answers.planText === undefined && interviewer.isAttended) {
    const prompter = interviewer.prompterToConfirm("the plan's text");
    if (!(await askYesNo(prompter, `${what}. Put that text in ${where}?`, true)))
      return { stories, keepsPlanText: false };
  } else interviewer.print(`${what}. That text goes to ${where}. --no-plan-text leaves it out.`);

  if (becomesRules) return { ...unchanged, rules: planText };
  const withPlan = (story: Story): Story => ({
    ...story,
    description: `${story.description}\n\nFrom the plan:\n\n${planText}`,
  });
  return { ...unchanged, stories: stories.map((story) => (story.status === "passed" ? story : withPlan(story))) };
}
