import { runBin } from "../support/project.ts";

/** Runs a command in this process, which spares a start of the bin. Not for concurrent tests. */
export function cli(sandbox, ...args) {
  return runBin(sandbox, args);
}
