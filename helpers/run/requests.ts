// What `skip`, `remove` and `retry` ask for. A live run serves these itself. With none, the command does, under the lock.

import { isDeepStrictEqual } from "node:util";
import { NOTES, refsInNotes, withNotes } from "../backlog/notes.ts";
import { withoutStory } from "../backlog/removal.ts";
import type { Prd, Story } from "../backlog/types.ts";
import { findStory, withNote, withStory } from "../core/prd.ts";
import type { Move } from "../git/branch.ts";
import type { StoryEvent } from "./events.ts";
import type { Ledger } from "./ledger.ts";
import type { ParkedWork } from "./work.ts";
import { parkingOf } from "./work.ts";

export type StoryRequest = { id: string } & (
  | { kind: "skip"; note?: string }
  | { kind: "remove" }
  /** `earlier` is the parked work that the story's notes or the journal name. */
  | { kind: "retry"; note?: string; fresh?: boolean; earlier?: ParkedWork }
);

type RetryRequest = StoryRequest & { kind: "retry" };

export type Answer =
  /**
   * `parked` holds work that was left behind, and `resumed` the work that the story goes on from.
   * A merge or a revert has `landed` as this commit, or a story was `added` to finish it.
   */
  | { kind: "done"; parked?: string; resumed?: string; landed?: string; added?: { id: string; trouble: string } }
  | { kind: "refused"; message: string }
  | { kind: "held"; by: string };

export interface RequestContext {
  ledger: Ledger;
  prd(): Prd;
  apply(story: Story, event: StoryEvent): Promise<void>;
  changeBacklog(subject: string, prd: Prd): Promise<Move>;
}

/** Gives nothing while the answer has to wait, as for an agent to end. It is then called again. */
export function serve(context: RequestContext, request: StoryRequest): Promise<Answer | undefined> {
  const story = findStory(context.prd(), request.id);
  if (request.kind === "remove") return removeStory(context, request.id);
  if (!story) return Promise.resolve({ kind: "refused", message: `prd.json has no story ${request.id}.` });
  return request.kind === "skip" ? skipStory(context, story, request.note) : retryStory(context, story, request);
}

export function passedRefusal(id: string): string {
  return `${id} has passed, so there is nothing to skip. To take its code out again: plop-ralph remove ${id} --revert`;
}

/** Gives `then`'s answer once the backlog is as wanted. */
async function afterChange(
  context: RequestContext,
  subject: string,
  prd: Prd,
  then: () => Promise<Answer | undefined>,
): Promise<Answer | undefined> {
  const move: Move = isDeepStrictEqual(prd, context.prd())
    ? { kind: "moved" }
    : await context.changeBacklog(subject, prd);
  if (move.kind === "moved") return then();
  return move.kind === "held" ? { kind: "held", by: move.by } : undefined;
}

/** Cancels the story's step. Tells whether that has ended, and the work is parked. */
async function stopAndPark(context: RequestContext, id: string): Promise<boolean> {
  const state = context.ledger.states.get(id);
  if (state) await context.apply(state.story, { kind: "edited" });
  return !context.ledger.isRunning(id);
}

async function skipStory(context: RequestContext, story: Story, note: string | undefined): Promise<Answer | undefined> {
  const { id, status } = story;
  if (status === "passed") return { kind: "refused", message: passedRefusal(id) };
  const line = NOTES.skipped(note);
  const noted = status === "blocked" ? withNote(story, note ? line : "") : withNotes(story, line);
  const skipped: Story = { ...noted, status: "blocked" };

  return afterChange(context, `skip ${id}`, withStory(context.prd(), skipped), async () => {
    const pending = context.ledger.states.get(id)?.stage;
    if (!(await stopAndPark(context, id))) return undefined;
    const parked = context.ledger.parkedWork(id)?.ref ?? (pending?.name === "blocking" ? pending.parked : undefined);
    const isNoted = !parked || refsInNotes(skipped).at(-1) === parked;
    const prd = withStory(context.prd(), isNoted ? skipped : withNotes(skipped, NOTES.parked(parked)));
    return afterChange(context, `note where the work of ${id} is`, prd, async () => ({ kind: "done", parked }));
  });
}

export function lastStoryRefusal(id: string): string {
  return `${id} is the only story, and a backlog needs one. Add another first with plop-ralph amend, or start a new backlog with plop-ralph next.`;
}

async function removeStory(context: RequestContext, id: string): Promise<Answer | undefined> {
  const prd = withoutStory(context.prd(), id);
  if (!prd.userStories.length) return { kind: "refused", message: lastStoryRefusal(id) };
  return afterChange(context, `remove ${id}`, prd, async () =>
    (await stopAndPark(context, id)) ? { kind: "done", parked: context.ledger.parkedWork(id)?.ref } : undefined,
  );
}

async function reopenStory(
  context: RequestContext,
  story: Story,
  { note, fresh }: RetryRequest,
): Promise<Answer | undefined> {
  const { id } = story;
  if (fresh) {
    const message = `${id} has passed, so its work is on the branch. To take that out: plop-ralph remove ${id} --revert`;
    return { kind: "refused", message };
  }
  if (!note)
    return {
      kind: "refused",
      message: `${id} has passed. To open it again, say what is wrong: plop-ralph retry ${id} --note TEXT`,
    };
  const reopened: Story = { ...withNotes(story, NOTES.foundWrong(note)), status: "todo" };
  return afterChange(context, `open ${id} again`, withStory(context.prd(), reopened), async () => ({ kind: "done" }));
}

async function retryStory(context: RequestContext, story: Story, request: RetryRequest): Promise<Answer | undefined> {
  const { id, status } = story;
  const { note, fresh, earlier } = request;
  if (status === "passed") return reopenStory(context, story, request);
  if (context.ledger.isRunning(id)) {
    // A story that was blocked a moment ago is about to give up its lane.
    if (status === "blocked") return undefined;
    const message = `The run is working on ${id}. Give its next attempt a hint with plop-ralph edit ${id} --note TEXT, or end this one with plop-ralph skip ${id} and then retry.`;
    return { kind: "refused", message };
  }

  // A blocked story goes on from its newest work: what is still stored, else what was just parked, else `earlier`.
  // With --fresh that work is left behind instead. An open story otherwise keeps its stage.
  const wasBlocked = status === "blocked";
  const restarts = wasBlocked || fresh;
  const work = restarts ? context.ledger.states.get(id)?.stage.work : undefined;
  const ref = work && parkingOf(id, work)?.ref;
  // What the notes already name may be older than what a driver has parked since.
  const stored = work && ref && !story.notes?.includes(ref) ? { ref, work } : undefined;
  const resumed = wasBlocked && !fresh ? (stored ?? context.ledger.parkedWork(id) ?? earlier) : undefined;
  const abandoned = fresh ? (stored?.ref ?? refsInNotes(story).at(-1)) : undefined;

  const lines = [
    fresh && stored && NOTES.parked(stored.ref),
    abandoned ? NOTES.startedOver : resumed ? NOTES.resumed(resumed.ref) : wasBlocked && NOTES.reopened,
    note && NOTES.answer(note),
  ];
  const retried: Story = { ...withNotes(story, ...lines), status: wasBlocked ? "todo" : status };
  return afterChange(context, `retry ${id}`, withStory(context.prd(), retried), async () => {
    await context.apply(retried, {
      kind: "retried",
      story: retried,
      restart: restarts ? { work: resumed?.work } : undefined,
    });
    return { kind: "done", parked: abandoned, resumed: resumed?.ref };
  });
}
