import { runningIterations } from "../../../../helpers/history/loop.ts";
import type { Span } from "../../../../helpers/history/phases.ts";
import { activityOf } from "../../../../helpers/history/phases.ts";
import type { Phase } from "../../../../helpers/history/types.ts";
import { countOf } from "../../../../helpers/text/wording.ts";
import { clock, dayAndClock, duration } from "../../format.ts";
import { whatLimitedIt } from "../limits.ts";
import type { Report, RunReport, StoryReport } from "../model.ts";
import { waitSeconds } from "../words.ts";
import { html, type Markup, percent } from "./markup.ts";
import { type Kind, kindOf, legend, storyLink, tipOf } from "./parts.ts";

/** Times are in milliseconds. A wait has no story. */
interface Bar {
  story?: StoryReport;
  run: string;
  /** Left out under a driver, and for a wait. */
  lane?: number;
  kind: Kind;
  from: number;
  to: number;
  tip: string;
  /** Known only under `plop-ralph run`. */
  phases?: Span[];
}

const SECOND = 1000;
/** Runs further apart than this get an axis each, or a night's work would be a sliver beside the day between. */
const LONGEST_GAP = 3600 * SECOND;
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400];
const MOST_TICKS = 8;

export function timeline(report: Report): Markup | undefined {
  const bars = inSequence(barsOf(report));
  const charts = sittingsOf(report.runs)
    .map((runs) => bars.filter((bar) => runs.has(bar.run)))
    .filter((sitting) => sitting.length > 0)
    .map(chart);
  const latest = charts.pop();
  if (!latest) return undefined;
  const limit = whatLimitedIt(report);
  const earlier = html`<details class="earlier"><summary>${countOf(charts.length, "earlier timeline")}</summary>${charts.toReversed()}</details>`;
  return html`<section id="timeline"><div class="heading"><h2>Timeline</h2>${legend(bars.flatMap(kindsIn))}</div>
    ${limit && html`<p class="quiet">${limit}</p>`}<div class="card">${latest}${charts.length > 0 && earlier}</div></section>`;
}

/** The journal cuts its times to the second, so short bars would overlap, as the iterations of one lane never do. */
function inSequence(bars: Bar[]): Bar[] {
  const lastEnds = new Map<Bar["lane"], number>();
  return bars
    .toSorted((a, b) => a.to - b.to)
    .map((bar) => {
      const from = Math.max(bar.from, lastEnds.get(bar.lane) ?? -Infinity);
      const to = from + bar.to - bar.from;
      lastEnds.set(bar.lane, to);
      return { ...bar, from, to };
    })
    .sort((a, b) => a.from - b.from);
}

function sittingsOf(runs: RunReport[]): Set<string>[] {
  const sittings: Set<string>[] = [];
  let lastEnd = -Infinity;
  for (const { id, started, ended } of runs) {
    if (Date.parse(started) - lastEnd > LONGEST_GAP) sittings.push(new Set());
    sittings.at(-1)?.add(id);
    lastEnd = Date.parse(ended);
  }
  return sittings;
}

function barsOf({ stories, runs, loop }: Report): Bar[] {
  const ends = new Map(runs.map(({ id, ended }) => [id, Date.parse(ended)]));
  const judged = stories.flatMap((story) =>
    story.iterations.map((iteration): Bar => {
      // A crashed iteration is dated by the run that closed it, which may be days later.
      const to = Math.min(Date.parse(iteration.ended), ends.get(iteration.run) ?? Infinity);
      const from = to - (iteration.seconds ?? 0) * SECOND;
      return {
        story,
        run: iteration.run,
        lane: iteration.lane ?? undefined,
        kind: kindOf(iteration),
        from,
        to,
        tip: tipOf(iteration),
        phases: iteration.phases,
      };
    }),
  );
  const waits = runs.flatMap(({ id, waits, reason, ended }) =>
    waits.map((wait): Bar => {
      const [from, seconds] = [Date.parse(wait.began), waitSeconds(wait, reason, ended)];
      return { run: id, kind: "waiting", from, to: from + seconds * SECOND, tip: `Waited ${duration(seconds)}` };
    }),
  );
  const running = (loop.state === "running" ? runningIterations(loop) : []).flatMap(
    ({ story: id, since, attempt, lane }): Bar[] => {
      const story = stories.find((other) => other.id === id);
      const [run, tip] = [loop.owner?.run ?? "", `Attempt ${attempt}: running`];
      return story ? [{ story, run, lane, kind: "in_progress", from: Date.parse(since), to: Date.now(), tip }] : [];
    },
  );
  return [...judged, ...waits, ...running];
}

function kindOfPhase(phase: Phase): Kind {
  return phase === "queued" ? "queued" : activityOf(phase);
}

function kindsIn({ kind, phases = [] }: Bar): Kind[] {
  return [kind, ...phases.map(({ phase }) => kindOfPhase(phase))];
}

/** Under a bar's outcome, where its time went. */
function phaseStrip({ phases = [] }: Bar): Markup | undefined {
  const parts = phases.map(
    ({ phase, seconds }) =>
      html`<b class="fill ${kindOfPhase(phase)}" style="flex-grow:${Math.round(seconds * 1000)}" title="${phase}, ${duration(seconds)}"></b>`,
  );
  return parts.length ? html`<span class="phases">${parts}</span>` : undefined;
}

function chart(bars: Bar[]): Markup {
  const from = bars[0]?.from ?? 0;
  const to = bars.reduce((latest, bar) => Math.max(latest, bar.to), from + SECOND);
  const at = (time: number): string => percent(time - from, to - from);
  const lanes = new Map<StoryReport | undefined, Markup[]>();
  for (const bar of [...bars.filter(({ story }) => story), ...bars.filter(({ story }) => !story)]) {
    const place = `left:${at(bar.from)};width:${percent(bar.to - bar.from, to - from)}`;
    const mark = html`<i class="fill ${bar.kind}" style="${place}" role="img" title="${bar.tip}">${phaseStrip(bar)}</i>`;
    if (!lanes.get(bar.story)?.push(mark)) lanes.set(bar.story, [mark]);
  }
  const ticks = ticksBetween(from, to).map(
    ([time, label]) => html`<span style="left:${at(time)}"><time>${label}</time></span>`,
  );
  const rows = [...lanes].map(
    ([story, marks]) =>
      html`<div class="row">${story ? storyLink(story) : html`<span class="name quiet">Waiting to try again</span>`}<div class="lane">${marks}</div></div>`,
  );
  return html`<div class="gantt"><div class="ticks" aria-hidden="true">${ticks}</div>
    <div class="row axis">From ${dayAndClock(from)}</div>${rows}</div>`;
}

/** Round times on the local clock. */
function ticksBetween(from: number, to: number): [time: number, label: string][] {
  const least = (to - from) / SECOND / MOST_TICKS;
  const step = (TICK_SECONDS.find((seconds) => seconds >= least) ?? Math.ceil(least / 86_400) * 86_400) * SECOND;
  const offset = new Date(from).getTimezoneOffset() * 60 * SECOND;
  const ticks: [number, string][] = [];
  for (let time = Math.ceil((from - offset) / step) * step + offset; time <= to; time += step) {
    ticks.push([time, step >= 86_400 * SECOND ? dayAndClock(time).slice(5, 10) : clock(time, step < 60 * SECOND)]);
  }
  return ticks;
}
