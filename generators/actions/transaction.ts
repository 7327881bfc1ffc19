import type { CustomActionFunction, NodePlopAPI } from "node-plop";
import { safeText } from "../../helpers/terminal/text.ts";
import { UserError } from "../../helpers/user-error.ts";
import { countOf } from "../../helpers/wording.ts";
import { changesOf, type Job, type Work } from "./job.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs a job's steps and undoes them all if one fails. It wraps them, since Plop runs no action after a failure. */
export async function transaction({ job }: { job: Job }, _config: unknown, plop: NodePlopAPI): Promise<string> {
  const { Transaction } = await import("../../helpers/files/transaction.ts");
  const { root, terminal, steps } = job;
  const work: Work = { root, terminal, files: new Transaction(root), findings: { drifted: [] } };
  // With a listener, a signal no longer ends the process in the middle of synchronous code.
  const holdSignal = (): void => {};
  for (const signal of SIGNALS) process.on(signal, holdSignal);
  try {
    work.files.begin();
    for (const step of steps) (plop.getActionType(step.type) as CustomActionFunction)(work, step, plop);
    const warning = work.files.commit();
    if (warning) terminal.printError(`Warning: ${warning}`);
  } catch (error) {
    const failures = work.files.rollBack();
    const outcome = failures.length > 0 ? failures : ["Nothing was changed."];
    const lines = [(error as Error).message, ...outcome, job.retryAdvice];
    throw new UserError(safeText(lines.filter(Boolean).join("\n")), { cause: error });
  } finally {
    for (const signal of SIGNALS) process.off(signal, holdSignal);
  }
  terminal.print(`\n${job.closingMessage(work.findings)}`);
  return `${countOf(changesOf(steps).length, "file")} changed`;
}
