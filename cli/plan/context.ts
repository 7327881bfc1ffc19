// What the planner is told besides the request, as Markdown.

import type { Prd } from "../../helpers/backlog/types.ts";
import { indented } from "../../helpers/core/text.ts";

const MOST_STORIES_LISTED = 100;

export function describeChecks(checks: string[]): string {
  return checks.length ? `## The project's checks\n\n${indented(checks, Infinity)}` : "";
}

export function describeBacklog({ userStories, feature }: Prd): string {
  if (userStories.length === 0) return "";
  const stories = userStories.slice(-MOST_STORIES_LISTED).map(({ id, title, status }) => `${id} (${status}) ${title}`);
  return joinParagraphs(
    "## The backlog so far",
    "Plan none of these again. Those that have passed are in the code.",
    indented(stories, Infinity),
    feature?.notes && `What they share:\n\n${feature.notes}`,
  );
}

export function joinParagraphs(...paragraphs: (string | false | undefined)[]): string {
  return paragraphs.filter(Boolean).join("\n\n");
}
