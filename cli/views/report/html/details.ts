// What a line of the list of stories opens to.

import { dayAndClock } from "../../format.ts";
import type { AcceptanceReport, IterationReport, Report, StoryReport } from "../model.ts";
import * as words from "../words.ts";
import { type Content, html, type Markup } from "./markup.ts";
import { bullets, mark } from "./parts.ts";
import { kindOf, kindOfAcceptance } from "./timeline.ts";

export function storyDetails(story: StoryReport, { followUps }: Report): Markup {
  const { blocked, suggestion, iterations } = story;
  const proven = words.proofWords(story);
  const answers = words.answersOf(story, followUps).map(({ text, holds, evidence }) => {
    const sign = holds === null ? mark("todo", "not judged") : holds ? mark("passed", "yes") : mark("blocked", "no");
    return html`<li>${sign}<div><bdi>${text}</bdi>${evidence && html`<p class="quiet">${evidence}</p>`}</div></li>`;
  });
  // The suggestion for a blocked story is under "Needs you".
  return html`${suggestion && !blocked && html`<p>${suggestion}</p>`}
    ${proven && html`<p>${proven}</p>`}
    <ul class="criteria">${answers}</ul>
    ${iterations.length > 0 ? html`<ol>${iterations.map(iterationItem)}</ol>` : html`<p class="quiet">No attempt is on record.</p>`}`;
}

export function acceptanceDetails(acceptances: AcceptanceReport[]): Markup {
  const items = acceptances.map((acceptance) => {
    const { unmet, log } = acceptance;
    const gaps = (unmet ?? []).map((text) => html`<bdi>${text}</bdi>`);
    const body = [gaps.length > 0 && bullets(gaps), factList([["Log", [log]]])];
    return item(kindOfAcceptance(acceptance), words.acceptanceTitle(acceptance), acceptance, body);
  });
  return html`<p>Once every story has passed, an agent uses the product and tries each requirement.</p><ol>${items}</ol>`;
}

function iterationItem(iteration: IterationReport): Markup {
  const body = [factList(words.iterationFacts(iteration)), failureOutput(iteration)];
  return item(kindOf(iteration), words.iterationTitle(iteration), iteration, body);
}

function item(kind: string, title: string, work: IterationReport | AcceptanceReport, body: Content): Markup {
  const figures = [dayAndClock(work.ended), words.iterationFigures(work)].filter(Boolean).join(" · ");
  return html`<li class="${kind}"><h4>${title} <span class="quiet">${figures}</span></h4>${body}</li>`;
}

function factList(facts: words.Facts): Markup {
  const rows = facts.map(
    ([label, values]) => html`<dt>${label}</dt><dd>${values.map((value) => html`<code>${value}</code> `)}</dd>`,
  );
  return html`<dl>${rows}</dl>`;
}

function failureOutput(iteration: IterationReport): Markup | undefined {
  const evidence = words.evidenceOf(iteration);
  if (!evidence) return undefined;
  const { command, lead, output } = evidence;
  return html`<figure><figcaption>${command && html`<code>${command}</code> `}${lead}</figcaption>
    ${output && html`<pre>${output}</pre>`}</figure>`;
}
