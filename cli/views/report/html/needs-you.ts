// All that waits for a person: blocked and flagged stories, open requirements, and what the agents noticed.

import { listOf } from "../../../../helpers/text/wording.ts";
import { adviceFor } from "../../advice.ts";
import type { FeatureReport } from "../feature.ts";
import type { Report, StoryReport } from "../model.ts";
import { diffCommand } from "../words.ts";
import { type Content, html, type Markup } from "./markup.ts";
import { bullets, commands, section } from "./parts.ts";

export function needsYouSection({ stories, feature, followUps }: Report): Markup | undefined {
  const cards = [
    ...stories.filter(({ blocked }) => blocked).map(blockedCard),
    ...stories.filter(({ flags }) => flags?.length).map(flaggedCard),
    ...(feature ? featureCards(feature) : []),
    ...(followUps.length > 0 ? [followUpCard(followUps)] : []),
  ];
  return cards.length > 0 ? section("needs-you", "Needs you", html`<div class="needs">${cards}</div>`) : undefined;
}

function card(heading: Content, tone: "bad" | "warn" | "todo", tag: string, body: Content): Markup {
  return html`<article class="card need ${tone}"><h3><span>${heading}</span><span class="tag">${tag}</span></h3>${body}</article>`;
}

function storyLink({ id, title }: StoryReport): Markup {
  return html`<a href="#${id}"><span class="id">${id}</span> <bdi>${title}</bdi></a>`;
}

function blockedCard(story: StoryReport): Markup {
  const { blocked, suggestion } = story;
  const holdsUp = blocked?.holdsUp ?? [];
  const body = html`<p class="reason">${blocked?.reason ?? "No reason was given."}</p>
    ${suggestion && html`<p class="quiet">${suggestion}</p>`}
    ${holdsUp.length > 0 && html`<p class="quiet">It holds up ${listOf(holdsUp)}.</p>`}
    ${commands(adviceFor(story))}`;
  return card(storyLink(story), "bad", "Blocked", body);
}

function flaggedCard(story: StoryReport): Markup {
  const diff = diffCommand(story);
  const body = html`${story.flags?.map(({ file, detail }) => html`<p>${file && html`<code>${file}</code> `}${detail}.</p>`)}
    <p class="quiet">Its checks passed, but they may prove less than they did.</p>
    ${commands([...(diff ? [{ text: "See", command: diff }] : []), ...adviceFor(story)])}`;
  return card(storyLink(story), "warn", "Flagged", body);
}

function featureCards({ requirements, assumptions }: FeatureReport): Markup[] {
  const linksTo = (verdict: boolean | null): Markup[] =>
    requirements.flatMap(({ text, met, evidence }, index) =>
      evidence !== null && met === verdict ? html`<a href="#requirement-${index + 1}"><bdi>${text}</bdi></a>` : [],
    );
  const unmet = linksTo(false);
  const untried = linksTo(null);
  const assumed = assumptions.map((text) => html`<bdi>${text}</bdi>`);

  const cards: Markup[] = [];
  if (unmet.length > 0) cards.push(card("The acceptance found a gap", "bad", "Not met", bullets(unmet)));
  if (untried.length > 0) cards.push(card("The acceptance could not try this", "warn", "Check", bullets(untried)));
  if (assumed.length > 0)
    cards.push(card("The plan assumed this, and you have not confirmed it", "warn", "Check", bullets(assumed)));
  return cards;
}

function followUpCard(followUps: Report["followUps"]): Markup {
  const items = followUps.map(
    ({ number, story, text }) => html`<li value="${number}"><bdi>${text}</bdi> <span class="id">${story}</span></li>`,
  );
  const body = html`<ol>${items}</ol>${commands([{ text: "To make one a story", command: "plop-ralph follow-up N" }])}`;
  return card("Noticed along the way, and not built", "todo", "Follow-ups", body);
}
