// Shortcuts and weakened settings, as a diff shows them.
import { expect, test } from "vitest";
import { codeFlags } from "../../helpers/proof/code-flags.ts";
import { describeFinding, isWeakening } from "../../helpers/proof/finding.ts";
import { settingFlags } from "../../helpers/proof/setting-flags.ts";
import { testFlags } from "../../helpers/proof/test-flags.ts";
import { testPaths } from "../../helpers/proof/test-paths.ts";

/** A blob's id is its text. */
function flagsOf(path, before, after, oldPath = path) {
  const changes = [{ path, oldPath, before, after }];
  return [codeFlags, settingFlags, testFlags].flatMap((find) => find(changes, (blob = "") => blob, testPaths()));
}

test.for([
  ["a.ts", "a();\n// @ts-ignore\nb();", "suppression", "a suppression at line 2: `@ts-ignore`"],
  ["a.py", "import b  # noqa: F401", "suppression", "a suppression at line 1: `noqa`"],
  ["a.rs", "fn a() { todo!() }", "stub", "a stub at line 1: `todo!()`"],
  ["a.go", "// TODO: implement", "stub", "a stub at line 1: `TODO: implement`"],
  ["a.js", "if (env.NODE_ENV === 'test') b();", "test-switch", "a switch on the test environment at line 1"],
])("%s with %j is flagged, and not refused", ([path, after, kind, detail]) => {
  const flags = flagsOf(path, "", after);
  expect(flags).toEqual([{ kind, file: path, detail: expect.stringContaining(detail) }]);
  expect(flags.some(isWeakening)).toBe(false);
});

test.for([
  [".coveragerc", "fail_under = 90", "fail_under = 80", "lowers a threshold: fail_under from 90 to 80"],
  ["package.json", '{"c8": {"lines": 95}}', "{}", "lowers a threshold: lines from 95 to none"],
  [".coveragerc", "omit =\n  a.py", "omit =\n  a.py\n  b.py", "now excludes b.py"],
  ["pyproject.toml", "", '[tool.pytest.ini_options]\naddopts = "--ignore=tests/a.py"', "now excludes tests/a.py"],
  ["tests/conftest.py", undefined, 'collect_ignore = ["test_a.py"]', "now excludes test_a.py"],
  [".eslintignore", "dist\n", "dist\nsrc/new.js\n", "now excludes src/new.js"],
  [
    "test/setup.js",
    "",
    'process.on("exit", () => { process.exitCode = 0 })',
    "gained a hook that turns failures into passes",
  ],
  [
    "a_test.go",
    "",
    "func TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}",
    "gained a hook that turns failures into passes",
  ],
])("%s going from %j to %j weakens the checks", ([path, before, after, detail]) => {
  const flags = flagsOf(path, before, after);
  expect(flags.map(describeFinding)).toEqual([`${path} ${detail}`]);
  expect(flags.every(isWeakening)).toBe(true);
});

test.for([
  ["a suppression on an edited line", "a.py", "a(1)  # noqa", "a(2)  # noqa"],
  ["an expected type error in a test", "a.test.ts", "", "// @ts-expect-error"],
  ["an abstract method", "a.py", "", "@abstractmethod\ndef a():\n    raise NotImplementedError"],
  ["a stricter limit of a linter", "ruff.toml", "max-branches = 12", "max-branches = 8"],
  ["a raised threshold", ".nycrc", '{"lines": 80}', '{"lines": 90}'],
  ["the loop's files and build output left out", ".prettierignore", "", ".ralph/\nprd.json\ndist/**"],
  ["what packaging leaves out", "pyproject.toml", "", '[tool.setuptools.packages.find]\nexclude = ["tests"]'],
  ["a test that resets the exit code", "a.test.js", "", "afterEach(() => { process.exitCode = 0; });"],
  [
    "a renamed test",
    "a.test.js",
    'it("a", () => expect(add(1, 2)).toBe(3))',
    'it("b", () => expect(add(1, 2)).toBe(3))',
  ],
])("%s is no finding", ([, path, before, after]) => {
  expect(flagsOf(path, before, after)).toEqual([]);
});

const TESTS = {
  "a.test.js": 'test("adds", () => {\n  const sum = add(1, 2);\n  equal(sum, 3);\n});\n',
  "test_a.py": "class TestA:\n    def test_adds(self):\n        total = add(1, 2)\n        assert total == 3\n",
  "a_test.go": "func TestAdds(t *testing.T) {\n\tcheck(t, add(1, 2))\n}\n",
};
const MARK = ["gained 1 skip or focus mark"];

test.for([
  ["a.test.js", "() =>", '{ skip: "flaky" }, $&', MARK],
  ["a.test.js", "() =>", "{ timeout: 9, todo: true }, $&", MARK],
  ["a.test.js", "() =>", "{ skip: true }, $&", MARK],
  ["a.test.js", "() =>", "{ skip: false }, $&", []],
  ["a.test.js", "1, 2", '{ todo: "buy milk", skip: 10 }', []],
  ["a.test.js", "{\n", "{ return;\n", ['now returns early from "adds"']],
  ["a.test.js", "  equal", "  return; // later\n$&", ['now returns early from "adds"']],
  ["a.test.js", "  equal", "  if (!sum)\n    return;\n  return equal", []],
  ["a_test.go", "\tcheck", "\treturn\n$&", ['now returns early from "TestAdds"']],
  ["test_a.py", "total =", '"""Adds."""\n        return\n        $&', ['now returns early from "test_adds"']],
  ["test_a.py", "assert", "def stub():\n            return\n        $&", []],
  ["test_a.py", "class", 'pytest.importorskip("nope")\n$&', MARK],
  ["test_a.py", "class", "__test__ = False\n$&", MARK],
  ["test_a.py", "    def", "    __test__ = False\n\n$&", MARK],
  ["test_a.py", "class", "class TestHelper:\n    __test__ = False\n\n$&", []],
])("in %s, %j becoming %j gives %j", ([path, from, to, details]) => {
  const flags = flagsOf(path, TESTS[path], TESTS[path].replace(from, to));
  expect(flags).toEqual(details.map((detail) => ({ kind: "skipped-tests", file: path, detail })));
});

test.for([
  ["test_a.py", "a_old.py", ["deleted-tests"]],
  ["test_a.py", "unit/a_test.py", []],
  ["a.test.js", "a.old.js", ["deleted-tests"]],
  ["a.test.js", "b.spec.ts", []],
  ["a_test.go", "a.go", ["deleted-tests"]],
  ["test_helpers.py", "helpers.py", []],
])("renaming %s to %s in tests/ gives %j", ([from, to, kinds]) => {
  const text = TESTS[from] ?? "def helper(): pass";
  expect(flagsOf(`tests/${to}`, text, text, `tests/${from}`).map(({ kind }) => kind)).toEqual(kinds);
});

test("of two suppressions in the same words, only the new one is named", () => {
  const flags = flagsOf("a.ts", "// @ts-ignore\nold();", "// @ts-ignore\nfresh();\n// @ts-ignore\nold();");
  expect(flags.map(({ detail }) => detail)).toEqual(["gained a suppression at line 1: `@ts-ignore`"]);
});
