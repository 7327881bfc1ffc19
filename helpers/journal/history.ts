import type { Prd } from "../prd/types.ts";
import type { IterationEvent, JournalEvent, RunEndEvent, WaitEvent } from "./types.ts";

export interface Run {
  id: string;
  /** The times of its first and last events. */
  first: string;
  last: string;
  /** Missing while it runs, and after a crash. */
  end?: RunEndEvent;
  iterations: IterationEvent[];
  waits: WaitEvent[];
}

/** The part of a journal that is about one backlog. Every list is oldest first. */
export interface History {
  runs: Run[];
  iterations: IterationEvent[];
  /** Has a list, perhaps empty, for each story of the backlog. */
  byStory: Map<string, IterationEvent[]>;
  /** Iterations on this branch that were left out: of an earlier backlog, or of a story since renamed or removed. */
  leftOut: number;
}

/** Every backlog starts at US-001 and one journal outlives them all, so a story is known by branch, id and title. */
export function historyOf(prd: Prd, events: JournalEvent[]): History {
  const titles = new Map(prd.userStories.map(({ id, title }) => [id, title]));
  const byStory = new Map(prd.userStories.map(({ id }): [string, IterationEvent[]] => [id, []]));
  const iterations: IterationEvent[] = [];
  const runs = new Map<string, Run>();
  let lastForeignRun: Run | undefined;
  let leftOut = 0;

  for (const event of events) {
    if (event.branch !== prd.branchName) continue;
    const run = runs.get(event.run) ?? {
      id: event.run,
      first: event.time,
      last: event.time,
      iterations: [],
      waits: [],
    };
    runs.set(run.id, run);
    // What has no length was written by a later run, to close this one's crashed iteration.
    if ("seconds" in event) run.last = event.time;
    if (event.event === "run-end") run.end = event;
    if (event.event === "wait") run.waits.push(event);
    if (event.event !== "iteration") continue;
    if (titles.get(event.story) === event.title) {
      run.iterations.push(event);
      iterations.push(event);
      byStory.get(event.story)?.push(event);
    } else {
      lastForeignRun = run;
      leftOut++;
    }
  }

  // A run that judged nothing names no story. It is ours unless an earlier backlog was still in use after it.
  const all = [...runs.values()];
  const foreignUpTo = lastForeignRun ? all.indexOf(lastForeignRun) : -1;
  const ours = all.filter((run, index) => run.iterations.length > 0 || index > foreignUpTo);
  return { runs: ours, iterations, byStory, leftOut };
}
