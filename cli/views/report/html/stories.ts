import { byMilestone } from "../../../../helpers/history/stories.ts";
import { listOf } from "../../../../helpers/text/wording.ts";
import { dayAndClock, progress } from "../../format.ts";
import type { IterationReport, Report, StoryReport } from "../model.ts";
import * as words from "../words.ts";
import { html, type Markup } from "./markup.ts";
import { evidence, kindOf, storyLink, storyName } from "./parts.ts";

export function attention({ stories }: Report): Markup | undefined {
  const needy = stories.filter(words.needsYou).sort((a, b) => Number(!a.blocked) - Number(!b.blocked));
  if (needy.length === 0) return undefined;
  const cards = needy.map((story) => {
    const [tone, label] = story.blocked ? ["blocked", "Blocked"] : ["failed", "Review"];
    return html`<article class="card need ${tone}"><h3>${storyLink(story)}<span class="tag">${label}</span></h3>${advice(story)}</article>`;
  });
  return html`<section id="needs-you"><div class="heading"><h2>Needs you</h2></div><div class="needs">${cards}</div></section>`;
}

function advice(story: StoryReport): Markup {
  const { blocked, flags, suggestion } = story;
  const diff = words.diffCommand(story);
  return html`${blocked && html`<p class="reason">${blocked.reason ?? "No reason was given."}</p>`}
    ${suggestion && html`<p class="quiet">${suggestion}</p>`}
    ${blocked && blocked.holdsUp.length > 0 && html`<p class="quiet">It holds up ${listOf(blocked.holdsUp)}.</p>`}
    ${blocked?.retry && html`<p>Retry: <code class="command">${blocked.retry}</code></p>`}
    ${flags?.map(({ file, detail }) => html`<p>${file && html`<code>${file}</code> `}${detail}.</p>`)}
    ${diff && html`<p class="quiet">Its checks passed, but they may prove less than they did.</p><p>See: <code class="command">${diff}</code></p>`}`;
}

/** Every story, under its milestone. Each opens to its attempts. */
export function storyList({ stories, milestones }: Report): Markup {
  const groups = [...byMilestone(stories)].map(([name, members]) => {
    const milestone = milestones.find((candidate) => candidate.name === name);
    const heading =
      milestone &&
      html`<div class="line milestone"><h3>${name ?? "No milestone"}</h3><span>${progress(milestone.counts)}</span>${cells(words.totalsCells(milestone.totals))}</div>`;
    return [heading, members.map((story) => storyEntry(story, stories.length === 1))];
  });
  return html`<section id="stories"><div class="heading"><h2>Stories</h2></div><div class="card list">
    <div class="line axis"><span>Story</span><span>Outcome</span>${cells([...words.TOTALS_HEADINGS, "Commit"])}</div>${groups}</div></section>`;
}

function cells(values: string[]): Markup[] {
  return values.map((value) => html`<span class="number">${value}</span>`);
}

// The id is on the inside, since a link to there makes the browser open the entry.
function storyEntry(story: StoryReport, isOpen: boolean): Markup {
  const { id, totals, commit, iterations } = story;
  const attempts =
    iterations.length > 0
      ? html`<ol>${iterations.map(attempt)}</ol>`
      : html`<p class="quiet">No attempt is on record.</p>`;
  return html`<details${isOpen && " open"}><summary class="line"><span class="title">${storyName(story)}</span><span>${words.verdictOf(story)}</span>${cells(
    words.totalsCells(totals),
  )}<span class="number id">${words.shortCommit(commit)}</span></summary><div class="story" id="${id}">${advice(story)}${proof(story)}${attempts}</div></details>`;
}

function proof(story: StoryReport): Markup {
  const proven = words.proofWords(story);
  const answers = words.answersOf(story).map(({ text, holds, evidence }) => {
    const [status, mark] = holds === null ? ["todo", "·"] : holds ? ["passed", "✓"] : ["blocked", "✕"];
    return html`<li><span class="mark ${status}">${mark}</span><div><bdi>${text}</bdi>${evidence && html`<p class="quiet">${evidence}</p>`}</div></li>`;
  });
  return html`${proven && html`<p>${proven}</p>`}<ul class="criteria">${answers}</ul>`;
}

function attempt(iteration: IterationReport): Markup {
  const facts = words
    .iterationFacts(iteration)
    .map(([label, values]) => html`<dt>${label}</dt><dd>${values.map((value) => html`<code>${value}</code> `)}</dd>`);
  return html`<li class="${kindOf(iteration)}"><h4>${words.iterationTitle(iteration)}
    <span class="quiet">${dayAndClock(iteration.ended)} · ${words.iterationFigures(iteration)}</span></h4><dl>${facts}</dl>${evidence(iteration)}</li>`;
}
