// What is known of the checks at the branch's tip, and when they have to be run there. This is pure.

import type { Prd } from "../../backlog/types.ts";
import { failedCheck, stillCannotStart } from "../../core/checks.ts";
import { backoffSeconds } from "../../core/decide.ts";
import type { Ending } from "../../core/ending.ts";
import { checkEnding } from "../../core/ending.ts";
import { duration, secondsSince } from "../../core/text.ts";
import type { Settings } from "../../core/types.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { describeFailure } from "../../core/verdict.ts";
import { COMMANDS, redCheckEnding } from "../endings.ts";
import type { IterationEntry } from "../iteration.ts";
import type { TipCheck, Wait } from "../ports.ts";
import type { Candidate } from "../proven.ts";
import type { Conditions } from "../story.ts";

type Health =
  | { name: "unknown" | "green" }
  /** As in a new project. One story at a time tries to make it green. */
  | { name: "red from the start"; check: CheckResult }
  /** No story is to blame, so none starts and none is charged. */
  | { name: "turned red"; check: CheckResult; commit: string; since: number; looks: number; nextLook: number };

export interface RedTip {
  message: string;
  /** Until the next look. */
  seconds: number;
  isNew: boolean;
}

export class TipHealth {
  running?: TipCheck;
  private health: Health = { name: "unknown" };
  /** The last commit that changed work or checks, and that the run did not make. */
  private outside?: { commit: string; isChecked: boolean };
  private landed?: Candidate;
  private finallyChecked?: string;
  private breakages = new Map<string, number>();

  get redFromTheStart(): CheckResult | undefined {
    return this.health.name === "red from the start" ? this.health.check : undefined;
  }

  get state(): Conditions["tipState"] {
    return this.health.name;
  }

  /** Why no story may start. A commit from outside is checked beside the stories. */
  get pause(): Wait | undefined {
    if (this.health.name === "turned red")
      return { limit: "redTip", reason: `at the tip, ${describeFailure(this.health.check)}` };
    const isAwaited = this.health.name === "unknown" || this.running?.name === "final";
    return isAwaited ? { reason: "the checks are running at the tip" } : undefined;
  }

  /** What has to be run while the run goes on. */
  due(tip: string): TipCheck | undefined {
    const { health } = this;
    if (health.name === "unknown") return { name: "baseline" };
    const isTime = health.name === "turned red" && (tip !== health.commit || Date.now() >= health.nextLook);
    return isTime || this.outside?.isChecked === false ? { name: "again" } : undefined;
  }

  /** What has to be run before the run ends. A later story can break an earlier one's own checks. */
  dueAtTheEnd(tip: string, { userStories }: Prd, isComplete: boolean): TipCheck | undefined {
    if (this.finallyChecked === tip || !(this.landed || isComplete)) return undefined;
    const stories = userStories.filter(({ status }) => status === "passed");
    const passed = this.landed?.commit === tip ? this.landed.checks.map(({ command }) => command) : [];
    const hasAllPassed = stories.length === userStories.length;
    const hasOwnChecks = stories.some(({ checks = [] }) => checks.some((command) => !passed.includes(command)));
    const isDue = hasAllPassed || (hasOwnChecks && this.health.name !== "turned red");
    return isDue ? { name: "final", stories, passed, hasAllPassed, hasLanded: this.landed !== undefined } : undefined;
  }

  begin(check: TipCheck): void {
    this.running = check;
    if (this.outside) this.outside.isChecked = true;
  }

  noteOutsideCommit(commit: string): void {
    this.outside = { commit, isChecked: false };
  }

  noteLanding(candidate: Candidate): void {
    this.landed = candidate;
    this.outside = undefined;
    this.health = { name: "green" };
  }

  /** A commit that changes only the backlog needs no check of its own. */
  noteBacklogCommit(before: string, tip: string): void {
    if (this.finallyChecked === before) this.finallyChecked = tip;
  }

  noteGreen(check: TipCheck, commit: string): void {
    if (check.name === "final") this.finallyChecked = commit;
    else this.health = { name: "green" };
    if (this.outside?.isChecked) this.outside = undefined;
  }

  /** Gives what to tell the user, if the tip has been green in this run. */
  noteRed(commit: string, check: CheckResult, { retrySeconds, maxWaitSeconds }: Settings): RedTip | undefined {
    const { health } = this;
    if (health.name === "unknown" || health.name === "red from the start") {
      this.health = { name: "red from the start", check };
      return undefined;
    }
    const old = health.name === "turned red" ? health : undefined;
    // Several stories can meet the same red at once.
    if (old?.commit === commit && Date.now() < old.nextLook) return undefined;

    const [since, looks] = [old?.since ?? Date.now(), old?.looks ?? 0];
    const seconds = Math.max(Math.min(backoffSeconds(retrySeconds, looks), maxWaitSeconds - secondsSince(since)), 0);
    this.health = { name: "turned red", check, commit, since, looks: looks + 1, nextLook: Date.now() + seconds * 1000 };
    return { message: `${this.describeCause()}: ${describeFailure(check)}.`, seconds, isNew: !old };
  }

  /** How often this story has now passed and been broken again. */
  countBreakage(id: string): number {
    const passes = (this.breakages.get(id) ?? 0) + 1;
    this.breakages.set(id, passes);
    return passes;
  }

  /** The ending, if the tip has just been seen red and waiting for it is of no more use. */
  endingAfterLook({ maxWaitSeconds }: Settings): Ending | undefined {
    const { health } = this;
    if (health.name === "red from the start" && health.check.timedOut)
      return checkEnding(health.check, "No story could pass", COMMANDS);
    if (health.name !== "turned red" || secondsSince(health.since) < maxWaitSeconds) return undefined;
    return checkEnding(
      health.check,
      `${this.describeCause()}, and still did after ${duration(maxWaitSeconds)}`,
      COMMANDS,
    );
  }

  /** The ending, if a story has failed to fix a tip that was red from the start. */
  endingAfterAttempt(entry: IterationEntry, { stuckThreshold }: Settings): Ending | undefined {
    const [before, failed] = [this.redFromTheStart, failedCheck(entry.checks)];
    if (!before || !failed || entry.outcome !== "checks-failed") return undefined;
    if (stillCannotStart(before, failed))
      return redCheckEnding(failed, "A check could not start before the story, and still cannot");
    if (entry.attempt < stuckThreshold || entry.free || entry.blocked) return undefined;
    return redCheckEnding(
      failed,
      `The checks failed before ${entry.story}, which could not make them pass and stays open`,
      2,
    );
  }

  private describeCause(): string {
    return this.outside
      ? `The checks failed at the tip after ${this.outside.commit.slice(0, 7)}, a commit that the run did not make`
      : "The checks failed at the tip, on code that had passed them";
  }
}
