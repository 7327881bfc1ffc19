// Which agent can work now. One that is limited or down rests in every lane, and the next in line stands in.

import type { Fault } from "../core/blame.ts";
import { countWait, decideRetry, emptyTally, type GivingUp, type Retry, type Tally } from "../core/decide.ts";
import type { LastFailure } from "../core/ending.ts";
import { timestamp } from "../core/text.ts";
import type { Settings } from "../core/types.ts";
import type { AgentChoice } from "./chosen.ts";

interface Health {
  tally: Tally;
  /** When it last failed, and until when it rests, in milliseconds. */
  failedAt: number;
  restsUntil: number;
  failure?: AgentFailure;
}

export interface AgentFailure extends LastFailure {
  fault: Fault;
  /** When the run of the agent began, in milliseconds. */
  began: number;
}

export type Consequence =
  /** Another lane has already met this failure. */
  | { kind: "known" }
  | { kind: "stand-in"; agent: AgentChoice }
  | { kind: "wait"; seconds: number; waitedSeconds: number }
  | { kind: "end"; reason: GivingUp; failure: LastFailure };

/** An unknown error may be a limit in new words. By default, the waits between this many tries are half an hour. */
const MOST_UNKNOWN_TRIES = 7;

export class Roster {
  private health = new Map<string, Health>();

  /** The first of these that is not resting. */
  available(choices: AgentChoice[], now = Date.now()): AgentChoice | undefined {
    return choices.find((choice) => this.of(choice).restsUntil <= now);
  }

  /** Why none of these is available. */
  describeWait(choices: AgentChoice[]): string {
    const soonest = this.firstBack(choices);
    const fault = this.of(soonest).failure?.fault;
    const cause =
      fault === "limit" ? "hit a rate or usage limit" : fault === "outage" ? "cannot reach its provider" : "failed";
    const { restsUntil } = this.of(soonest);
    return `${soonest.name} ${cause}${Number.isFinite(restsUntil) ? `, and is tried again at ${timestamp(restsUntil)}` : ""}`;
  }

  noteWork(agent: AgentChoice, choices: AgentChoice[]): void {
    this.of(agent).tally = emptyTally();
    this.of(choices[0] ?? agent).tally.waitedSeconds = 0;
  }

  noteFailure(
    agent: AgentChoice,
    choices: AgentChoice[],
    failure: AgentFailure,
    settings: Settings,
    now = Date.now(),
  ): Consequence {
    const [health, first] = [this.of(agent), this.of(choices[0] ?? agent)];
    if (health.failedAt > failure.began) return { kind: "known" };
    const isProviders = failure.fault === "limit" || failure.fault === "outage";
    const { unknownTries = 0 } = failure;
    const tally = { ...health.tally, errorsInARow: isProviders || unknownTries ? 0 : health.tally.errorsInARow + 1 };
    // The limit on waiting is for the time in which no agent can work, so it is applied below.
    const retry: Retry =
      unknownTries >= MOST_UNKNOWN_TRIES
        ? { kind: "end", reason: "agent-errors" }
        : decideRetry(failure.fault, failure.resetSeconds, { ...settings, maxWaitSeconds: Infinity }, tally);
    const restSeconds = retry.kind === "wait" ? retry.seconds : Infinity;
    Object.assign(health, { tally: countWait(tally, 0), failedAt: now, restsUntil: now + restSeconds * 1000, failure });

    if (retry.kind === "end") {
      const isSetUpWrong = health === first && retry.reason !== "credit";
      const isLast = choices.every((choice) => this.of(choice).restsUntil === Infinity);
      if (isSetUpWrong || isLast) return { kind: "end", reason: retry.reason, failure };
    }
    // An error in the first agent's set-up is the user's to see, and no reason to use another.
    const mayStandIn = isProviders || retry.kind === "end" || health !== first;
    if (!mayStandIn)
      for (const choice of choices)
        this.of(choice).restsUntil = Math.max(this.of(choice).restsUntil, health.restsUntil);
    const standIn = this.available(choices, now);
    return standIn ? { kind: "stand-in", agent: standIn } : this.waitForFirstBack(choices, first, settings, now);
  }

  private waitForFirstBack(choices: AgentChoice[], first: Health, settings: Settings, now: number): Consequence {
    const soonest = this.of(this.firstBack(choices));
    const remaining = settings.maxWaitSeconds - first.tally.waitedSeconds;
    const wanted = (soonest.restsUntil - now) / 1000;
    const resetSeconds = soonest.failure?.resetSeconds && Math.max(wanted - 1, 0);
    if (remaining < Math.max(resetSeconds ?? 0, 0.001)) {
      return { kind: "end", reason: "wait-limit", failure: { tail: soonest.failure?.tail ?? "", resetSeconds } };
    }
    const seconds = Math.round(Math.min(wanted, remaining) * 1000) / 1000;
    soonest.restsUntil = now + seconds * 1000;
    first.tally.waitedSeconds += seconds;
    return { kind: "wait", seconds, waitedSeconds: first.tally.waitedSeconds };
  }

  private firstBack(choices: AgentChoice[]): AgentChoice {
    return choices.reduce((one, other) => (this.of(other).restsUntil < this.of(one).restsUntil ? other : one));
  }

  private of({ runner }: AgentChoice): Health {
    const key = JSON.stringify([runner.command, runner.args]);
    const health = this.health.get(key) ?? { tally: emptyTally(), failedAt: 0, restsUntil: 0 };
    this.health.set(key, health);
    return health;
  }
}
