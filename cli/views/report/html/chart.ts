import { figures } from "../../format.ts";
import type { Report, StoryReport } from "../model.ts";
import { html, type Markup, percent } from "./markup.ts";
import { kindOf, storyLink, tipOf } from "./parts.ts";

const MEASURES = [
  { key: "seconds", heading: "Time", figure: 0 },
  { key: "costUsd", heading: "Cost", figure: 2 },
  { key: "tokens", heading: "Tokens", figure: 1 },
] as const;
type Measure = (typeof MEASURES)[number];

/** Time and cost by story, with a piece for each iteration. Tokens stand in when the agent reports no cost. */
export function chart({ stories, totals }: Report): Markup | undefined {
  const worked = stories.filter(({ iterations }) => iterations.length > 0);
  if (worked.length === 0) return undefined;
  const [time, cost, tokens] = MEASURES;
  const second = totals.costUsd.known === null && totals.tokens.known !== null ? tokens : cost;
  const columns = [time, second].map((measure) => ({
    measure,
    most: worked.reduce((most, story) => Math.max(most, story.totals[measure.key].known ?? 0), 0),
  }));
  const rows = worked.map(
    (story) =>
      html`<div class="row">${storyLink(story)}${columns.map(({ measure, most }) => bar(story, measure, most))}</div>`,
  );
  return html`<section id="chart"><div class="heading"><h2>Time and ${second.heading.toLowerCase()} by story</h2></div>
    <div class="card bars"><div class="row axis"><span></span><span>Time</span><span>${second.heading}</span></div>${rows}</div></section>`;
}

function bar({ iterations, totals }: StoryReport, { key, figure }: Measure, most: number): Markup {
  const pieces = iterations.map((iteration) => {
    const amount = iteration[key];
    if (!amount) return undefined;
    return html`<i class="fill ${kindOf(iteration)}" style="width:${percent(amount, most)}" title="${tipOf(iteration)}"></i>`;
  });
  return html`<div class="bar">${pieces}<span${totals[key].known === null && html` class="quiet"`}>${figures(totals)[figure]}</span></div>`;
}
