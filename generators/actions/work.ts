// What the actions of one run share. Plop gives each the same answers, so that is what it is kept by.

import type { ActionType, CustomActionConfig, CustomActionFunction } from "node-plop";
import { describeError, UserError } from "../../helpers/core/user-error.ts";
import type { Transaction } from "../../helpers/files/transaction.ts";
import type { InteractiveTerminal } from "../../helpers/terminal/terminal.ts";
import { safeText } from "../../helpers/terminal/text.ts";
import type { Approval, RalphAnswers } from "../answers.ts";
import type { Plan } from "./plan.ts";

export interface Work {
  plan: Plan;
  approval: Approval;
  terminal: InteractiveTerminal;
  files: Transaction;
  drifted: string[];
  /** Added to a failure, so that what the user typed is not lost with it. */
  retryAdvice: string | undefined;
}

export const WORK = new WeakMap<object, Work | "nothing to write">();

/** A generator's list of actions, which is empty when the prompts left nothing to write. */
export function inOneTransaction(
  answers: RalphAnswers | undefined,
  actions: CustomActionConfig<string>[],
): ActionType[] {
  if (answers?.finished) return [];
  // Plop prints "Aborted" for each action after one that failed. It walks this very list, so emptying it spares those.
  const list: ActionType[] = actions.map((action) => ({ ...action, dropTheRest: () => list.splice(0) }));
  return list;
}

/**
 * Makes a Plop action of one step of the work. If it fails it undoes every step, since Plop runs no action afterwards.
 * Steps are synchronous, so that nothing else can run between two changes.
 */
export function step(carryOut: (work: Work) => string): CustomActionFunction {
  return async (answers, config) => {
    const work = WORK.get(answers);
    if (!work) throw new UserError(`${config.type} needs ralph-plan to run before it.`);
    if (work === "nothing to write") return work;
    try {
      return carryOut(work);
    } catch (error) {
      throw failure(error, config, work.files.rollBack(), work.retryAdvice);
    }
  };
}

/** The error that ends a run: its cause, what could not be undone, and how to try again. */
export function failure(
  error: unknown,
  config: CustomActionConfig<string>,
  leftovers: string[],
  retryAdvice?: string,
): UserError {
  config.dropTheRest?.();
  const lines = [
    describeError(error as Error),
    ...(leftovers.length > 0 ? leftovers : ["Nothing was changed."]),
    retryAdvice,
  ];
  return new UserError(safeText(lines.filter(Boolean).join("\n")), "", { cause: error });
}
