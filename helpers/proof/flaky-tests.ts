// A flake in the story's own tests is evidence about them. This is pure.

import { posix } from "node:path";
import type { Finding } from "./finding.ts";

interface Flake {
  command: string;
  tail: string;
  passedOnlyAlone?: boolean;
}

const SOUNDS_LIKE_FAILURE = /fail|error|assert|not ok|[✖✗×]/i;

/** `testFiles` are those that the story added or changed. One that collides with other checks is not to blame. */
export function flakyTestFindings(flakes: Flake[], testFiles: string[], storyOnlyChecks: string[]): Finding[] {
  for (const { command, tail } of flakes.filter(({ passedOnlyAlone }) => !passedOnlyAlone)) {
    const failures = tail.split("\n").filter((line) => SOUNDS_LIKE_FAILURE.test(line));
    const file = testFiles.find((path) => failures.some((line) => line.includes(posix.basename(path))));
    if (file) return [{ kind: "flaky-tests", file, detail: "failed, and then passed on the same commit" }];
    if (storyOnlyChecks.includes(command))
      return [
        {
          kind: "flaky-tests",
          file: "",
          detail: `its check \`${command}\` failed, and then passed on the same commit`,
        },
      ];
  }
  return [];
}
