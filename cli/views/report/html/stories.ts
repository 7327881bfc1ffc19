// Every story on one line, with its timeline and its figures. A line opens to the evidence and the attempts.

import { duration } from "../../../../helpers/core/text.ts";
import { byMilestone } from "../../../../helpers/history/stories.ts";
import { addSums, noTotals, sumOf } from "../../../../helpers/history/totals.ts";
import { figures, filledColumns, progress } from "../../format.ts";
import { whatLimitedIt } from "../limits.ts";
import type { Report, StoryReport } from "../model.ts";
import { shortCommit, TOTALS_HEADINGS, totalsCells, verdictOf, waitedIn } from "../words.ts";
import { acceptanceDetails, storyDetails } from "./details.ts";
import { type Content, html, type Markup } from "./markup.ts";
import { mark, section } from "./parts.ts";
import { Timeline } from "./timeline.ts";

interface Row {
  /** Its row of the timeline, and the target of links to it. A milestone has none. */
  id?: string;
  name: Content;
  /** One for each of the headings. */
  cells: string[];
  details?: Content;
}

const HEADINGS = [...TOTALS_HEADINGS, "Commit"];

export function storiesSection(report: Report): Markup {
  const timeline = new Timeline(report);
  const rows = [...storyRows(report), ...otherRows(report)];
  const filled = filledColumns(rows.map(({ cells }) => cells));
  const headings = filled(HEADINGS);

  const line = (name: Content, track: Content, cells: string[]): Markup => {
    const numbers = filled(cells).map(
      (cell, column) => html`<span class="number" data-name="${headings[column]}">${cell}</span>`,
    );
    return html`<span class="name">${name}</span>${!timeline.isEmpty && track}${numbers}`;
  };
  const entries = rows.map(({ id, name, cells, details }) => {
    if (!id) return html`<div class="line milestone">${line(name, html`<span class="track"></span>`, cells)}</div>`;
    const content = line(name, timeline.track(id), cells);
    if (!details) return html`<div class="line">${content}</div>`;
    // The id is on the inside, since a link to there makes the browser open the entry.
    return html`<details${report.stories.length === 1 && " open"}><summary class="line">${content}</summary><div class="details" id="${id}">${details}</div></details>`;
  });

  const limit = whatLimitedIt(report);
  const body = html`<div class="card list">
    ${headings.length > 0 && html`<div class="line axis">${line("", timeline.axis(), HEADINGS)}</div>`}${entries}</div>
    ${limit && html`<p class="quiet note">${limit}</p>`}`;
  return section("stories", "Stories", body, timeline.legend());
}

function storyRows(report: Report): Row[] {
  const rows: Row[] = [];
  for (const [name, members] of byMilestone(report.stories)) {
    const milestone = report.milestones.find((candidate) => candidate.name === name);
    if (milestone) {
      const title = html`<bdi>${name ?? "No milestone"}</bdi> <small>${progress(milestone.counts)}</small>`;
      rows.push({ name: title, cells: [...totalsCells(milestone.totals), ""] });
    }
    for (const story of members) {
      const cells = [...totalsCells(story.totals), shortCommit(story.commit)];
      rows.push({ id: story.id, name: storyName(story), cells, details: storyDetails(story, report) });
    }
  }
  return rows;
}

/** The mark says enough of a plain pass, and of a story that is yet to start. */
function storyName(story: StoryReport): Markup {
  const { id, title, status } = story;
  const verdict = verdictOf(story);
  const isPlain = verdict === "passed" || verdict === "to do";
  return html`${mark(status, verdict)}<span class="id">${id}</span> <bdi>${title}</bdi>${!isPlain && html` <small>${verdict}</small>`}`;
}

/** The time that belongs to no story. */
function otherRows({ acceptances, runs, totals }: Report): Row[] {
  const rows: Row[] = [];
  if (totals.acceptance) {
    const seconds = addSums(acceptances.map((acceptance) => sumOf(acceptance.seconds)));
    const cells = [
      "",
      ...figures({ ...noTotals(), iterations: acceptances.length, seconds, ...totals.acceptance }),
      "",
    ];
    rows.push({ id: "acceptance", name: "Acceptance", cells, details: acceptanceDetails(acceptances) });
  }
  const waited = runs.reduce((sum, run) => sum + waitedIn(run), 0);
  if (waited > 0) rows.push({ id: "waiting", name: "Waiting to try again", cells: ["", duration(waited), "", "", ""] });
  if (runs.length > 1 && totals.iterations > 0) rows.push({ id: "runs", name: "Runs", cells: ["", "", "", "", ""] });
  return rows;
}
