import { UserError } from "../../helpers/user-error.ts";
import type { Action, Check, Findings } from "./job.ts";

/** Runs a table of passive checks and prints it. The first row that fails, and is no mere warning, fails the job. */
export const verify: Action<"ralph-verify"> = ({ terminal, findings }, { checks }) => {
  const rows = checks.map((check) => ({ ...check, found: problemOf(check, findings) }));
  const lines = rows.map(({ name, warnOnly, found }) =>
    found ? `  ${warnOnly ? "warn" : "FAIL"}  ${name}\n        ${found}` : `  ok    ${name}`,
  );
  terminal.print(["", "Verification", ...lines].join("\n"));
  const failed = rows.find(({ found, warnOnly }) => found && !warnOnly);
  if (failed) throw new UserError(`Verification failed at "${failed.name}": ${failed.found}`);
};

function problemOf(check: Check, findings: Findings): string | false | undefined {
  try {
    return check.problem(findings);
  } catch (error) {
    return (error as Error).message;
  }
}
