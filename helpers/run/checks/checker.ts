// Running checks so that chance costs nobody: a failure counts only once it has been repeated.

import { basename } from "node:path";
import { failedCheck } from "../../core/checks.ts";
import { RUNS } from "../../core/paths.ts";
import type { CheckResult } from "../../core/verdict.ts";
import type { Flake, Phase } from "../../history/types.ts";
import type { Facts } from "../iteration.ts";
import type { Checks } from "../lanes/checks.ts";
import type { LaneUser } from "../lanes/index.ts";
import type { CheckSlots } from "./slots.ts";

/** One run of some checks on a commit, from a clean checkout. */
export interface CheckOrder extends Checks {
  commit: string;
  /** Set for an experiment: the commit that it is a variant of. Its failure is often wanted, so nothing is shown. */
  variantOf?: string;
}

export type RunInLane = (order: CheckOrder, user: LaneUser) => Promise<CheckResult[]>;

export interface CheckUser extends LaneUser {
  /** When there is no room for all, the smallest goes first. */
  priority: number;
  setPhase(phase: Phase): void;
}

export interface CheckRun {
  results: CheckResult[];
  failed?: CheckResult;
  /** The runs that have failed so far, the last of them included. */
  reds: { command: string; log: string; tail?: string; wasShared: boolean }[];
}

/** Checks that fail in turns are given up on after this many runs. */
const MOST_RUNS = 4;

/** For one step. It counts its runs, and notes the flakes that it meets. */
export class Checker {
  runs = 0;
  flakes: Flake[] = [];
  private slots: CheckSlots;
  private runInLane: RunInLane;
  private user: CheckUser;

  constructor(slots: CheckSlots, runInLane: RunInLane, user: CheckUser) {
    this.slots = slots;
    this.runInLane = runInLane;
    this.user = user;
  }

  /** What the journal gets of this step. */
  get facts(): Facts {
    return { checkRuns: this.runs, flakes: this.flakes };
  }

  /** A red that is sure: repeated at once, and then alone if other checks may have disturbed it. */
  async settle(order: CheckOrder): Promise<CheckRun> {
    return this.repeatAlone(order, await this.runTwice(order));
  }

  /** Runs the checks, and again if they fail. A time-out is not repeated. */
  async runTwice(order: CheckOrder): Promise<CheckRun> {
    let run = await this.runOnce(order);
    const isRepeated = ({ reds }: CheckRun): boolean => reds.at(-1)?.command === reds.at(-2)?.command;
    while (this.isWorthRepeating(run) && !isRepeated(run) && run.reds.length < MOST_RUNS)
      run = await this.runOnce(order, run);
    return run;
  }

  async repeatAlone(order: CheckOrder, run: CheckRun): Promise<CheckRun> {
    const wasDisturbed = this.isWorthRepeating(run) && run.reds.every(({ wasShared }) => wasShared);
    return wasDisturbed ? this.runOnce(order, run, true) : run;
  }

  /** After an interruption the result proves nothing. */
  async runOnce(order: CheckOrder, earlier?: CheckRun, alone = false): Promise<CheckRun> {
    const { user } = this;
    const reds = earlier?.reds ?? [];
    if (!order.commands.length) return { results: [], reds };
    const log = earlier
      ? user.log.replace(/(\.log)?$/, `-${order.commit.slice(0, 7)}-${reds.length + 1}.log`)
      : user.log;
    if (earlier && !order.variantOf) user.terminal.print(`  Running the checks again${alone ? ", alone" : ""}.`, "dim");

    const ticket = { ...user, alone, onWait: () => user.setPhase("waiting to check") };
    const ran = await this.slots.run(ticket, () => {
      this.runs++;
      user.setPhase(order.variantOf ? "testing its tests" : "checking");
      return this.runInLane(order, { ...user, log });
    });
    if (!ran || user.interruption.aborted) return { results: [], reds };

    const { value: results, wasShared } = ran;
    const failed = failedCheck(results);
    if (failed)
      return { results, failed, reds: [...reds, { command: failed.command, tail: failed.tail, log, wasShared }] };
    if (reds[0]) this.noteFlake(order, reds[0], log, alone);
    return { results, reds };
  }

  private isWorthRepeating({ failed }: CheckRun): boolean {
    return failed !== undefined && !failed.timedOut && !this.user.interruption.aborted;
  }

  private noteFlake({ commit }: CheckOrder, red: CheckRun["reds"][number], greenLog: string, alone: boolean): void {
    const { command, tail = "" } = red;
    const logs = { redLog: `${RUNS}/${basename(red.log)}`, greenLog: `${RUNS}/${basename(greenLog)}` };
    this.flakes.push({ command, commit, tail, ...logs, ...(alone && { passedOnlyAlone: true }) });
    const consequence = alone ? ` alone, so for a while only ${this.slots.slowDown()} run at once` : "";
    this.user.terminal.warn(
      `The check \`${command}\` is flaky: it failed, and then passed on the same commit${consequence}.`,
    );
  }
}
