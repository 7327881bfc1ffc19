// From each requirement to its stories, their commits and what the acceptance saw.

import { basename } from "node:path";
import { imageAsUrl } from "../../../../helpers/history/evidence.ts";
import { describeAcceptance, type RequirementReport, verdictOn } from "../feature.ts";
import type { Report, StoryReport } from "../model.ts";
import { shortCommit } from "../words.ts";
import { html, type Markup } from "./markup.ts";
import { bullets, mark, section } from "./parts.ts";

export function requirementsSection({ feature, stories }: Report, root: string): Markup | undefined {
  if (!feature?.requirements.length) return undefined;
  const items = feature.requirements.map((requirement, index) => requirementItem(requirement, index + 1, stories));
  const images = (feature.acceptance?.images ?? []).map(
    (image) =>
      html`<figure><img alt="${basename(image)}" src="${imageAsUrl(root, image)}"><figcaption>${basename(image)}</figcaption></figure>`,
  );
  const nonGoals = feature.nonGoals.map((text) => html`<bdi>${text}</bdi>`);
  const body = html`<div class="card"><ol class="requirements">${items}</ol>${images}
    ${nonGoals.length > 0 && html`<div class="non-goals"><h3>Not built, on purpose</h3>${bullets(nonGoals)}</div>`}</div>`;
  return section("requirements", "Requirements", body, html`<p class="quiet">${describeAcceptance(feature)}</p>`);
}

function requirementItem(requirement: RequirementReport, number: number, stories: StoryReport[]): Markup {
  const { text, evidence } = requirement;
  const links = requirement.stories.map((id) => {
    // The report of one story has no entry for the others.
    const story = stories.find((candidate) => candidate.id === id);
    if (!story) return html`<span class="id">${id}</span>`;
    return html`<a class="id" href="#${id}" title="${story.title}">${id}${story.commit && html` <code>${shortCommit(story.commit)}</code>`}</a>`;
  });
  return html`<li id="requirement-${number}">${mark(markOf(requirement), verdictOn(requirement))}
    <div><bdi>${number}. ${text}</bdi>${evidence && html`<p class="quiet"><bdi>${evidence}</bdi></p>`}</div>
    <div class="links">${links}</div></li>`;
}

function markOf({ met, evidence }: RequirementReport): "passed" | "blocked" | "warn" | "todo" {
  if (evidence === null) return "todo";
  if (met === null) return "warn";
  return met ? "passed" : "blocked";
}
