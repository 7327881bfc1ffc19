// Every way out of the loop is an Ending: why, in a word and in a sentence, and what to do next.
import os from "node:os";
import { type GivingUp, type Halt, type Situation, spentBudget } from "./decide.ts";
import { duration, indented, indentedText, oneLine, timestamp } from "./text.ts";
import type { Prd } from "./types.ts";
import { FIX_AND_RERUN, UserError } from "./user-error.ts";
import { type CheckResult, describeFailure } from "./verdict.ts";

/** The last two are only for `plop-ralph run`. */
export type EndReason = Halt | GivingUp | "checks" | "strayed" | "signal" | "error" | "deadline" | "proven";

/** It is returned, and never thrown. */
export class Ending {
  reason: EndReason;
  message: string;
  next: string;
  exitCode: number;

  constructor(reason: EndReason, message: string, next: string, exitCode = 1) {
    this.reason = reason;
    this.message = message;
    this.next = next;
    this.exitCode = exitCode;
  }
}

/** What a person types, as the endings should quote it. */
export interface Commands {
  run: string;
  /** Gives a blocked story fresh attempts. */
  retry(id: string): string;
  /** `retry` starts the story from nothing, and leaves its parked work where it is. */
  retriesAfresh?: boolean;
}

/** What the agent's last failure said. */
export interface LastFailure {
  tail: string;
  resetSeconds?: number;
  /** How to log this agent in, if it is a preset. */
  login?: string;
  /** Only `plop-ralph run` waits out an error that no rule knows. This many tries in a row have met one. */
  unknownTries?: number;
}

const NEXT_FEATURE =
  "Then start the next feature with plop-ralph next, or put new stories and a new branchName in prd.json.";

function carryOn(commands: Commands): string {
  return `Carry on with: ${commands.run}`;
}

function callForPerson(reason: Halt, headline: string, prd: Prd, commands: Commands): Ending {
  const blocked = prd.userStories.filter((story) => story.status === "blocked");
  const lines = blocked.map(({ id, title, notes = "" }) => oneLine(`${id} ${title}${notes && `: ${notes}`}`));
  const { id = "ID", notes = "" } = blocked[0] ?? {};
  const fromParked =
    commands.retriesAfresh && notes.includes("refs/ralph/parked/")
      ? `To start from its parked work, git cherry-pick that ref first, or instead run: plop-ralph retry ${id}\n`
      : "";
  const next = `Fix the cause, and run: ${commands.retry(id)}\n${fromParked}${carryOn(commands)}`;
  return new Ending(reason, `${headline}\n${indented(lines)}`, next, 2);
}

export function haltEnding(reason: Halt, situation: Situation, prd: Prd, commands: Commands): Ending {
  switch (reason) {
    case "complete":
      return new Ending(
        reason,
        "Every story has passed.",
        `Review ${prd.branchName}, and merge it.\n${NEXT_FEATURE}`,
        0,
      );
    case "stop-requested":
      return new Ending(reason, "A stop was requested.", carryOn(commands), 0);
    case "needs-person":
      return callForPerson(reason, "The stories left are blocked, or wait on blocked ones:", prd, commands);
    case "blocked-streak":
      return callForPerson(reason, "Three stories in a row were blocked:", prd, commands);
    case "budget": {
      const budget = spentBudget(situation.settings, situation.tally);
      return new Ending(reason, `The budget for one run, loop.${budget}, is spent.`, carryOn(commands));
    }
    case "iteration-limit":
      return new Ending(reason, `The iteration limit of ${situation.limit} was reached.`, carryOn(commands));
  }
}

export function failureEnding(reason: GivingUp, failure: LastFailure, maxWait: number, commands: Commands): Ending {
  const lastLines = failure.tail ? ` Its last lines:\n${indentedText(failure.tail)}` : " It printed nothing.";
  switch (reason) {
    case "login": {
      const next = `Log in: ${failure.login ?? "see the agent's own help"}. ${carryOn(commands)}`;
      return new Ending(reason, `The agent could not log in.${lastLines}`, next);
    }
    case "credit":
      return new Ending(reason, `The agent's account is empty.${lastLines}`, `Add credit to it. ${carryOn(commands)}`);
    case "agent-errors": {
      const next = `Fix the cause. ${carryOn(commands)}`;
      return new Ending(
        reason,
        `The agent failed ${failure.unknownTries ?? "three"} times in a row.${lastLines}`,
        next,
      );
    }
    case "wait-limit": {
      const { resetSeconds } = failure;
      if (!resetSeconds) {
        return new Ending(
          reason,
          `The agent was still failing after ${duration(maxWait)} of waiting.`,
          carryOn(commands),
        );
      }
      const when = `${timestamp(Date.now() + resetSeconds * 1000)}, in ${duration(resetSeconds)}`;
      const next = `Wait until then, or raise loop.maxWaitSeconds. ${carryOn(commands)}`;
      return new Ending(reason, `The agent's limit resets at ${when}, which is longer than the loop may wait.`, next);
    }
  }
}

/** For a check that no story can be expected to get past. `why` says how the loop knows. */
export function checkEnding(check: CheckResult, why: string, commands: Commands, exitCode = 1): Ending {
  const output = check.tail ? `\n${indented(check.tail.split("\n").slice(-10))}` : "";
  const rule = "A check must end by itself, and work in /bin/sh (cmd.exe on Windows).";
  const next = `Fix it, or its bullet in .ralph/prompt.md. ${rule}\n${carryOn(commands)}`;
  return new Ending("checks", `${why}: ${describeFailure(check)}.${output}`, next, exitCode);
}

/** Gives nothing unless a signal has come. The signal's name is the reason for the abort. */
export function signalEnding(interruption: AbortSignal, commands: Commands): Ending | undefined {
  if (!interruption.aborted) return undefined;
  const name = interruption.reason as NodeJS.Signals;
  const next = `Nothing was lost. ${carryOn(commands)}`;
  return new Ending("signal", `Stopped by ${name}.`, next, 128 + os.constants.signals[name]);
}

export function errorEnding(error: unknown): Ending {
  return new Ending("error", (error as Error).message, (error instanceof UserError && error.remedy) || FIX_AND_RERUN);
}
