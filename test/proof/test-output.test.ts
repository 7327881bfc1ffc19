// What the experiments make of a runner's output, and which checks they run.
import { expect, test } from "vitest";
import { failedOwnTest } from "../../helpers/proof/own-tests.ts";
import { testCommands, withoutInspectingScripts } from "../../helpers/proof/test-commands.ts";
import { excerptOfFailure, failedThoughNoTestDid } from "../../helpers/proof/test-output.ts";

const MISSED = "ERROR: Coverage for lines (90%) does not meet global threshold (100%)";

test.for([
  ['Jest: "global" coverage threshold for lines (100%) not met: 95%\nTests: 4 passed, 4 total', true],
  [MISSED, true],
  ["# fail 0\nError: 90.00% line coverage does not meet threshold of 100%.", true],
  ["FAIL Required test coverage of 100% not reached. Total coverage: 90.00%\n3 passed in 0.1s", true],
  [`TypeError: logged on purpose\n  3 passing\n${MISSED}`, true],
  ["no tests ran in 0.01s", true],
  ["No test files found, exiting with code 1", true],
  ["FAIL Required test coverage of 100% not reached. Total coverage: 90.00%\n1 failed, 2 passed in 0.1s", false],
  [`  1 failing\n${MISSED}`, false],
  [`SyntaxError: The requested module does not provide an export named 'add'\n${MISSED}`, false],
  ["# fail 1\nError: 90.00% line coverage does not meet threshold of 100%.", false],
  ["SyntaxError: Unexpected token", false],
])("after %j no test has failed: %s", ([output, expected]) => {
  expect(failedThoughNoTestDid(output)).toBe(expected);
});

test("the excerpt of a failure names the test that failed", () => {
  const end = `${"ok passes\n".repeat(50)}# fail 1`;
  expect(excerptOfFailure(`ok first\nnot ok 2 adds\n  expected: 3\n${end}`, end)).toMatch(
    /^not ok 2 adds\n.*expected: 3/,
  );
  expect(excerptOfFailure("a\nSyntaxError", "SyntaxError")).toBe("SyntaxError");
});

const OWN = { names: ["halves", "test_half"], files: ["test/math.test.js"], others: ["adds", "halves twice"] };

test.for([
  ["Jest", "FAIL test/math.test.js\n  ● math › halves", "halves"],
  ["Mocha", "  math\n    ✔ adds\n    1) halves", "halves"],
  ["unittest", "FAIL: test_half (test_math.Math)", "test_half"],
  ["tape", "# rows\nnot ok 3 should be equal\n  at: Test (/a/test/math.test.js:4:3)", "test/math.test.js"],
  ["an earlier test in its file", "FAIL test/math.test.js\n  ● math › adds", undefined],
  ["a test with a longer name", "not ok 1 - halves twice", undefined],
  ["another file", "not ok 1 - connects\n  at test/net.test.js:1\nok 2 - halves\n  at test/math.test.js", undefined],
  ["a linter", "test/math.test.js\n  3:1  error  'halves' is not defined\n\n✖ 1 problem", undefined],
])("the story's own failed test, in the output of %s", ([, output, expected]) => {
  expect(failedOwnTest(OWN, "npm test", output)).toBe(expected);
});

const PACKAGE = JSON.stringify({
  scripts: {
    style: "eslint . && prettier -c .",
    lint: "node house-rules.js",
    pretest: "npm run style",
    test: "tsc && jest",
    build: "tsup",
  },
});

test.for([
  [
    ["npm run style", "npm run build", "npm test", "npx tsc --noEmit", "npm run build"],
    ["npm run build", "npm test"],
  ],
  [["uv run ruff check . && uv run pytest -k 'a && b'", "python -m mypy ."], ["uv run pytest -k 'a && b'"]],
  [["go vet ./...", "cargo clippy", "make lint", "git log -1 --format=%s | grep -E '^(feat|fix)'"], []],
  [
    ["sh check.sh", "make check", "eslint .; jest"],
    ["sh check.sh", "make check", "eslint .; jest"],
  ],
  [["pnpm lint && oxfmt --check . && tsgo --noEmit && clang-format -n a.c && vitest"], ["vitest"]],
  [
    ["pytest tests/format", "node test/lint", "./test-format"],
    ["pytest tests/format", "node test/lint", "./test-format"],
  ],
  [["cd web && npm run style"], ["cd web && npm run style"]],
])("of the checks %j, an experiment runs %j", ([checks, expected]) => {
  expect(testCommands(checks, PACKAGE).map(({ command }) => command)).toEqual(expected);
});

test("in an experiment, no linter or type checker in a script keeps the tests from running", () => {
  expect(JSON.parse(withoutInspectingScripts(PACKAGE, new Set(["pretest", "test"]))).scripts).toEqual({
    ...JSON.parse(PACKAGE).scripts,
    pretest: "cd .",
    test: "(tsc || cd .) && jest",
  });
});
