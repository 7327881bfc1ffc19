import { countOf, listOf } from "../../helpers/wording.ts";
import type { Change } from "./changes.ts";

interface TestFlag {
  kind: "deleted-tests" | "skipped-tests";
  file: string;
  detail: string;
}

const CODE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|swift|exs?|dart|c|cc|cpp|sh|bats|feature)$/;
const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests__|e2e)\/|[._-](test|spec|cy)\.\w+$|(^|\/)tests?([_-][^/]*)?\.\w+$|Tests?\.\w+$/;

/** Each captures a test's name last. */
const TEST_NAMES = [
  /(?<![\w.])(?:it|test)(?:\.\w+)?[( ]\s*(["'`])(.+?)\1/g,
  /\bdef (test\w*)/g,
  /\bfunc ([Tt]est\w+)/g,
  /#\[(?:\w+::)?test\][^{]{0,200}?\bfn (\w+)/g,
  /(?:@Test\b|\[(?:Fact|Test)\])[^{]{0,200}?\b(?:void|fun|Task) (\w+)/g,
];
const SKIP_MARKS =
  /\b(?:it|test|describe|t)\.(?:skip|only|todo|Skipf?|SkipNow)\b|\b(?:xit|xtest|xdescribe)[( ]|\bskip: true|\b(?:pytest|pytest\.mark|unittest)\.(?:skip|xfail)|#\[ignore|@Disabled|@Ignore/g;

function isTestFile(path: string): boolean {
  return CODE.test(path) && TEST_PATH.test(path);
}

/** Rust keeps its tests in the files that they test. */
export function mayHoldTests({ path, oldPath }: Change): boolean {
  return isTestFile(path) || isTestFile(oldPath) || path.endsWith(".rs");
}

/** A test that moved to another file is not deleted. One that was renamed cannot be told from one that was. */
export function testFlags(changes: Change[], textOf: (blob?: string) => string): TestFlag[] {
  const files = changes.filter(mayHoldTests).map((change) => {
    const isGone = isTestFile(change.oldPath) && !(change.after && isTestFile(change.path));
    const [before, after] = [textOf(change.before), isGone ? "" : textOf(change.after)];
    return { change, isGone, before, after, had: namesIn(before), has: namesIn(after) };
  });
  const arrived = new Set(files.flatMap(({ had, has }) => [...has].filter((name) => !had.has(name))));

  return files.flatMap(({ change, isGone, before, after, had, has }): TestFlag[] => {
    const lost = [...had].filter((name) => !has.has(name) && !arrived.has(name));
    const file = change.oldPath;
    if (isGone) {
      const detail = change.after ? `was renamed to ${change.path}, which is not a test's name` : "was deleted";
      return lost.length > 0 || had.size === 0 ? [{ kind: "deleted-tests", file, detail }] : [];
    }
    const skips = (after.match(SKIP_MARKS)?.length ?? 0) - (before.match(SKIP_MARKS)?.length ?? 0);
    const flags: TestFlag[] = [];
    if (lost.length > 0) {
      const names = listOf(
        lost.map((name) => `"${name}"`),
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

function namesIn(code: string): Set<string> {
  const live = code.replace(/^[ \t]*(\/\/|#(?!\[)).*$/gm, "");
  return new Set(TEST_NAMES.flatMap((pattern) => [...live.matchAll(pattern)].map((match) => match.at(-1) ?? "")));
}
