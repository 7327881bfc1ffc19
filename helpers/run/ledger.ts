// The stage of every story that has been begun. Each change is on disk before anything is done about it.

import type { Story } from "../backlog/types.ts";
import type { WaitEvent } from "../history/types.ts";
import type { StoryEvent } from "./events.ts";
import type { AcceptanceEntry, Storage } from "./ports.ts";
import type { Conditions, StoryState, Transition } from "./story.ts";
import { advance, isOver, newState } from "./story.ts";
import type { ParkedWork } from "./work.ts";

export class Ledger {
  /** An agent can reach the files, so they are read once, and only this copy is believed. */
  private known: Map<string, StoryState>;
  private parked = new Map<string, ParkedWork>();
  /** Told of each transition once it is on disk. */
  onTransition?: (transition: Transition) => void;
  private storage: Storage;

  constructor(states: StoryState[], storage: Storage) {
    this.known = new Map(states.map((state) => [state.story.id, state]));
    this.storage = storage;
  }

  get states(): ReadonlyMap<string, StoryState> {
    return this.known;
  }

  all(): StoryState[] {
    return [...this.known.values()];
  }

  isRunning(id: string): boolean {
    return this.known.get(id)?.iteration !== undefined;
  }

  /** The work that this process parked, unless the story has been opened again since. */
  parkedWork(id: string): ParkedWork | undefined {
    return this.parked.get(id);
  }

  async apply(story: Story, event: StoryEvent, conditions: Conditions): Promise<Transition> {
    const transition = advance(this.known.get(story.id) ?? newState(story), event, conditions);
    await this.commit(transition);
    return transition;
  }

  /** The work is parked and the journal written before the stage changes, so a crash in between loses neither. */
  async commit({ state, effects }: Transition): Promise<void> {
    const { id } = state.story;
    const before = this.known.get(id);
    for (const effect of effects) {
      if (effect.kind === "park") {
        await this.storage.park(effect.ref, effect.commit, effect.work.commit);
        this.parked.set(id, effect);
      }
      if (effect.kind === "finish") this.storage.record("iteration", effect.entry);
    }
    if (!isOver(state) && state.stage.name !== "blocking") this.parked.delete(id);
    if (state === before) return;
    await this.storage.save(before, state);
    if (isOver(state)) this.known.delete(id);
    else this.known.set(id, state);
    this.onTransition?.({ state, effects });
  }

  recordWait(fields: Pick<WaitEvent, "seconds" | "reason" | "agent">): void {
    this.storage.record("wait", fields);
  }

  recordAcceptance(entry: AcceptanceEntry): void {
    this.storage.record("acceptance", entry);
  }
}
