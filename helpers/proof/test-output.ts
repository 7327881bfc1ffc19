// Reading what a test runner printed in an experiment.
import { shorten } from "../core/text.ts";

/** As Jest, Vitest, c8, nyc, node:test, coverage.py, pytest-cov, SimpleCov and Tarpaulin say it. */
const BELOW_THRESHOLD =
  /coverage.*(does not meet.*threshold|threshold.*not met|not reached|less than fail-under|is below the)/i;
const FAILED_TEST = /^ *(not ok |✖|--- FAIL|FAIL:)|\bFAILED\b/m;
const COUNT_OF_FAILURES = /\b[1-9]\d* (failed|failing|failures?|errors?)\b|\bfail [1-9]/;
const EXCERPT_LINES = 30;

/** An experiment takes a story's tests away from its code, so a coverage threshold fails however honest the story is. */
export function failedOnlyForCoverage(output: string): boolean {
  return BELOW_THRESHOLD.test(output) && !FAILED_TEST.test(output) && !COUNT_OF_FAILURES.test(output);
}

/** The last lines of the output, or those from its first failed test where that is long past, as in TAP. */
export function excerptOfFailure(output: string, tail: string): string {
  const lines = output.split("\n");
  const first = lines.findIndex((line) => FAILED_TEST.test(line));
  if (first < 0 || FAILED_TEST.test(tail)) return tail;
  return lines
    .slice(first, first + EXCERPT_LINES)
    .map((line) => shorten(line))
    .join("\n");
}
