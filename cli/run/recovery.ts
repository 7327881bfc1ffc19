// Picking up after a crash, and after whatever the user has done to the backlog between attempts.
import type { Context } from "#core/context.ts";
import { changedBetween, isAncestor } from "#core/git.ts";
import { fileList, record, unlessEmpty } from "#core/journal.ts";
import { findStory } from "#core/prd.ts";
import { readJournal } from "../../helpers/journal/read.ts";
import type { Story } from "../../helpers/prd/types.ts";
import { isSettled } from "./backlog.ts";
import type { ResultBranch } from "./branch.ts";
import { harvest, stateAfter } from "./harvest.ts";
import type { Lanes } from "./lanes/index.ts";
import type { Run } from "./run.ts";
import { type StoryState, StoryStore } from "./stories.ts";
import { runItself } from "./tip-checks.ts";

/** Saves what the agents of a run that died had done in their lanes. It must come before any lane is used or removed. */
export async function saveAbandonedWork(context: Context, lanes: Lanes): Promise<void> {
  for (const branch of StoryStore.branchesOf(context)) {
    const store = new StoryStore(context, branch);
    for (const state of store.all()) {
      const { building, lane: number } = state.open ?? {};
      if (!building) continue;
      const found = await lanes.use(
        "build",
        runItself(context, "recovery"),
        (lane) => harvest(lane, state, building),
        number,
      );
      store.update(state.story, stateAfter(state, found));
      if (found.files.length) context.terminal.say(`${state.story.id} has work from a run that died. It is kept.`);
    }
  }
}

export function finishHalfLandings(results: ResultBranch, store: StoryStore): void {
  for (const { candidate, assessment } of store.all()) {
    if (candidate && assessment) results.resumeFastForward(candidate.tip, candidate.commit);
  }
}

/** Gives each iteration that a crash left open its line in the journal. One whose commit reached the branch has passed. */
export function closeOpenIterations(run: Run): void {
  for (const { story, open, work, candidate, assessment } of run.stories.all()) {
    const hasLanded = candidate && isAncestor(run, candidate.commit, run.backlog.tip);
    const outcome = hasLanded ? "passed" : "interrupted";
    if (open && !readJournal(run.root).includes(`"log":${JSON.stringify(open.log)}`)) {
      const review = (assessment?.review || open.reviewUsage) && {
        agent: "",
        seconds: 0,
        criteria: [],
        findings: [],
        ...assessment?.review,
        usage: open.reviewUsage,
      };
      const proof = hasLanded && {
        ...assessment,
        flags: unlessEmpty(assessment?.flags ?? []),
        base: candidate.tip,
        commit: candidate.commit,
        checks: candidate.checks,
      };
      record(run, "iteration", {
        run: open.run,
        story: story.id,
        title: story.title,
        attempt: open.attempt,
        outcome,
        base: work?.base ?? run.backlog.tip,
        files: work ? fileList(changedBetween(run, work.base, work.draft ?? work.commit)) : [],
        checks: [],
        log: open.log,
        lane: open.lane,
        agent: open.agent,
        usage: open.usage,
        ...proof,
        review,
      });
    }
    if (hasLanded) run.stories.forget(story);
    else if (open) run.stories.update(story, { open: undefined });
  }
}

/** Under the same id, a story with another title and other criteria belongs to a new backlog. */
function isAnotherStory(old: Story, now: Story): boolean {
  return (
    old.title !== now.title && !old.acceptanceCriteria.some((criterion) => now.acceptanceCriteria.includes(criterion))
  );
}

export function parkStory(run: Pick<Run, "stories" | "terminal">, { story }: StoryState): void {
  const ref = run.stories.park(story);
  run.stories.forget(story);
  if (ref) run.terminal.say(`${story.id} will not go on from its earlier work, which is parked at ${ref}`, "yellow");
}

/** The work of a story that was removed, skipped or finished some other way keeps a ref, and no state. */
export function parkAbandonedStories(run: Run): void {
  for (const state of run.stories.all()) {
    const now = findStory(run.backlog.prd, state.story.id);
    const isKnown = now && (!isAnotherStory(state.story, now) || now.formerTitles?.includes(state.story.title));
    const isOver = !now || !isKnown || (isSettled(now) && !(state.retried && now.status === "blocked"));
    if (!state.open && isOver) parkStory(run, state);
  }
}
