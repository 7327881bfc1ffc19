// The form that a planner fills in, and what code checks of it. This is pure.

import { findCycle } from "../backlog/cycle.ts";
import { storiesAfter } from "../backlog/numbering.ts";
import { lacksCriterion } from "../backlog/story-warnings.ts";
import type { Story } from "../backlog/types.ts";
import { unlessEmpty } from "../core/journal.ts";
import { safeText } from "../terminal/text.ts";
import type { Problem } from "./json-form.ts";
import { isSameText, listOfItems, parseForm, problemOf, TEXT } from "./json-form.ts";

/** `dependsOn` and `covers` are positions, from 1, in the stories and in the requirements. */
export interface PlannedStory {
  title: string;
  description: string;
  acceptanceCriteria: string[];
  dependsOn: number[];
  covers: number[];
  touches: string[];
}

export interface PlanForm {
  title: string;
  questions: { text: string; suggested: string }[];
  requirements: string[];
  nonGoals: string[];
  notes: string;
  stories: PlannedStory[];
}

const MOST_QUESTIONS = 5;
const MOST_STORIES = 50;

const ANY_TEXT = { type: "string" };
const POSITIONS = listOfItems({ type: "integer", minimum: 1 });
const SCHEMA = {
  type: "object",
  required: ["title", "requirements", "stories"],
  properties: {
    title: TEXT,
    questions: listOfItems({
      type: "object",
      required: ["text", "suggested"],
      properties: { text: ANY_TEXT, suggested: ANY_TEXT },
    }),
    requirements: { ...listOfItems(TEXT), minItems: 1 },
    nonGoals: listOfItems(ANY_TEXT),
    notes: ANY_TEXT,
    stories: {
      minItems: 1,
      ...listOfItems({
        type: "object",
        required: ["title", "acceptanceCriteria", "covers"],
        properties: {
          title: TEXT,
          description: ANY_TEXT,
          acceptanceCriteria: listOfItems(TEXT),
          dependsOn: POSITIONS,
          covers: POSITIONS,
          touches: listOfItems(ANY_TEXT),
        },
      }),
    },
  },
};

export function blankPlan(requirements: string[]): PlanForm {
  return {
    title: "",
    questions: [{ text: "", suggested: "" }],
    requirements: requirements.length ? requirements : [""],
    nonGoals: [""],
    notes: "",
    stories: [{ title: "", description: "", acceptanceCriteria: [""], dependsOn: [], covers: [1], touches: [""] }],
  };
}

export function asLine(text: string): string {
  return safeText(text.replace(/\s+/g, " ").trim());
}

function asLines(texts: string[] = []): string[] {
  return texts.map(asLine).filter(Boolean);
}

/** Only these fields are taken, so a planner can set no status, check or other command. */
function knownFields({ title, questions = [], requirements, nonGoals, notes = "", stories }: PlanForm): PlanForm {
  return {
    title: asLine(title),
    questions: questions
      .map(({ text, suggested }) => ({ text: asLine(text), suggested: asLine(suggested) }))
      .filter(({ text }) => text),
    requirements: asLines(requirements),
    nonGoals: asLines(nonGoals),
    notes: notes.trim(),
    stories: stories.map(({ title, description = "", acceptanceCriteria, dependsOn, covers, touches }) => ({
      title: asLine(title),
      description: description.trim(),
      acceptanceCriteria: asLines(acceptanceCriteria),
      dependsOn: [...new Set(dependsOn)],
      covers: [...new Set(covers)],
      touches: asLines(touches),
    })),
  };
}

function problemsOfStory(story: PlannedStory, index: number, { stories, requirements }: PlanForm): string[] {
  const name = `story ${index + 1}`;
  return [
    ...(lacksCriterion(story) ? [`${name} has no criterion that says more than its title`] : []),
    ...story.dependsOn
      .filter((place) => place > stories.length)
      .map((place) => `${name} depends on story ${place}, which does not exist`),
    ...story.covers
      .filter((place) => place > requirements.length)
      .map((place) => `${name} covers requirement ${place}, which does not exist`),
  ];
}

export function problemsOfPlan(plan: PlanForm, given: string[] = []): string[] {
  const { questions, requirements, stories } = plan;
  const graph = stories.map(({ dependsOn }, index) => ({ id: String(index + 1), dependsOn: dependsOn.map(String) }));
  const cycle = findCycle(graph);
  const covered = new Set(stories.flatMap(({ covers }) => covers));
  const dropped = given.filter((text) => !requirements.some((other) => isSameText(asLine(text), other)));
  return [
    ...(questions.length > MOST_QUESTIONS
      ? [`it has ${questions.length} questions, and may have ${MOST_QUESTIONS}`]
      : []),
    ...questions.flatMap(({ suggested }, index) => (suggested ? [] : `question ${index + 1} has no suggested answer`)),
    ...dropped.map((text) => `the given requirement "${text}" was dropped or reworded`),
    ...requirements.flatMap((_, index) => (covered.has(index + 1) ? [] : `no story covers requirement ${index + 1}`)),
    ...stories.flatMap((story, index) => problemsOfStory(story, index, plan)),
    ...(cycle ? [`the stories ${cycle.join(" -> ")} depend on each other in a cycle`] : []),
  ];
}

/** `given` are the requirements that the form came with. */
export function readPlanForm(text: string, given: string[]): PlanForm | Problem {
  const parsed = parseForm<PlanForm>(text, SCHEMA);
  if ("problem" in parsed) return parsed;
  const plan = knownFields(parsed.form);
  const most = Math.max(MOST_STORIES, given.length);
  if (plan.stories.length > most)
    return {
      problem: `it has ${plan.stories.length} stories, and may have ${most}. Group them, or name a part as a non-goal`,
    };
  return problemOf(problemsOfPlan(plan, given)) ?? plan;
}

/** The plan's stories at the tail of a backlog. */
export function storiesOfPlan({ stories }: Pick<PlanForm, "stories">, existing: readonly Story[]): Story[] {
  const numbered = storiesAfter(
    existing,
    stories.map(({ title, description, acceptanceCriteria }) => ({ title, description, acceptanceCriteria })),
  );
  return numbered.map((story, index) => {
    const { dependsOn = [], covers = [], touches = [] } = stories[index] ?? {};
    const links = {
      dependsOn: unlessEmpty(dependsOn.flatMap((place) => numbered[place - 1]?.id ?? [])),
      covers: unlessEmpty(covers),
      touches: unlessEmpty(touches),
    };
    return { ...story, ...Object.fromEntries(Object.entries(links).filter(([, value]) => value)) };
  });
}

/** The other way round. A dependency on a story outside the list is left out. */
export function plannedStories(stories: Story[]): PlannedStory[] {
  const ids = stories.map(({ id }) => id);
  return stories.map(({ title, description, acceptanceCriteria, dependsOn = [], covers = [], touches = [] }) => ({
    title,
    description,
    acceptanceCriteria,
    dependsOn: dependsOn.map((id) => ids.indexOf(id) + 1).filter(Boolean),
    covers,
    touches,
  }));
}
