// A story's changes, with each file parted into its code and its tests.
import type { Change } from "./changes.ts";
import type { Reading } from "./flags.ts";
import { countInlineTests, splitInlineTests } from "./inline-tests.ts";
import { LAYOUT } from "./test-names.ts";
import type { TestPaths } from "./test-paths.ts";

/** One changed file, in two parts. Mostly one of them is empty. */
export interface Parted {
  path: string;
  existed: boolean;
  exists: boolean;
  /** The whole file as it is now. */
  text: string;
  before: { code: string; tests: string };
  after: { code: string; tests: string };
}

type Side = "before" | "after";

/** Lines that import, and do nothing else. */
const IMPORT_LINES = [
  /^(import|from|use|package|\} from) [^;]*;?$/,
  /^((const|let|var) [^=]+= *)?require(_relative)?[ (]["'][^"']*["']\)?(\.\w+)?;?$/,
];

/** A rename is a deletion and an addition, since only one of its names may be a test's. */
export function withoutRenames(changes: Change[]): Change[] {
  return changes.flatMap(({ path, oldPath, before, after }): Change[] =>
    path === oldPath
      ? [{ path, oldPath, before, after }]
      : [
          { path: oldPath, oldPath, before },
          { path, oldPath: path, after },
        ],
  );
}

export function part({ path, before, after }: Change, { textOf }: Reading, isTest: TestPaths): Parted {
  const halves = (blob?: string): Parted["before"] =>
    isTest(path) ? { code: "", tests: textOf(blob) } : splitInlineTests(path, textOf(blob));
  return {
    path,
    existed: Boolean(before),
    exists: Boolean(after),
    text: textOf(after),
    before: halves(before),
    after: halves(after),
  };
}

/** Whether the tests have a line on one side that the other lacks. Formatting and imports make no difference. */
export function hasTestLinesOnly(side: Side, files: Parted[]): boolean {
  const linesOf = (which: Side): string[] =>
    files
      .flatMap((file) => file[which].tests.split("\n"))
      .filter((line) => !IMPORT_LINES.some((pattern) => pattern.test(line.trim())))
      .map((line) => line.replace(LAYOUT, ""));
  const others = linesOf(side === "after" ? "before" : "after");
  const [known, unwrapped] = [new Set(others), others.join("")];
  return linesOf(side).some((line) => !known.has(line) && !unwrapped.includes(line));
}

/** A new file counts even if it only loads the code, unless its lines may have moved there from another. */
export function hasNewTests(files: Parted[]): boolean {
  const tests = files.filter(({ before, after }) => before.tests.trim() || after.tests.trim());
  return hasTestLinesOnly("after", files) || (tests.length > 0 && tests.every(({ existed }) => !existed));
}

/** New tests that cannot run without the code around them, so that no experiment can part the two. */
export function hasBoundTests({ path, existed, before, after }: Parted): boolean {
  if (!existed && after.code && after.tests) return true;
  return countInlineTests(path, after.code) > countInlineTests(path, before.code);
}
