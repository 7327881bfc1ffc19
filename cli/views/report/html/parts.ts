// Small pieces that several sections of the page share.

import type { Status } from "../../../../helpers/backlog/types.ts";
import { isAttempt } from "../../../../helpers/history/totals.ts";
import type { IterationReport, StoryReport } from "../model.ts";
import { evidenceOf, iterationFigures, iterationTitle } from "../words.ts";
import { html, type Markup } from "./markup.ts";

const KINDS = {
  passed: "Passed",
  failed: "Failed attempt",
  blocked: "Blocked",
  free: "Not counted",
  in_progress: "Running",
  agent: "Agent",
  checks: "Checks",
  queued: "Merge queue",
  waiting: "Waiting",
};
export type Kind = keyof typeof KINDS;

const MARKS: Record<Status, string> = { passed: "✓", in_progress: "▸", blocked: "✕", todo: "·" };

export function kindOf(iteration: IterationReport): Kind {
  if (iteration.blocked) return "blocked";
  if (iteration.outcome === "passed") return "passed";
  return isAttempt(iteration) ? "failed" : "free";
}

export function tipOf(iteration: IterationReport): string {
  return `${iterationTitle(iteration)} · ${iterationFigures(iteration)}`;
}

export function legend(used: Kind[]): Markup {
  const keys = Object.entries(KINDS).filter(([kind]) => used.includes(kind as Kind));
  return html`<ul class="legend">${keys.map(([kind, label]) => html`<li><i class="fill ${kind}"></i>${label}</li>`)}</ul>`;
}

export function storyName({ id, title, status }: StoryReport): Markup {
  return html`<span class="mark ${status}" aria-hidden="true">${MARKS[status]}</span><span class="id">${id}</span> <bdi>${title}</bdi>`;
}

export function storyLink(story: StoryReport): Markup {
  return html`<a class="name" href="#${story.id}" title="${story.title}">${storyName(story)}</a>`;
}

export function evidence(iteration: IterationReport): Markup | undefined {
  const found = evidenceOf(iteration);
  if (!found) return undefined;
  const { command, lead, output } = found;
  return html`<figure><figcaption>${command && html`<code>${command}</code> `}${lead}</figcaption>${
    output && html`<pre>${output}</pre>`
  }</figure>`;
}
