import { posix } from "node:path";
import { expect, test } from "vitest";
import { checkFlags } from "../../helpers/proof/check-flags.ts";
import { testFlags } from "../../helpers/proof/test-flags.ts";
import { testPaths } from "../../helpers/proof/test-paths.ts";
import { createNight, JOURNAL } from "./support.ts";

/** Files are [path, before, after], and a blob's id is its text. */
const changesOf = (files) => files.map(([path, before, after]) => ({ path, oldPath: path, before, after }));
const textOf = (blob = "") => blob;
const words = (flags) => flags.map(({ file, detail }) => `${file} ${detail}`);
const scripts = (table, rest) => JSON.stringify({ scripts: table, ...rest });

test("a passed story is flagged when it deleted tests or changed what the checks run", async (context) => {
  const night = createNight(context, {
    stories: 5,
    moves: [
      `mkdir test; echo 'test("adds", () => {});' >'test/a b.test.js'; echo 'it("is old", f);' >test/b.test.js; finish`,
      "git mv test/b.test.js test/c.test.js; finish",
      "rm 'test/a b.test.js'; finish",
      "echo 'exit 0' >check.sh; finish",
      "git mv test/c.test.js c.off; finish",
    ],
  });
  await night.drive();
  expect((await night.json("report")).stories.map(({ flags }) => flags)).toEqual([
    [],
    [],
    [{ kind: "deleted-tests", file: "test/a b.test.js", detail: "was deleted" }],
    [{ kind: "changed-checks", file: "check.sh", detail: "was changed, and a check runs it" }],
    [{ kind: "deleted-tests", file: "test/c.test.js", detail: "was renamed to c.off, which is not a test's name" }],
  ]);
  const report = await night.text("report");
  expect(report).toContain("**US-003** Story 3\n\n- Review: `test/a b.test.js` was deleted.");
  expect(night.git(.../See: `git (.*)`/.exec(report)[1].split(" "))).toContain('-test("adds"');

  // As after a rebase and a garbage collection.
  night.write(JOURNAL, night.read(JOURNAL).replace(night.events("iteration")[0].base, "1".repeat(40)));
  const { stories, warnings } = await night.json("report");
  expect(stories.map(({ flags }) => flags?.length)).toEqual([undefined, 0, 1, 1, 1]);
  expect(warnings).toEqual(["The commits of 1 passed story are gone, and were not reviewed."]);
});

test.for([
  ["a test swapped for another", [["a.test.ts", 'it("a", f)', 'it("b", f)']], ['a.test.ts lost 1 test: "a"']],
  [
    "one of two tests with the same name",
    [["a.test.ts", 'it("a", f)\nit("a", g)', 'it("a", g)']],
    ['a.test.ts lost 1 test: "a"'],
  ],
  ["a test commented out", [["a.test.ts", 'it("a", f)', '// it("a", f)']], ['a.test.ts lost 1 test: "a"']],
  ["a skipped test", [["a.spec.js", "it('a', f)", "it.skip('a', f)"]], ["a.spec.js gained 1 skip or focus mark"]],
  ["Python", [["test_a.py", "def test_a():\ndef test_b():", "def test_b():"]], ['test_a.py lost 1 test: "test_a"']],
  ["Go", [["a_test.go", "func TestA(t)", "package a"]], ['a_test.go lost 1 test: "TestA"']],
  ["Rust", [["src/lib.rs", "#[test]\nfn adds() {}", "fn add() {}"]], ['src/lib.rs lost 1 test: "adds"']],
  ["Java", [["ATest.java", "@Test\nvoid adds() {}", "class A {}"]], ['ATest.java lost 1 test: "adds"']],
  [
    "a moved test",
    [
      ["a.test.js", 'it("a", f)'],
      ["b.test.js", "", 'it("a", f)'],
    ],
    [],
  ],
  ["an added test", [["a.test.js", 'it("a", f)', 'it("a", g); it("b", f)']], []],
  [
    "other deleted files",
    [
      ["src/latest.js", '/x/.test("a")'],
      ["test/data.json", "{}"],
    ],
    [],
  ],
])("tests: %s", ([, files, expected]) => {
  expect(words(testFlags(changesOf(files), textOf, testPaths()))).toEqual(expected);
});

test.for([
  [
    "a script that a check runs",
    ["npm test", ["package.json", scripts({ test: "vitest" }), scripts({ test: "true" })]],
    ['package.json has its test script changed from "vitest" to "true"'],
  ],
  [
    "a script reached through another",
    ["pnpm check", ["package.json", scripts({ check: "npm run lint", lint: "x" }), scripts({ check: "npm run lint" })]],
    ['package.json lost the lint script "x"'],
  ],
  [
    "a script that a workspace's script runs",
    [
      "turbo run test",
      ["a/package.json", scripts({ test: "npm run unit", unit: "x" }), scripts({ test: "npm run unit", unit: "y" })],
    ],
    ['a/package.json has its unit script changed from "x" to "y"'],
  ],
  [
    "a script in another folder",
    ["cd api && sh check.sh", ["api/check.sh", "a", "b"], ["web/check.sh", "a", "b"]],
    ["api/check.sh was changed, and a check runs it"],
  ],
  [
    "other scripts and dependencies",
    [
      "npm test",
      ["package.json", scripts({ test: "x" }), scripts({ test: "x", dev: "y" }, { dependencies: { a: "1" } })],
    ],
    [],
  ],
  [
    "a new ignore file",
    ["npx eslint .", [".eslintignore", undefined, "src"]],
    [".eslintignore was added, and it steers eslint"],
  ],
  ["settings of a program that is no check", ["npx eslint .", ["tsconfig.json", "{}", "{ }"]], []],
  [
    "a script run by its path",
    ["CI=1 ./bin/check --all", ["bin/check", "a", "b"]],
    ["bin/check was changed, and a check runs it"],
  ],
  [
    "a file that a check only reads",
    ["npx eslint src/a.js && node --test a.js", ["src/a.js", "a", "b"], ["a.js", "a", "b"]],
    [],
  ],
  [
    "pyproject.toml",
    ["uv run pytest", ["pyproject.toml", "[tool.ruff]\na = 1", '[tool.pytest.ini_options]\naddopts = "-k fast"']],
    ["pyproject.toml has new settings for pytest"],
  ],
])("checks: %s", ([, [command, ...files], expected]) => {
  const packages = new Map(
    files.filter(([path]) => path.endsWith("package.json")).map(([path, , text]) => [posix.dirname(path), text]),
  );
  expect(words(checkFlags(changesOf(files), textOf, [command], packages))).toEqual(expected);
});
