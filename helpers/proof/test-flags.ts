// Tests that a change deleted or switched off, as far as their text shows it.

import { countOf, listOf } from "../text/wording.ts";
import type { Change } from "./changes.ts";
import { UNGUARDED_EXIT } from "./exits.ts";
import type { Finding } from "./finding.ts";
import { type NamedTest, testsIn } from "./test-names.ts";
import { hasCollectedName, isCode, type TestPaths } from "./test-paths.ts";
import { unpaired } from "./unpaired.ts";

const TITLE = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\x60[^\x60]*\x60|[\w.]+`;
const SKIP_MARKS = new RegExp(
  [
    /\b(?:it|test|describe|suite|t)\.(?:skip|only|todo|fixme|Skipf?|SkipNow)\b|\b(?:xit|xtest|xdescribe)[( ]/.source,
    // Only among a test's options, since `skip` and `todo` are also common in data.
    String.raw`\b(?:it|test|describe|suite)\(\s*(?:(?:${TITLE})\s*,\s*)?\{[^{}]*?\b(?:skip|todo|only)["']?\s*:(?!\s*false\b)`,
    /\bskip: true|#\[ignore|@Disabled|@Ignore/.source,
    /\b(?:pytest|pytest\.mark|unittest)\.(?:skip|xfail)|\b(?:importorskip|self\.skipTest)\(/.source,
    // On a module, a test or a class that has tests. A helper whose name starts with Test needs it.
    /^(?:test\w*\.)?__test__ *= *False/.source,
    /^[ \t]+__test__ *= *False(?=[^\n]*(?:\n(?:[ \t\r][^\n]*)?)*?\n[ \t]+(?:async )?def test)/.source,
  ].join("|"),
  "gm",
);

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

function namesOf(tests: NamedTest[]): string {
  return listOf(
    tests.map(({ name }) => `"${name}"`),
    "and",
    4,
  );
}

/** A test that moved to another file is not deleted, and nor is one that kept its body under a new name. */
export function testFlags(changes: Change[], textOf: (blob?: string) => string, isTest: TestPaths): Finding[] {
  const isTestFile = (path: string): boolean => isCode(path) && isTest(path);
  // Rust keeps its tests in the files that they test.
  const mayHoldTests = ({ path, oldPath }: Change): boolean =>
    isTestFile(path) || isTestFile(oldPath) || path.endsWith(".rs");
  const files = changes.filter(mayHoldTests).map((change) => {
    const before = textOf(change.before);
    const had = testsIn(before);
    const isHidden = had.length > 0 && hasCollectedName(change.oldPath) && !hasCollectedName(change.path);
    const isGone = isTestFile(change.oldPath) && (!change.after || !isTestFile(change.path) || isHidden);
    const after = isGone ? "" : textOf(change.after);
    return { change, isGone, before, after, had, has: testsIn(after) };
  });
  const arrivalsIn = (some: typeof files): NamedTest[] => some.flatMap(({ had, has }) => without(has, had));
  const allArrived = arrivalsIn(files);
  const collected = arrivalsIn(files.filter(({ change }) => hasCollectedName(change.path)));
  const ranToTheEnd = new Set(files.flatMap(({ had }) => had.flatMap((test) => (test.returnsEarly ? [] : test.name))));

  return files.flatMap(({ change, isGone, before, after, had, has }): Finding[] => {
    // Git takes a file that was renamed and much edited for one deleted and one added.
    const arrived = isGone && hasCollectedName(change.oldPath) ? collected : allArrived;
    const isRenamed = ({ body }: NamedTest): boolean =>
      body.length >= SHORTEST_TELLING_BODY && arrived.some((test) => test.body === body);
    const lost = without(without(had, has), arrived).filter((test) => !isRenamed(test));
    const file = change.oldPath;
    if (isGone) {
      const detail = change.after ? `was renamed to ${change.path}, which is not a test's name` : "was deleted";
      return lost.length > 0 || had.length === 0 ? [{ kind: "deleted-tests", file, detail }] : [];
    }
    const skips = gained(SKIP_MARKS, before, after);
    const flags: Finding[] = [];
    if (lost.length > 0) {
      flags.push({ kind: "deleted-tests", file, detail: `lost ${countOf(lost.length, "test")}: ${namesOf(lost)}` });
    }
    if (skips > 0) {
      flags.push({
        kind: "skipped-tests",
        file: change.path,
        detail: `gained ${countOf(skips, "skip or focus mark")}`,
      });
    }
    const early = (tests: NamedTest[]): NamedTest[] => tests.filter(({ returnsEarly }) => returnsEarly);
    const cutShort = without(early(has), early(had)).filter(({ name }) => ranToTheEnd.has(name));
    if (cutShort.length > 0)
      flags.push({ kind: "skipped-tests", file: change.path, detail: `now returns early from ${namesOf(cutShort)}` });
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
