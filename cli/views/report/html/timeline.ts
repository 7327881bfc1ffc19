// The bars beside each story. The axis is time on the clock with the runs laid end to end, so idle days take no room.

import { duration } from "../../../../helpers/core/text.ts";
import { runningIterations } from "../../../../helpers/history/loop.ts";
import { activityOf, type Span } from "../../../../helpers/history/phases.ts";
import { isAttempt } from "../../../../helpers/history/totals.ts";
import type { Phase } from "../../../../helpers/history/types.ts";
import { dayAndClock, secondsAgo } from "../../format.ts";
import type { AcceptanceReport, IterationReport, Report } from "../model.ts";
import { acceptanceTitle, endingWords, iterationFigures, iterationTitle, waitSeconds } from "../words.ts";
import { html, type Markup, percent } from "./markup.ts";

const KINDS = {
  passed: "Passed",
  failed: "Failed",
  blocked: "Blocked",
  free: "Not counted",
  in_progress: "Running",
  agent: "Agent",
  checks: "Checks",
  queued: "Merge queue",
  waiting: "Waiting",
};
type Kind = keyof typeof KINDS;

/** `start` is in seconds from the start of its run. */
interface Bar {
  /** A story's id, or else "acceptance", "waiting" or "runs". */
  row: string;
  run: string;
  lane?: number;
  kind: Kind | "run";
  start: number;
  seconds: number;
  tip: string;
  phases?: Span[];
}

const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400];
const MOST_TICKS = 5;

export function kindOf(iteration: IterationReport): Kind {
  if (iteration.blocked) return "blocked";
  if (iteration.outcome === "passed") return "passed";
  return isAttempt(iteration) ? "failed" : "free";
}

export function kindOfAcceptance({ unmet }: AcceptanceReport): Kind {
  if (!unmet) return "free";
  return unmet.length > 0 ? "failed" : "passed";
}

export class Timeline {
  private rows = new Map<string, Bar[]>();
  /** Where each run starts on the axis. */
  private offsets = new Map<string, number>();
  private length = 0;

  constructor(report: Report) {
    const bars = barsOf(report);
    for (const { id, started, reason, totals } of report.runs) {
      const ofRun = withoutOverlaps(bars.filter(({ run }) => run === id));
      const seconds = ofRun.reduce(
        (most, bar) => Math.max(most, bar.start + bar.seconds),
        totals.clockSeconds?.known ?? 0,
      );
      const tip = `From ${dayAndClock(started)}: ${endingWords(reason)}`;
      for (const bar of ofRun) this.add(bar);
      this.add({ row: "runs", run: id, kind: "run", start: 0, seconds, tip });
      this.offsets.set(id, this.length);
      this.length += seconds;
    }
  }

  get isEmpty(): boolean {
    return [...this.rows.keys()].every((row) => row === "runs");
  }

  legend(): Markup {
    const bars = [...this.rows.values()].flat();
    const used = new Set<string>(
      bars.flatMap(({ kind, phases = [] }) => [kind, ...phases.map(({ phase }) => kindOfPhase(phase))]),
    );
    const keys = Object.entries(KINDS).filter(([kind]) => used.has(kind));
    return html`<ul class="legend">${keys.map(([kind, label]) => html`<li><i class="fill ${kind}"></i>${label}</li>`)}</ul>`;
  }

  axis(): Markup {
    const labels: Markup[] = [];
    for (let time = 0; time < this.length; time += this.tick) {
      const label = duration(time).replace(/ 0[sm]$/, "");
      labels.push(html`<span style="left:${percent(time, this.length)}">${label}</span>`);
    }
    return html`<span class="track" aria-hidden="true">${labels}</span>`;
  }

  track(row: string): Markup {
    const bars = (this.rows.get(row) ?? []).map(({ run, kind, start, seconds, tip, phases }) => {
      const left = percent((this.offsets.get(run) ?? 0) + start, this.length);
      const place = `left:${left};width:${percent(seconds, this.length)}`;
      return html`<i class="fill ${kind}" style="${place}" role="img" title="${tip}">${phaseStrip(phases)}</i>`;
    });
    return html`<span class="track" style="--tick:${percent(this.tick, this.length)}">${bars}</span>`;
  }

  private get tick(): number {
    const least = this.length / MOST_TICKS;
    return TICK_SECONDS.find((seconds) => seconds >= least) ?? Math.ceil(least / 86_400) * 86_400;
  }

  private add(bar: Bar): void {
    const bars = this.rows.get(bar.row) ?? [];
    bars.push(bar);
    this.rows.set(bar.row, bars);
  }
}

function barsOf({ stories, runs, acceptances, loop }: Report): Bar[] {
  const runsById = new Map(runs.map((run) => [run.id, run]));
  const secondsInto = (id: string, time: string): number => {
    const { started = time, ended = time } = runsById.get(id) ?? {};
    // An iteration that crashed is dated by the run that closed it, which may be days later.
    const latest = id === loop.owner?.run && loop.state === "running" ? Infinity : Date.parse(ended);
    return (Math.min(Date.parse(time), latest) - Date.parse(started)) / 1000;
  };
  const bars: Bar[] = [];

  for (const { id: row, iterations } of stories) {
    for (const iteration of iterations) {
      const { run, ended, lane, phases } = iteration;
      const seconds = iteration.seconds ?? 0;
      const tip = `${iterationTitle(iteration)} · ${iterationFigures(iteration)}`;
      const start = secondsInto(run, ended) - seconds;
      bars.push({ row, run, lane: lane ?? 0, kind: kindOf(iteration), start, seconds, tip, phases });
    }
  }
  for (const acceptance of acceptances) {
    const { run, ended, seconds } = acceptance;
    const tip = `${acceptanceTitle(acceptance)} · ${iterationFigures(acceptance)}`;
    const start = secondsInto(run, ended) - seconds;
    bars.push({ row: "acceptance", run, kind: kindOfAcceptance(acceptance), start, seconds, tip });
  }
  for (const run of runs) {
    for (const wait of run.waits) {
      const seconds = waitSeconds(wait, run.reason, run.ended);
      const start = secondsInto(run.id, wait.began);
      bars.push({ row: "waiting", run: run.id, kind: "waiting", start, seconds, tip: `Waited ${duration(seconds)}` });
    }
  }
  if (loop.state === "running" && loop.owner) {
    const { run } = loop.owner;
    for (const { story: row, since, attempt, lane = 0 } of runningIterations(loop)) {
      const [start, seconds] = [secondsInto(run, since), secondsAgo(since)];
      bars.push({ row, run, lane, kind: "in_progress", start, seconds, tip: `Attempt ${attempt}: running` });
    }
  }
  return bars;
}

/** The journal cuts its times to the second, so a bar can seem to start before the last of its row or lane has ended. */
function withoutOverlaps(bars: Bar[]): Bar[] {
  const ends = new Map<Bar["row"] | Bar["lane"], number>();
  const endOf = ({ start, seconds }: Bar): number => Math.round(start + seconds);
  return bars
    .toSorted((one, other) => endOf(one) - endOf(other))
    .map((bar) => {
      const start = Math.max(bar.start, ends.get(bar.row) ?? 0, ends.get(bar.lane) ?? 0);
      ends.set(bar.row, start + bar.seconds).set(bar.lane, start + bar.seconds);
      return { ...bar, start };
    });
}

function kindOfPhase(phase: Phase): Kind {
  return phase === "queued" ? "queued" : activityOf(phase);
}

/** Under a bar's outcome, where its time went. */
function phaseStrip(phases: Span[] = []): Markup | false {
  const parts = phases.map(
    ({ phase, seconds }) =>
      html`<b class="fill ${kindOfPhase(phase)}" style="flex-grow:${Math.round(seconds * 1000)}" title="${phase}, ${duration(seconds)}"></b>`,
  );
  return parts.length > 0 && html`<span class="phases">${parts}</span>`;
}
