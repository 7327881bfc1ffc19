// Reading what a test runner printed in an experiment.
import { shorten } from "../core/text.ts";

/** As Jest, Vitest, c8, nyc, node:test, coverage.py, pytest-cov, SimpleCov and Tarpaulin say it. */
const BELOW_THRESHOLD =
  /^.*coverage.*(does not meet.*threshold|threshold.*not met|not reached|less than fail-under|is below the).*$/gim;
const FAILED_TEST = /^ *(not ok |✖|--- FAIL|FAIL:)|\bFAILED\b/m;
const COUNT_OF_FAILURES = /\b[1-9]\d* (failed|failing|failures?|errors?)\b|\bfail [1-9]/;
const COUNT_OF_PASSES = /\b[1-9]\d* (passed|passing|examples?)\b|\bpass +[1-9]|^OK\b/m;
const CRASH = /^\s*(\w*(Error|Exception)\b|Traceback |panic: |at .*:\d+)|Segmentation fault|^Killed/m;
const NO_TESTS = /\bno tests ran\b|^(Error: )?No (tests|test files) found/im;
const EXCERPT_LINES = 30;

/** The first line of a report on a failed test, in TAP, Jest, Vitest, Mocha, pytest, unittest, Go, Cargo, RSpec and Maven. */
const FAILURE_HEADING =
  /^\s*(not ok\b|[✖✗×✕✘●] |\d+\) |--- FAIL|FAIL\b|\(fail\) |ERROR: \w+ \(|rspec \.|Failure:|\[ERROR\] +\w+\.\w+)|\bFAILED\b|\S failed$/;
const END_OF_REPORT = /^\s*(ok\b|[✓✔√] |--- PASS|PASS(ED)?\b|# Subtest)/;
const REPORT_LINES = 40;

/** The tests did not compile or load, so none of them ran. */
const CANNOT_LOAD = [
  /Test suite failed to run|Failed Suites|Exception during run|ERROR collecting|Failed to import test module/,
  /\[(build|setup) failed\]|could not compile|\berror (TS|CS)\d+|COMPILATION ERROR|Compilation failed/,
];

/** A test that calls what is not there fails whatever it asserts. */
const MISSING_NAME = [
  /is not (a function|a constructor|defined)|Cannot find (module|package)|does not provide an export|Named export .* not found/,
  /ImportError|ModuleNotFoundError|NameError|(?<!'NoneType' object )has no attribute|does not have the attribute/,
  /unexpected keyword argument|takes .*positional arguments? but/,
  /NoMethodError|LoadError|uninitialized constant|Call to undefined|UndefinedFunctionError|cannot find symbol/,
  /^\S*sh: .*(not found|can.?t open|cannot open|No such file)/im,
];

export interface FailureReport {
  heading: string;
  /** With its heading. */
  text: string;
}

export function failureReports(output: string): FailureReport[] {
  const lines = output.split(/\r?\n/);
  return lines.flatMap((heading, index) => {
    if (!FAILURE_HEADING.test(heading) || END_OF_REPORT.test(heading)) return [];
    const below = lines.slice(index + 1, index + REPORT_LINES);
    const end = below.findIndex((line) => FAILURE_HEADING.test(line) || END_OF_REPORT.test(line));
    return [{ heading, text: [heading, ...(end < 0 ? below : below.slice(0, end))].join("\n") }];
  });
}

export function failedToLoad(output: string): boolean {
  return CANNOT_LOAD.some((pattern) => pattern.test(output));
}

export function missedAName(output: string): boolean {
  return MISSING_NAME.some((pattern) => pattern.test(output));
}

/**
 * An experiment takes tests or code away, so a coverage threshold fails however honest the story is, and a project's
 * first test leaves none behind. A crash misses the threshold too, and is a real failure.
 */
export function failedThoughNoTestDid(output: string): boolean {
  if (FAILED_TEST.test(output) || COUNT_OF_FAILURES.test(output) || failedToLoad(output)) return false;
  if (NO_TESTS.test(output)) return true;
  const rest = output.replace(BELOW_THRESHOLD, "");
  return rest !== output && (COUNT_OF_PASSES.test(rest) || !CRASH.test(rest));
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
