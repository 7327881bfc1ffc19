// An experiment takes a story's tests away from its code, so a coverage threshold fails there however honest the story is.

/** As Jest, Vitest, c8, nyc, node:test, coverage.py, pytest-cov, SimpleCov and Tarpaulin say it. */
const BELOW_THRESHOLD =
  /coverage.*(does not meet.*threshold|threshold.*not met|not reached|less than fail-under|is below the)/i;
const FAILED_TEST = /\b[1-9]\d* (failed|failing|failures?|errors?)\b|\bfail [1-9]|^\s*not ok |\bFAILED\b/m;

export function failedOnlyForCoverage(output: string): boolean {
  return BELOW_THRESHOLD.test(output) && !FAILED_TEST.test(output);
}
