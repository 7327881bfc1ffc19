import type { Status } from "../../../helpers/backlog/types.ts";
import { duration } from "../../../helpers/core/text.ts";
import { splitOf } from "../../../helpers/history/phases.ts";
import type { StorySummary } from "../../../helpers/history/stories.ts";
import type { Summary } from "../../../helpers/history/summary.ts";
import type { LaneRecord } from "../../../helpers/history/types.ts";
import { describeFinding } from "../../../helpers/proof/finding.ts";
import { fromHere } from "../../../helpers/runtimes/run-command.ts";
import { countOf, listOf } from "../../../helpers/text/wording.ts";
import { type Advice, adviceFor, adviceToSync } from "../advice.ts";
import {
  describeSplit,
  figures,
  filledColumns,
  gapsIn,
  hasFigures,
  progress,
  STATE_ORDER,
  STATUS_WORDS,
  secondsAgo,
  spending,
  storyCount,
} from "../format.ts";
import { headlineOf } from "../headline.ts";
import { type Line, type Style, span } from "./lines.ts";

const LOOKS: Record<Status, { mark: string; shade: string; style: Style }> = {
  passed: { mark: "✓", shade: "█", style: "good" },
  in_progress: { mark: "▸", shade: "▓", style: "busy" },
  blocked: { mark: "✗", shade: "▒", style: "bad" },
  todo: { mark: "·", shade: "░", style: "quiet" },
};
const BAR_WIDTH = 24;
const REASON_LINES = 3;
const MOST_FLAGS = 3;
/** Of a longer backlog, only the stories nearest to the current work are listed. */
const MOST_ROWS = 50;

/** With a driver's command that works from the folder the user is in. In JSON and reports it is for the repo root. */
export function relativeToCwd(root: string, summary: Summary): Summary {
  return { ...summary, runCommand: summary.runCommand && fromHere(summary.runCommand, root) };
}

export function statusLines(summary: Summary): Line[] {
  const needs = [...summary.stories.flatMap((story) => blockedLines(story, summary)), ...flaggedLines(summary.stories)];
  const gaps = gapsIn(summary.totals);
  return [
    ...overviewLines(summary),
    ...(gaps ? [[span(gaps, "quiet")]] : []),
    ...storyLines(summary),
    ...(needs.length > 0 ? [[], [span("Needs you", "strong")], ...needs] : []),
    ...followUpLines(summary),
  ];
}

function followUpLines({ followUps }: Summary): Line[] {
  const lines = followUps.map(({ number, story, text }): Line => [span(`${number}. `), span(`${text} (${story})`)]);
  const heading = [span("Follow-ups", "strong"), span(". To make one a story: plop-ralph follow-up N", "quiet")];
  return lines.length ? [[], heading, ...lines] : [];
}

/** The project, the loop, the bar, the totals and what is next. */
export function overviewLines(summary: Summary): Line[] {
  const { tone, state, detail, requirements = [], advice } = headlineOf(summary);
  const next = summary.stories.find(({ id }) => id === summary.next);
  return [
    [span(summary.project, "strong"), span(` on ${summary.branch}`, "quiet")],
    [span(`${state}. `, tone), span(detail)],
    ...requirements.map((text) => [span("  "), span(text)]),
    ...laneLines(summary),
    ...queueLines(summary),
    ...adviceLines([...adviceToSync(summary.base), ...advice]),
    ...(next ? [[span("Next: "), span(`${next.id} ${next.title}`)]] : []),
    ...summary.warnings.map((warning) => [span("Warning: ", "warn"), span(warning)]),
    [],
    [...bar(summary.counts), span(" "), span(progress(summary.counts))],
    ...(hasFigures(summary.totals) ? [[span(spending(summary.totals))]] : []),
  ];
}

function laneLines({ loop, stories }: Summary): Line[] {
  if (loop.state === "crashed") return [];
  return loop.lanes.map((record) => {
    const { lane, story, attempt, phase, waitReason } = record;
    return [
      span(`  Lane ${lane}: ${story} ${phase}`, "busy"),
      span(`, attempt ${attempt}, for ${timeInLane(record)}: `, "quiet"),
      span(stories.find(({ id }) => id === story)?.title ?? ""),
      ...(waitReason ? [span(` (${waitReason})`, "warn")] : []),
    ];
  });
}

function timeInLane({ phase, since, phases = [] }: LaneRecord): string {
  const seconds = secondsAgo(since);
  if (phase === "building" || phases.length === 0) return duration(seconds);
  const inEarlierPhases = phases.reduce((sum, ended) => sum + ended.seconds, 0);
  const split = splitOf([...phases, { phase, seconds: Math.max(seconds - inEarlierPhases, 0) }]);
  return `${duration(seconds)} (${describeSplit(split)})`;
}

function queueLines({ loop }: Summary): Line[] {
  const queued = loop.lanes.filter(({ queuePlace }) => queuePlace && loop.state !== "crashed");
  const ids = queued
    .toSorted((one, other) => Number(one.queuePlace) - Number(other.queuePlace))
    .map(({ story }) => story);
  return ids.length ? [[span("  Merge queue: ", "busy"), span(ids.join(", "))]] : [];
}

/** Each state has its own shade as well as its own colour, and one story is enough to show it. */
function bar(counts: Record<Status, number>): Line {
  const total = storyCount(counts);
  const widths = STATE_ORDER.map(
    (status) => counts[status] && Math.max(1, Math.round((counts[status] / total) * BAR_WIDTH)),
  );
  // The widest part makes up for the rounding.
  const widest = widths.indexOf(Math.max(...widths));
  const excess = widths.reduce((sum, width) => sum + width) - BAR_WIDTH;
  return STATE_ORDER.map((status, index) => {
    const width = (widths[index] ?? 0) - (index === widest ? excess : 0);
    return span(LOOKS[status].shade.repeat(width), LOOKS[status].style);
  });
}

function storyLines({ stories, milestones }: Summary): Line[] {
  const listed = mostRelevant(stories, MOST_ROWS);
  const rows = storyRows(listed);
  const lines: Line[] = milestones.length > 0 ? [] : [[], ...rows];
  let isSpaced = true;
  for (const { name, counts } of milestones) {
    const members = rows.filter((_, index) => listed[index]?.milestone === name);
    // Milestones with no row of their own stay together.
    if (isSpaced || members.length > 0) lines.push([]);
    lines.push([span(name ?? "No milestone", "strong"), span(`  ${progress(counts)}`, "quiet")], ...members);
    isSpaced = members.length > 0;
  }
  const hidden = stories.length - listed.length;
  if (hidden > 0)
    lines.push([], [span(`plop-ralph report lists the other ${countOf(hidden, "story", "stories")}.`, "quiet")]);
  return lines;
}

/** At most `most` stories, by state. The last to pass and the first to do fill what the others leave. */
export function mostRelevant(stories: StorySummary[], most: number): StorySummary[] {
  const [passed = [], inProgress = [], blocked = [], todo = []] = STATE_ORDER.map((state) =>
    stories.filter(({ status }) => status === state),
  );
  const urgent = [...inProgress, ...blocked].slice(0, most);
  const room = most - urgent.length;
  const passedRoom = Math.min(passed.length, Math.max(room - todo.length, Math.floor(room / 3)));
  return [...passed.slice(passed.length - passedRoom), ...urgent, ...todo.slice(0, room - passedRoom)];
}

/** One line a story. The title comes last, so that no column depends on how wide its characters are. */
export function storyRows(stories: StorySummary[]): Line[] {
  const widest = (cells: string[]): number => Math.max(...cells.map((cell) => cell.length));
  const idWidth = widest(stories.map(({ id }) => id));
  const stateWidth = widest(stories.map(({ status }) => STATUS_WORDS[status]));
  const table = stories.map(({ totals }) => figures(totals));
  const filled = filledColumns(table);
  const widths = [0, 1, 2].map((column) => widest(table.map((cells) => cells[column] ?? "")));
  return stories.map(({ id, title, status, waitsOn, waitReason, totals }) => {
    const { mark, style } = LOOKS[status];
    const cells = figures(totals).map((cell, column) => `${cell.padStart(widths[column] ?? 0)}  `);
    return [
      span(`${mark} ${id.padEnd(idWidth)} ${STATUS_WORDS[status].padEnd(stateWidth)}  `, style),
      span(filled(cells).join(""), "quiet"),
      span(waitsOn.length > 0 ? `${title} (waits on ${listOf(waitsOn, "and", 4)})` : title),
      ...(waitReason ? [span(` (waits: ${waitReason})`, "quiet")] : []),
    ];
  });
}

function flaggedLines(stories: StorySummary[]): Line[] {
  const flagged = stories.filter(({ flags }) => flags?.length);
  const [first] = flagged;
  if (!first) return [];
  const lines: Line[] = [];
  for (const { id, title, flags } of flagged.slice(-MOST_ROWS)) {
    lines.push([span(`! ${id} `, "warn"), span(`${title} (passed, and flagged)`)]);
    for (const flag of flags?.slice(0, MOST_FLAGS) ?? [])
      lines.push([span("  "), span(`${flag.kind}: ${describeFinding(flag)}`)]);
  }
  // With several stories, the commands are given once for all.
  const id = flagged.length === 1 ? first.id : "ID";
  const advice = [{ text: "Read more", command: `plop-ralph report ${id}` }, ...adviceFor({ ...first, id })];
  return [...lines, ...adviceLines(advice, "  ")];
}

function blockedLines(story: StorySummary, { loop, usesRun }: Summary): Line[] {
  const { id, title, blocked } = story;
  if (!blocked) return [];
  // Notes are appended to, so the reason is at their end.
  const texts = (blocked.reason ?? "No reason was given.").split("\n").filter(Boolean).slice(-REASON_LINES);
  if (blocked.holdsUp.length > 0) texts.push(`It holds up ${listOf(blocked.holdsUp)}.`);
  if (loop.owner && !usesRun) texts.push("It cannot be retried until the driver has ended.");
  return [
    [span(`${LOOKS.blocked.mark} ${id} `, "bad"), span(title)],
    ...texts.map((text) => [span("  "), span(text)]),
    ...adviceLines(adviceFor(story), "  "),
  ];
}

function adviceLines(advice: Advice[], indent = ""): Line[] {
  return advice.map(({ text, command }) => [span(`${indent}${text}: `), span(command, "strong")]);
}
