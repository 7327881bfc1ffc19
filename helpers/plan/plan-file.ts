// A plan as Markdown that a person can edit, and that is read back whole. This is pure.

import { storiesAfter } from "../backlog/numbering.ts";
import type { Feature, Story } from "../backlog/types.ts";
import type { PlannedStory } from "./plan-form.ts";
import { asLine, storiesOfPlan } from "./plan-form.ts";

export interface Plan {
  title: string;
  feature: Feature;
  stories: PlannedStory[];
  /** The titles of an imported backlog's items that were done already. */
  finished: string[];
}

const MARK = "<!-- plop-ralph plan -->";

export function isPlanFile(text: string): boolean {
  return asLine(text.slice(0, 2000)).includes(MARK);
}

/** Free text is quoted, so that no line of it is taken for the plan's own. */
function quote(text = ""): string {
  return text ? text.replace(/^/gm, "> ").replace(/^> $/gm, ">") : "";
}

function list(items: string[] = [], markerOf = (_: number): string => "-"): string {
  return items.map((item, index) => `${markerOf(index)} ${asLine(item)}`).join("\n");
}

function section(heading: string, body: string): string {
  return body && `## ${heading}\n\n${body}`;
}

function formatStory(
  { title, description, acceptanceCriteria, dependsOn, covers, touches }: PlannedStory,
  index: number,
): string {
  const fields = { "Depends on": dependsOn, Covers: covers, Touches: touches.map((file) => `\`${file}\``) };
  return [
    `### ${index + 1}. ${title}`,
    quote(description === title ? "" : description),
    list(acceptanceCriteria, () => "- [ ]"),
    ...Object.entries(fields).map(([name, values]) => (values.length ? `${name}: ${values.join(", ")}` : "")),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function formatPlanFile({ title, feature, stories, finished }: Plan): string {
  const parts = [
    MARK,
    `# ${title}`,
    section("Request", quote(feature.request)),
    section(
      "Requirements",
      list(feature.requirements, (index) => `${index + 1}.`),
    ),
    section("Non-goals", list(feature.nonGoals)),
    section("Decisions", list(feature.decisions)),
    section("Assumptions", list(feature.assumptions)),
    section("Notes", quote(feature.notes)),
    section("Finished", list(finished)),
    section("Stories", stories.map(formatStory).join("\n\n")),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

/** The plan's finished items and then its stories, at the tail of a backlog. */
export function backlogOfPlan(plan: Plan, existing: readonly Story[]): Story[] {
  const finished = storiesAfter(
    existing,
    plan.finished.map((title) => ({ title, status: "passed", source: "the plan" })),
  );
  return [...finished, ...storiesOfPlan(plan, [...existing, ...finished])];
}
