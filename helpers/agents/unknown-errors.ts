// Whose fault an error is when no rule knows its words. It is a story's if the same agent works for another story.

import type { Symptoms } from "../core/blame.ts";
import { blame } from "../core/blame.ts";
import type { AgentRole } from "./budget.ts";
import type { AgentChoice } from "./chosen.ts";

/** One failure may be chance, and a call that ends well just after it may have had its last answer before. */
const FAILURES_BEFORE_DOUBT = 2;

/** Who was called, and for what. A reviewer that is broken says nothing of the builder. */
export interface Subject {
  role: AgentRole;
  agent: AgentChoice;
  story: string;
}

interface History {
  /** The stories that have met such an error, and that the agent has not worked for since. */
  stories: Map<string, { failures: number; isToBlame: boolean }>;
  /** How often the agent has failed so since it last worked, and when it last did, in milliseconds. */
  tries: number;
  failedAt: number;
}

/** `blame` took it for the set-up's only because the agent had done nothing yet. */
export function isUnknownError(symptoms: Symptoms): boolean {
  return !symptoms.wasSilent && blame(symptoms) === "setup" && blame({ ...symptoms, acted: true }) !== "setup";
}

export class UnknownErrors {
  private histories = new Map<string, History>();

  isStorys(subject: Subject): boolean {
    return this.of(subject).stories.get(subject.story)?.isToBlame ?? false;
  }

  /** Gives the number of tries in a row. Calls that ran side by side are one try. */
  noteFailure(subject: Subject, began: number, now = Date.now()): number {
    const history = this.of(subject);
    const failures = (history.stories.get(subject.story)?.failures ?? 0) + 1;
    history.stories.set(subject.story, { failures, isToBlame: false });
    if (began >= history.failedAt) Object.assign(history, { tries: history.tries + 1, failedAt: now });
    return history.tries;
  }

  noteWork(subject: Subject): void {
    const history = this.of(subject);
    history.tries = 0;
    // An error that has passed for one story was the provider's.
    if (history.stories.has(subject.story)) history.stories.clear();
    for (const story of history.stories.values()) story.isToBlame = story.failures >= FAILURES_BEFORE_DOUBT;
  }

  /** Above zero while only another story's try can tell whose fault this story's errors are. */
  doubtAbout(story: string): number {
    const met = [...this.histories.values()].flatMap(({ stories }) => stories.get(story) ?? []);
    const doubtful = met.filter(({ failures, isToBlame }) => failures >= FAILURES_BEFORE_DOUBT && !isToBlame);
    return Math.max(0, ...doubtful.map(({ failures }) => failures));
  }

  private of({ role, agent: { runner } }: Subject): History {
    const key = JSON.stringify([role, runner.command, runner.args]);
    const history = this.histories.get(key) ?? { stories: new Map(), tries: 0, failedAt: 0 };
    this.histories.set(key, history);
    return history;
  }
}
