import type { Prd } from "../prd/types.ts";
import { loadCheckpoint, saveCheckpoint } from "./checkpoint.ts";
import { readJournal, visitEvents } from "./read.ts";
import { addIteration, noTotals, type Totals } from "./totals.ts";
import type { IterationEvent, JournalEvent, RunEndEvent, WaitEvent } from "./types.ts";

export interface Run {
  id: string;
  /** The times of its first and last events. */
  first: string;
  last: string;
  /** Missing while it runs, and after a crash. */
  end?: RunEndEvent;
  waits: WaitEvent[];
  totals: Totals;
}

type Verdict = Pick<IterationEvent, "story" | "attempt" | "outcome" | "log" | "blocked">;

/** The part of a journal that is about one backlog, summed up. */
export interface History {
  /** Oldest first. */
  runs: Run[];
  /** By id, for each story that has an iteration. */
  efforts: Record<string, { totals: Totals; last: Verdict }>;
  last?: Verdict;
  /** Iterations on this branch that are not counted: of an earlier backlog, or of a story since renamed or removed. */
  leftOut: number;
  unreadableLines: number;
}

interface Sums extends History {
  /** The index of the last run that had an iteration left out. */
  lastForeignRun: number;
}

/** Raise it when `Sums` changes, so that saved ones are dropped. */
const SUMS_FORMAT = 1;
/** About 500 iterations. Fewer are parsed too quickly to be worth a file. */
const CHECKPOINT_BYTES = 256 * 1024;

/**
 * Every backlog starts at US-001 and one journal outlives them all, so a story is known by branch, id and title.
 * Iterations are not kept. `onIteration` sees each that is counted.
 */
export function readHistory(root: string, prd: Prd, onIteration?: (iteration: IterationEvent) => void): History {
  const titles = new Map(prd.userStories.map(({ id, title }) => [id, title]));
  const key = JSON.stringify([SUMS_FORMAT, prd.branchName, ...titles]);
  const journal = readJournal(root);
  const saved = onIteration ? undefined : loadCheckpoint<Sums>(root, key, journal);
  const sums = saved?.sums ?? { runs: [], efforts: {}, leftOut: 0, unreadableLines: 0, lastForeignRun: -1 };
  const unread = journal.subarray(saved?.length);

  sums.unreadableLines += visitEvents(unread, (event) => {
    if (event.branch !== prd.branchName) return;
    const run = addToRun(sums.runs, event);
    if (event.event !== "iteration") return;
    if (titles.get(event.story) === event.title) {
      addToStory(sums, event);
      addIteration(run.totals, event);
      onIteration?.(event);
    } else {
      sums.lastForeignRun = sums.runs.lastIndexOf(run);
      sums.leftOut++;
    }
  });
  // A last line with no end may be half written.
  const isWhole = journal.toString("utf8", journal.length - 1) === "\n";
  if (isWhole && unread.length > CHECKPOINT_BYTES) saveCheckpoint(root, key, journal, sums);

  // A run that judged nothing names no story. It is ours unless an earlier backlog was still in use after it.
  const runs = sums.runs.filter((run, index) => run.totals.iterations > 0 || index > sums.lastForeignRun);
  return { ...sums, runs };
}

function addToRun(runs: Run[], event: JournalEvent): Run {
  let run = event.event === "run-start" ? undefined : runs.findLast(({ id }) => id === event.run);
  if (!run) {
    run = { id: event.run, first: event.time, last: event.time, waits: [], totals: noTotals() };
    runs.push(run);
  }
  // An iteration with no length was written by a later run, to close this one after a crash.
  if ("seconds" in event) run.last = event.time;
  if (event.event === "run-end") run.end = event;
  if (event.event === "wait") run.waits.push(event);
  return run;
}

function addToStory(sums: Sums, iteration: IterationEvent): void {
  const { story, attempt, outcome, log, blocked } = iteration;
  const totals = sums.efforts[story]?.totals ?? noTotals();
  addIteration(totals, iteration);
  sums.last = { story, attempt, outcome, log, blocked };
  sums.efforts[story] = { totals, last: sums.last };
}
