import { UserError } from "../../helpers/core/user-error.ts";
import { countOf } from "../../helpers/text/wording.ts";
import type { Check } from "./plan.ts";
import { step } from "./work.ts";

/** Runs a table of passive checks and prints it. The first row that fails, and is no mere warning, fails the run. */
export const verify = step(({ terminal, plan, drifted }) => {
  const rows = plan.checks.map((check) => ({ ...check, found: problemOf(check, drifted) }));
  const lines = rows.map(({ name, warnOnly, found }) =>
    found ? `  ${warnOnly ? "warn" : "FAIL"}  ${name}\n        ${found}` : `  ok    ${name}`,
  );
  terminal.print(["", "Verification", ...lines].join("\n"));
  const failed = rows.find(({ found, warnOnly }) => found && !warnOnly);
  if (failed) throw new UserError(`Verification failed at "${failed.name}": ${failed.found}`);
  return countOf(rows.length, "check");
});

function problemOf(check: Check, drifted: string[]): string | false | undefined {
  try {
    return check.problem(drifted);
  } catch (error) {
    return (error as Error).message;
  }
}
