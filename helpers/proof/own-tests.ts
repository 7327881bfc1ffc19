// Which tests are a story's own, and whether a runner's output shows one of them failing. This is pure.

import { posix } from "node:path";
import { escapeRegExp } from "../text/escape-regexp.ts";
import { hasBoundTests, type Parted } from "./parts.ts";
import { testsIn } from "./test-names.ts";
import { failureReports } from "./test-output.ts";

export interface OwnTests {
  /** The tests that the story added or changed. */
  names: string[];
  /** The test files that it added or changed. They stand for tests whose names are made as they run. */
  files: string[];
  /** The tests in those files that it left alone. */
  others: string[];
}

/** A doctest goes by the name of its function, so `newFunctions` count where the story has such tests. */
export function ownTestsOf(files: Parted[], newFunctions: string[]): OwnTests {
  const changed = files.filter(({ exists, before, after }) => exists && after.tests && before.tests !== after.tests);
  const earlier = new Set(
    files.flatMap(({ before }) => testsIn(before.tests)).map(({ name, body }) => `${name}\n${body}`),
  );
  const tests = changed.flatMap(({ after }) => testsIn(after.tests));
  const names = tests.filter(({ name, body }) => !earlier.has(`${name}\n${body}`)).map(({ name }) => name);
  // With no test changed, the story added to a table of cases, which any test of the file may read.
  const others = names.length ? tests.map(({ name }) => name).filter((name) => !names.includes(name)) : [];
  return {
    names: files.some(hasBoundTests) ? [...names, ...newFunctions] : names,
    files: changed.map(({ path }) => path),
    others,
  };
}

export function mentions(text: string, name: string): boolean {
  const literal = escapeRegExp(name);
  return text.includes(name) && new RegExp(String.raw`(?<![\w-])${literal}(?![\w-])`).test(text);
}

/** The story's own test, or else its file, that the output reports as failed. */
export function failedOwnTest({ names, files, others }: OwnTests, command: string, output: string): string | undefined {
  const reports = failureReports(output);
  let hasOtherFailed = false;
  for (const { heading } of reports) {
    // One test's name may be a part of another's.
    const [longest] = [...names, ...others]
      .filter((name) => mentions(heading, name))
      .sort((one, other) => other.length - one.length);
    if (longest && names.includes(longest)) return longest;
    hasOtherFailed ||= longest !== undefined;
  }
  if (hasOtherFailed) return undefined;
  const isReported = (path: string): boolean => reports.some(({ text }) => mentions(text, posix.basename(path)));
  return files.find((path) => isReported(path) || (!reports.length && mentions(command, path)));
}
