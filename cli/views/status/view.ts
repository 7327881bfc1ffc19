import type { Status } from "../../../helpers/backlog/types.ts";
import { splitOf } from "../../../helpers/history/phases.ts";
import type { StorySummary } from "../../../helpers/history/stories.ts";
import type { Summary } from "../../../helpers/history/summary.ts";
import { describeFinding } from "../../../helpers/proof/finding.ts";
import { fromHere } from "../../../helpers/runtimes/run-command.ts";
import { countOf, listOf } from "../../../helpers/text/wording.ts";
import {
  describeSplit,
  duration,
  figures,
  gapsIn,
  progress,
  STATE_ORDER,
  STATUS_WORDS,
  spending,
  storyCount,
} from "../format.ts";
import { headlineOf } from "../headline.ts";
import { type Line, type Style, span } from "./lines.ts";

const LOOKS: Record<Status, { mark: string; style: Style }> = {
  passed: { mark: "✓", style: "good" },
  in_progress: { mark: "▸", style: "busy" },
  blocked: { mark: "✗", style: "bad" },
  todo: { mark: "·", style: "quiet" },
};
const BAR_WIDTH = 24;
const REASON_LINES = 3;
const MOST_FLAGS = 3;
/** Of a longer backlog, only the stories nearest to the current work are listed. */
const MOST_ROWS = 50;

/** With commands that work from the folder the user is in. In JSON and reports they are for the repo root. */
export function seenFromHere(root: string, summary: Summary): Summary {
  const adapted = (command: string | null): string | null => command && fromHere(command, root);
  const stories = summary.stories.map((story) =>
    story.blocked ? { ...story, blocked: { ...story.blocked, retry: adapted(story.blocked.retry) } } : story,
  );
  return { ...summary, runCommand: adapted(summary.runCommand), stories };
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
  const { tone, state, detail, advice } = headlineOf(summary);
  const next = summary.stories.find(({ id }) => id === summary.next);
  return [
    [span(summary.project, "strong"), span(` on ${summary.branch}`, "quiet")],
    [span(`${state}. `, tone), span(detail)],
    ...laneLines(summary),
    ...queueLines(summary),
    ...(advice ? [[span(`${advice.text}: `), span(advice.command, "strong")]] : []),
    ...(next ? [[span("Next: "), span(`${next.id} ${next.title}`)]] : []),
    ...summary.warnings.map((warning) => [span("Warning: ", "warn"), span(warning)]),
    [],
    [...bar(summary.counts), span(" "), span(progress(summary.counts))],
    ...(summary.totals.iterations > 0 ? [[span(spending(summary.totals))]] : []),
  ];
}

function laneLines({ loop, stories }: Summary): Line[] {
  return (loop.state === "crashed" ? [] : loop.lanes).map(
    ({ lane, story, attempt, phase, since, waitReason, phases = [] }) => {
      const seconds = Math.max(0, Math.floor((Date.now() - Date.parse(since)) / 1000));
      const current = phases.reduce((left, span) => left - span.seconds, seconds);
      const split = splitOf([...phases, { phase, seconds: Math.max(current, 0) }]);
      const elapsed = `${duration(seconds)}${phase === "building" || !phases.length ? "" : ` (${describeSplit(split)})`}`;
      const title = stories.find(({ id }) => id === story)?.title ?? "";
      return [
        span(`  Lane ${lane}: ${story} ${phase}`, "busy"),
        span(`, attempt ${attempt}, for ${elapsed}: `, "quiet"),
        span(title),
        ...(waitReason ? [span(` (${waitReason})`, "warn")] : []),
      ];
    },
  );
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
  const cells = STATE_ORDER.map(
    (status) => counts[status] && Math.max(1, Math.round((counts[status] / total) * BAR_WIDTH)),
  );
  const widest = cells.indexOf(Math.max(...cells));
  const excess = cells.reduce((sum, width) => sum + width) - BAR_WIDTH;
  return STATE_ORDER.map((status, index) =>
    span("█▓▒░".charAt(index).repeat((cells[index] ?? 0) - (index === widest ? excess : 0)), LOOKS[status].style),
  );
}

function storyLines({ stories, milestones }: Summary): Line[] {
  const listed = nearestTheWork(stories, MOST_ROWS);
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
export function nearestTheWork(stories: StorySummary[], most: number): StorySummary[] {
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
  const table = stories.map(({ id, status, totals }) => [id, STATUS_WORDS[status], ...figures(totals)]);
  const widths = [0, 1, 2, 3, 4].map((column) => Math.max(...table.map((cells) => cells[column]?.length ?? 0)));
  return stories.map(({ id, title, status, waitsOn, waitReason, totals }) => {
    const { mark, style } = LOOKS[status];
    const [idWidth = 0, stateWidth = 0, ...figureWidths] = widths;
    // A column in which nothing is known would only repeat the word.
    const cells = figures(totals)
      .map((cell, index) => cell.padStart(figureWidths[index] ?? 0))
      .filter((_, index) => table.some((row) => /\d/.test(row[index + 2] ?? "")));
    return [
      span(`${mark} ${id.padEnd(idWidth)} ${STATUS_WORDS[status].padEnd(stateWidth)}  `, style),
      span(cells.map((cell) => `${cell}  `).join(""), "quiet"),
      span(waitsOn.length > 0 ? `${title} (waits on ${listOf(waitsOn, "and", 4)})` : title),
      ...(waitReason ? [span(` (waits: ${waitReason})`, "quiet")] : []),
    ];
  });
}

function flaggedLines(stories: StorySummary[]): Line[] {
  const flagged = stories.filter(({ flags }) => flags?.length);
  const lines = flagged
    .slice(-MOST_ROWS)
    .flatMap(({ id, title, flags }): Line[] => [
      [span(`! ${id} `, "warn"), span(`${title} (passed, and flagged)`)],
      ...(flags ?? []).slice(0, MOST_FLAGS).map((flag) => [span("  "), span(`${flag.kind}: ${describeFinding(flag)}`)]),
    ]);
  return flagged.length
    ? [
        ...lines,
        [span("  Read more with: "), span(`plop-ralph report ${flagged.length === 1 ? flagged[0]?.id : ""}`, "strong")],
      ]
    : [];
}

function blockedLines({ id, title, blocked }: StorySummary, { loop, usesRun }: Summary): Line[] {
  if (!blocked) return [];
  // Notes are appended to, so the reason is at their end.
  const reason = (blocked.reason ?? "No reason was given.").split("\n").filter(Boolean).slice(-REASON_LINES);
  const holdsUp = blocked.holdsUp.length > 0 ? [`It holds up ${listOf(blocked.holdsUp)}.`] : [];
  const retry = loop.owner && !usesRun ? "  Retry, once the loop has ended: " : "  Retry: ";
  return [
    [span(`${LOOKS.blocked.mark} ${id} `, "bad"), span(title)],
    ...[...reason, ...holdsUp].map((text) => [span("  "), span(text)]),
    ...(blocked.retry ? [[span(retry), span(blocked.retry, "strong")]] : []),
  ];
}
