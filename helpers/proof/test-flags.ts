// Tests that a change deleted or switched off, as far as their text shows it.

import { countOf, listOf } from "../text/wording.ts";
import type { Change } from "./changes.ts";
import { UNGUARDED_EXIT } from "./exits.ts";
import type { Finding } from "./finding.ts";
import { type NamedTest, testsIn } from "./test-names.ts";
import { isCode, type TestPaths } from "./test-paths.ts";
import { unpaired } from "./unpaired.ts";

const SKIP_MARKS =
  /\b(?:it|test|describe|t)\.(?:skip|only|todo|Skipf?|SkipNow)\b|\b(?:xit|xtest|xdescribe)[( ]|\bskip: true|\b(?:pytest|pytest\.mark|unittest)\.(?:skip|xfail)|#\[ignore|@Disabled|@Ignore/g;

function gained(pattern: RegExp, before: string, after: string): number {
  return (after.match(pattern)?.length ?? 0) - (before.match(pattern)?.length ?? 0);
}

/** A shorter body, such as an empty one, is no sign that two tests are the same. */
const SHORTEST_TELLING_BODY = 12;

/** Tests in different groups often share a name, so each one needs a counterpart of its own. */
function without(tests: NamedTest[], others: NamedTest[]): NamedTest[] {
  return unpaired(
    tests,
    others,
    ({ name, body }) => `${name}\n${body}`,
    ({ name }) => name,
  );
}

/** A test that moved to another file is not deleted, and nor is one that kept its body under a new name. */
export function testFlags(changes: Change[], textOf: (blob?: string) => string, isTest: TestPaths): Finding[] {
  const isTestFile = (path: string): boolean => isCode(path) && isTest(path);
  // Rust keeps its tests in the files that they test.
  const mayHoldTests = ({ path, oldPath }: Change): boolean =>
    isTestFile(path) || isTestFile(oldPath) || path.endsWith(".rs");
  const files = changes.filter(mayHoldTests).map((change) => {
    const hasChanged = isTestFile(change.oldPath) && !(change.after && isTestFile(change.path));
    const [before, after] = [textOf(change.before), hasChanged ? "" : textOf(change.after)];
    return { change, hasChanged, before, after, had: testsIn(before), has: testsIn(after) };
  });
  const arrived = files.flatMap(({ had, has }) => without(has, had));

  return files.flatMap(({ change, hasChanged, before, after, had, has }): Finding[] => {
    const isRenamed = ({ body }: NamedTest): boolean =>
      body.length >= SHORTEST_TELLING_BODY && arrived.some((test) => test.body === body);
    const lost = without(without(had, has), arrived).filter((test) => !isRenamed(test));
    const file = change.oldPath;
    if (hasChanged) {
      const detail = change.after ? `was renamed to ${change.path}, which is not a test's name` : "was deleted";
      return lost.length > 0 || had.length === 0 ? [{ kind: "deleted-tests", file, detail }] : [];
    }
    const skips = gained(SKIP_MARKS, before, after);
    const flags: Finding[] = [];
    if (lost.length > 0) {
      const names = listOf(
        lost.map(({ name }) => `"${name}"`),
        "and",
        4,
      );
      flags.push({ kind: "deleted-tests", file, detail: `lost ${countOf(lost.length, "test")}: ${names}` });
    }
    if (skips > 0) {
      flags.push({
        kind: "skipped-tests",
        file: change.path,
        detail: `gained ${countOf(skips, "skip or focus mark")}`,
      });
    }
    return flags;
  });
}

export function exitFlags(changes: Change[], textOf: (blob?: string) => string, isTest: TestPaths): Finding[] {
  return changes
    .filter(({ path, before }) => isCode(path) && (before || isTest(path)))
    .filter(({ before, after }) => gained(UNGUARDED_EXIT, textOf(before), textOf(after)) > 0)
    .map(({ path }) => ({
      kind: "skipped-tests",
      file: path,
      detail: "gained an exit that ends any test that loads it",
    }));
}
