import { readFileSync } from "node:fs";
import { countOf } from "../../../../helpers/text/wording.ts";
import {
  dayAndClock,
  filledColumns,
  gapsIn,
  hasFigures,
  namedFigures,
  STATE_ORDER,
  STATUS_WORDS,
  storyCount,
} from "../../format.ts";
import { headlineOf } from "../../headline.ts";
import { AGENT_HEADINGS, agentRows } from "../agents.ts";
import { describeFlake } from "../limits.ts";
import type { Report } from "../model.ts";
import { RUN_HEADINGS, runCells } from "../words.ts";
import { html, Markup } from "./markup.ts";
import { needsYouSection } from "./needs-you.ts";
import { bullets, commands, section } from "./parts.ts";
import { requirementsSection } from "./requirements.ts";
import { storiesSection } from "./stories.ts";

export const SIGNATURE = '<meta name="generator" content="plop-ralph report">';

/** The page has no script and asks for nothing. This has the browser hold it to that, whatever a story says. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

export function pageOf(report: Report, root: string): string {
  const style = readFileSync(new URL("page.css", import.meta.url), "utf8");
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const sections = [
    needsYouSection(report),
    requirementsSection(report, root),
    storiesSection(report),
    flakesSection(report),
    agentsSection(report),
    runsSection(report),
  ];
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
    ${header(report)}${sections}
    <footer>Written by plop-ralph on ${dayAndClock(Date.now())}. Times are in ${zone}.</footer>
    </main></body>
    </html>
  `.source;
}

function passedWords({ counts }: Report): string {
  return `${counts.passed} of ${countOf(storyCount(counts), "story", "stories")} passed`;
}

function header(report: Report): Markup {
  const { project, branch, feature, totals, warnings } = report;
  const { tone, state, detail, advice } = headlineOf(report);
  const tiles = namedFigures(totals).map(
    ({ value, name, note }) => html`<li><span>${value}</span> ${name}${note && html` <small>${note}</small>`}</li>`,
  );
  const gaps = gapsIn(totals);
  return html`<header>
    <div>
      <p class="project"><bdi>${project}</bdi> <code>${branch}</code></p>
      <h1>${passedWords(report)}</h1>
    </div>
    ${hasFigures(totals) && html`<ul class="tiles">${tiles}</ul>`}
    ${progressBar(report)}
    ${feature?.request && html`<figure class="request"><figcaption>What was asked</figcaption><blockquote dir="auto">${feature.request}</blockquote></figure>`}
    <div class="state">
      <p><strong class="${tone}">${state}.</strong> ${detail}${gaps && html` <span class="quiet">${gaps}</span>`}</p>
      ${commands(advice)}
      ${warnings.map((warning) => html`<p><strong class="warn">Note.</strong> ${warning}</p>`)}
    </div>
  </header>`;
}

function progressBar({ counts }: Report): Markup {
  const present = STATE_ORDER.filter((status) => counts[status] > 0);
  const parts = present.map((status) => html`<i class="fill ${status}" style="flex-grow:${counts[status]}"></i>`);
  // The heading has the number that passed.
  const keys = present
    .filter((status) => status !== "passed")
    .map((status) => html`<li><i class="fill ${status}"></i>${counts[status]} ${STATUS_WORDS[status]}</li>`);
  return html`<div class="progress">${parts}</div>${keys.length > 0 && html`<ul class="legend">${keys}</ul>`}`;
}

function flakesSection({ flakes }: Report): Markup | false {
  const items = flakes.map(
    (flake) =>
      html`<code>${flake.command}</code> ${describeFlake(flake)}. Logs: <code>${flake.redLog}</code>, <code>${flake.greenLog}</code>`,
  );
  return items.length > 0 && section("flakes", "Flaky checks", html`<div class="card">${bullets(items)}</div>`);
}

function agentsSection({ agents }: Report): Markup | false {
  const rows = agentRows(agents);
  return rows.length > 0 && section("agents", "Agents", table(AGENT_HEADINGS, rows));
}

/** The figures of a single run are those in the header. */
function runsSection({ runs }: Report): Markup | false {
  const rows = runs.map((run) => [dayAndClock(run.started), ...runCells(run)]);
  return rows.length > 1 && section("runs", "Runs", table(["Started", ...RUN_HEADINGS], rows));
}

function table(headings: string[], rows: string[][]): Markup {
  const filled = filledColumns(rows);
  const head = filled(headings).map((heading) => html`<th>${heading}</th>`);
  const body = rows.map((cells) => html`<tr>${filled(cells).map((cell) => html`<td>${cell}</td>`)}</tr>`);
  return html`<div class="card table"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}
