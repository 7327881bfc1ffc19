import type { Prd } from "../backlog/types.ts";
import { readJournal, visitEvents } from "./journal.ts";
import { addUp, noTotals, type RunFigures, type Totals, totalsOf } from "./totals.ts";
import type { IterationEvent, JournalEvent, RunEndEvent, WaitEvent } from "./types.ts";

export interface PastRun extends RunFigures {
  id: string;
  /** Missing while it runs, and after a crash. */
  end?: RunEndEvent;
  /** A driver's runtime, or "run". */
  runtime?: string;
  waits: WaitEvent[];
}

/** The part of a journal that is about one backlog, summed up. */
export interface History {
  /** Oldest first. */
  runs: PastRun[];
  /** By id, for each story that has an iteration. */
  stories: Record<string, { totals: Totals; last: IterationEvent }>;
  last?: IterationEvent;
  /** Iterations on this branch that are not counted: of an earlier backlog, or of a story renamed or deleted by hand. */
  leftOut: IterationEvent[];
  unreadableLines: number;
}

/**
 * Every backlog starts at US-001 and one journal outlives them all, so a story is known by branch, id and title.
 * Only a story's last iteration is kept. `onIteration` sees each that is counted.
 */
export function readHistory(root: string, prd: Prd, onIteration?: (iteration: IterationEvent) => void): History {
  const titles = new Map(prd.userStories.map(({ id, title, formerTitles = [] }) => [id, [title, ...formerTitles]]));
  const history: History = { runs: [], stories: {}, leftOut: [], unreadableLines: 0 };
  let lastForeignRun = -1;

  history.unreadableLines = visitEvents(readJournal(root), (event) => {
    if (event.branch !== prd.branchName) return;
    const run = addToRun(history.runs, event);
    if (event.event !== "iteration") return;
    const isOfStory = titles.get(event.story)?.includes(event.title);
    if (isOfStory) addToStory(history, event);
    // What a removed story cost was still spent on this backlog.
    if (isOfStory || prd.removedIds?.includes(event.story)) {
      run.iterationTotals = addUp([run.iterationTotals, totalsOf(event)]);
      onIteration?.(event);
    } else {
      lastForeignRun = history.runs.lastIndexOf(run);
      history.leftOut.push(event);
    }
  });

  // A run that judged nothing names no story. It is ours unless an earlier backlog was still in use after it.
  const runs = history.runs.filter((run, index) => run.iterationTotals.iterations > 0 || index > lastForeignRun);
  return { ...history, runs };
}

function addToRun(runs: PastRun[], event: JournalEvent): PastRun {
  let run = event.event === "run-start" ? undefined : runs.findLast(({ id }) => id === event.run);
  if (!run) {
    run = {
      id: event.run,
      first: event.time,
      last: event.time,
      waits: [],
      acceptances: [],
      iterationTotals: noTotals(),
    };
    runs.push(run);
  }
  // An iteration with no length was written by a later run, to close this one after a crash.
  if ("seconds" in event) run.last = event.time;
  if (event.event === "run-start") run.runtime = event.runtime;
  if (event.event === "run-end") run.end = event;
  if (event.event === "wait") run.waits.push(event);
  if (event.event === "acceptance") run.acceptances.push(event);
  return run;
}

function addToStory(history: History, iteration: IterationEvent): void {
  const totals = addUp([history.stories[iteration.story]?.totals ?? noTotals(), totalsOf(iteration)]);
  history.last = iteration;
  history.stories[iteration.story] = { totals, last: iteration };
}
