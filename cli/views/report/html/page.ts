import { readFileSync } from "node:fs";
import { countOf } from "../../../../helpers/text/wording.ts";
import { dayAndClock, figures, gapsIn, STATE_ORDER, STATUS_WORDS, storyCount } from "../../format.ts";
import { headlineOf } from "../../headline.ts";
import { AGENT_HEADINGS, agentRows } from "../agents.ts";
import { describeFlake } from "../limits.ts";
import type { Report } from "../model.ts";
import { RUN_HEADINGS, runCells } from "../words.ts";
import { chart } from "./chart.ts";
import { featureSection, followUpSection } from "./feature.ts";
import { html, Markup } from "./markup.ts";
import { attention, storyList } from "./stories.ts";
import { timeline } from "./timeline.ts";

export const SIGNATURE = '<meta name="generator" content="plop-ralph report">';

/** The page has no script and asks for nothing. This has the browser hold it to that, whatever a story says. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

export function pageOf(report: Report, root: string): string {
  const style = readFileSync(new URL("page.css", import.meta.url), "utf8");
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return html`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    ${new Markup(SIGNATURE)}
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="icon" href="data:,">
    <title>${report.project}: ${passedWords(report)}</title>
    <style>${new Markup(style)}</style>
    </head>
    <body><main>
    ${[overview(report), attention(report), featureSection(report, root), followUpSection(report), timeline(report), chart(report), storyList(report), flakeList(report), agentTable(report), runTable(report)]}
    <footer>Written by plop-ralph on ${dayAndClock(Date.now())}. Times are in ${zone}. Tokens and cost are as the agent reported them.</footer>
    </main></body>
    </html>
  `.source;
}

function passedWords({ counts }: Report): string {
  const total = storyCount(counts);
  return `${counts.passed} of ${countOf(total, "story", "stories")} passed`;
}

function overview(report: Report): Markup {
  const { project, branch, counts, totals, warnings } = report;
  const { tone, state, detail, advice } = headlineOf(report);
  const present = STATE_ORDER.filter((status) => counts[status] > 0);
  const [time, tokens, cost] = figures(totals);
  const tiles = Object.entries({ Attempts: totals.attempts, Time: time, Tokens: tokens, Cost: cost });
  const gaps = gapsIn(totals);
  return html`<header>
    <div class="lead">
      <p class="project"><bdi>${project}</bdi> <code>${branch}</code></p>
      <h1>${passedWords(report)}</h1>
    </div>
    ${totals.iterations > 0 && html`<dl class="tiles">${tiles.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`}
    <div class="progress">${present.map((status) => html`<i class="fill ${status}" style="flex-grow:${counts[status]}"></i>`)}</div>
    <div class="under">
      <ul class="legend">${present.map((status) => html`<li><i class="fill ${status}"></i>${counts[status]} ${STATUS_WORDS[status]}</li>`)}</ul>
      ${gaps && html`<p class="quiet">${gaps}</p>`}
    </div>
    <p class="state"><strong class="${tone}">${state}.</strong> ${detail} ${advice.map(({ text, command }) => html`${text}: <code class="command">${command}</code> `)}</p>
    ${warnings.map((warning) => html`<p class="state"><strong class="warn">Note.</strong> ${warning}</p>`)}
  </header>`;
}

function flakeList({ flakes }: Report): Markup | undefined {
  const items = flakes.map(
    (flake) =>
      html`<li><code>${flake.command}</code> ${describeFlake(flake)}. Logs: <code>${flake.redLog}</code>, <code>${flake.greenLog}</code></li>`,
  );
  if (!items.length) return undefined;
  return html`<section id="flakes"><div class="heading"><h2>Flaky checks</h2></div><div class="card"><ul>${items}</ul></div></section>`;
}

function agentTable({ agents }: Report): Markup | undefined {
  const rows = agentRows(agents).map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`);
  if (rows.length === 0) return undefined;
  return html`<section id="agents"><div class="heading"><h2>Agents</h2></div><div class="card list"><table>
    <thead><tr>${AGENT_HEADINGS.map((heading) => html`<th>${heading}</th>`)}</tr></thead><tbody>${rows}</tbody></table></div></section>`;
}

function runTable({ runs }: Report): Markup | undefined {
  if (runs.length === 0) return undefined;
  const rows = runs.map(
    (run) =>
      html`<tr title="${run.message}"><td>${dayAndClock(run.started)}</td>${runCells(run).map((cell) => html`<td>${cell}</td>`)}</tr>`,
  );
  return html`<section id="runs"><div class="heading"><h2>Runs</h2></div><div class="card list"><table>
    <thead><tr>${["Started", ...RUN_HEADINGS].map((heading) => html`<th>${heading}</th>`)}</tr></thead><tbody>${rows}</tbody></table></div></section>`;
}
