// Which files are tests.
import picomatch from "picomatch";

export type TestPaths = (path: string) => boolean;

const CODE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|swift|exs?|dart|c|cc|cpp|sh|bats|feature)$/;
const USUAL_NAMES =
  /(^|\/)(tests?|specs?|__tests__|e2e)\/|[._-](test|spec|cy)(-d)?\.\w+$|(^|\/)tests?([_-][^/]*)?\.\w+$|Tests?\.\w+$/;
/** What tests compare with or lean on. */
const TEST_DATA = /(^|\/)(__snapshots__|__mocks__|__fixtures__|testdata)\/|\.snap$|(^|\/)conftest\.py$/;
/** A folder named specs often holds plans, and a file named test.yml a workflow. */
const NOT_TESTS = /(^|\/)specs?\/.*\.md$|^\.github\//;

/** The names by which runners find a test. A folder such as tests/ also holds files that they pass over. */
const COLLECTED_NAMES = [
  /(^|\/)(test_\w*|tests|\w+_test)\.py$/,
  /(^|\/)[^/_.][^/]*_test\.go$/,
  /([._-](test|spec|cy)|(^|\/)(test|test-[^/]*|__tests__\/.*))\.[cm]?[jt]sx?$/,
  /(_test|_spec|(^|\/)test_\w+)\.(rb|exs|dart)$/,
  /(Tests?|IT|(^|\/)Test\w*)\.(java|php)$/,
];

export function hasCollectedName(path: string): boolean {
  return COLLECTED_NAMES.some((name) => name.test(path));
}

/** Code that nobody ships, and so nobody tests. */
const BESIDE_THE_PRODUCT = /(^|\/)(docs?|examples?|bench(es|marks?)?)\/|(^|\/)\.|\.(config|bench|d)\.\w+$/;

export function isProductCode(path: string): boolean {
  return isCode(path) && !BESIDE_THE_PRODUCT.test(path);
}

export function isCode(path: string): boolean {
  return CODE.test(path);
}

/** Tests and their data, by the usual names and by the project's own globs. A glob may name a folder. */
export function testPaths(globs: string[] = []): TestPaths {
  const named = globs.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]);
  const isNamed = picomatch(named, { dot: true });
  return (path) => isNamed(path) || TEST_DATA.test(path) || (USUAL_NAMES.test(path) && !NOT_TESTS.test(path));
}
