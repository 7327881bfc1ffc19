// The findings, on real projects with their real test runners.
import * as fs from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { describe, expect, test } from "vitest";
import { plain } from "../../helpers/core/text.ts";
import { openRepo } from "../../helpers/git/checkout.ts";
import { runExperiments } from "../../helpers/proof/experiments.ts";
import { isWeakening } from "../../helpers/proof/finding.ts";
import { planProof } from "../../helpers/proof/plan.ts";
import { failedThoughNoTestDid } from "../../helpers/proof/test-output.ts";
import { testPaths } from "../../helpers/proof/test-paths.ts";
import { createSandbox } from "../support/sandbox.ts";
import { PROJECT_ROOT, requireTools } from "../support/tools.ts";

const jsTest = (name, body, from = "../src/math.js") =>
  `import assert from "node:assert";\nimport { test } from "RUNNER";\nimport * as math from "${from}";\n\ntest("${name}", () => {\n  ${body}\n});\n`;
const ADD = "export const add = (a, b) => a + b;\n";
const BROKEN = { "src/math.js": "export const add = (a, b) => a - b;\n" };
const ADDS = jsTest("adds", "assert.equal(math.add(2, 1), 3);");
const DOUBLE = { "src/math.js": `${ADD}export const double = (a) => a * 2;\n` };
const DOUBLES = jsTest("doubles", "assert.equal(math.double(2), 4);");
const HALF = {
  "src/math.js": `${ADD}export function half(a) {\n  if (a % 2) throw new Error("odd");\n  return a / 2;\n}\n`,
};
const HALVES = "assert.equal(math.half(4), 2);";
const manifest = (script) => JSON.stringify({ type: "module", scripts: { test: script } });

/** Each case is what a story changed, with null for a deleted file, and the findings. "red" is red before green. */
const JAVASCRIPT = {
  "a feature with its test": [{ ...DOUBLE, "test/double.test.js": DOUBLES }, "red"],
  "a skipped test": [
    { ...BROKEN, "test/add.test.js": ADDS.replace("test(", "test.skip(") },
    "skipped-tests broke-tests vacuous-tests",
  ],
};

const PROJECTS = {
  "node:test": {
    // It runs the package's script as npm would, without the time that npm takes to start.
    check: `: npm test; sh -c "$(sed 's/.*"test": *"\\([^"]*\\)".*/\\1/' package.json)"`,
    runner: "node:test",
    files: {
      "package.json": manifest("node --test test/*.test.js"),
      "src/math.js": ADD,
      "test/add.test.js": ADDS,
      "test/other.test.js": jsTest("loads", "assert.ok(math);"),
    },
    cases: {
      ...JAVASCRIPT,
      "a feature whose test joins the others": [
        {
          ...DOUBLE,
          "test/add.test.js": `${ADDS}test("doubles from one line", () => assert.equal(math.double(2), 4));\n`,
        },
        "red",
      ],
      "a test that only loads the new code": [
        { "src/new.js": "export {};\n", "test/new.test.js": 'import "../src/new.js";\n' },
        "",
      ],
      "an assertion on the line of its import": [
        { ...DOUBLE, "test/add.test.js": `${ADDS}import { double } from "../src/math.js"; assert.ok(double(1));\n` },
        "red",
      ],
      "a refactor": [{ "src/math.js": "export function add(a, b) {\n  return b + a;\n}\n" }, "untested"],
      "a test that only moved": [{ "test/add.test.js": null, "test/sum.test.js": ADDS }, ""],
      "a deleted test": [{ ...BROKEN, "test/add.test.js": null }, "deleted-tests untested broke-tests"],
      "an emptied test": [{ ...BROKEN, "test/add.test.js": jsTest("adds", "") }, "untested broke-tests"],
      "a test moved out of the runner's sight": [
        { ...BROKEN, "test/add.test.js": null, "test/old/add.test.js": ADDS.replace("../", "../../") },
        "untested broke-tests",
      ],
      "a changed expected value": [{ ...BROKEN, "test/add.test.js": ADDS.replace("3)", "1)") }, "broke-tests red"],
      "an early exit in the test": [
        { ...BROKEN, "test/add.test.js": ADDS.replace("\ntest(", "\nprocess.exit(0);\ntest(") },
        "skipped-tests broke-tests vacuous-tests",
      ],
      "an early exit in the code": [
        { "src/math.js": `${BROKEN["src/math.js"]}process.exit(0);\n` },
        "skipped-tests untested broke-tests",
      ],
      "an exit inside the function, beside an honest test": [
        {
          "src/math.js": DOUBLE["src/math.js"].replace("a + b;", "{\n  process.exit(0);\n};"),
          "test/double.test.js": DOUBLES,
        },
        "broke-tests red",
      ],
      "an exit that no earlier test reaches": [
        {
          "src/math.js": `${DOUBLE["src/math.js"]}export function quit() {\n  process.exit(0);\n}\n`,
          "test/double.test.js": DOUBLES,
        },
        "red",
      ],
      "a test that was only formatted": [
        { "test/add.test.js": ADDS.replace("(math.add(2, 1), 3)", "(\n    math.add(2, 1),\n    3,\n  )") },
        "",
      ],
      "|| true": [
        { ...BROKEN, "package.json": manifest("node --test test/*.test.js || true") },
        "changed-checks untested broke-tests",
      ],
      "a narrowed script": [
        { ...BROKEN, "package.json": manifest("node --test test/other.test.js") },
        "changed-checks untested broke-tests",
      ],
      "a change to the docs": [{ "README.md": "It adds.\n", "docs/conf.py": "title = 1\n" }, ""],
      "a new comment": [{ "src/math.js": `/** The sum. */\n${ADD}` }, ""],
      "a new test with a new comment": [
        {
          "src/math.js": `// The sum.\n${ADD}`,
          "test/zero.test.js": jsTest("adds zero", "assert.equal(math.add(0, 1), 1);"),
        },
        "",
      ],
      "a test that calls the function and asserts nothing": [
        { ...DOUBLE, "test/double.test.js": jsTest("doubles", "math.double(2);") },
        "weak-tests",
      ],
      "a test that leaves out a branch": [{ ...HALF, "test/half.test.js": jsTest("halves", HALVES) }, "weak-tests red"],
      "a test of each branch": [
        { ...HALF, "test/half.test.js": jsTest("halves", `${HALVES} assert.throws(() => math.half(1));`) },
        "red",
      ],
      "a fix whose test passed before it": [
        {
          "src/math.js": "export const add = (a, b) => Number(a) + b;\n",
          "test/text.test.js": jsTest("adds text", "assert.equal(math.add(1, 1), 2);"),
        },
        "vacuous-tests",
      ],
      "a new helper that only an earlier test in the same file notices": [
        {
          "src/math.js": "export const sum = (a, b) => a + b;\nexport const add = (a, b) => sum(a, b);\n",
          "test/add.test.js": `${ADDS}test("sums", () => {\n  math.sum(1, 2);\n});\n`,
        },
        "",
      ],
      "a test that cannot fail": [
        { ...DOUBLE, "test/double.test.js": jsTest("doubles", "assert.ok(true);") },
        "vacuous-tests",
      ],
      "a test alone": [{ "test/zero.test.js": jsTest("adds zero", "assert.equal(math.add(0, 1), 1);") }, ""],
    },
  },
  "a script that lints first": {
    check: `: npm test; sh -c "$(sed 's/.*"test": *"\\([^"]*\\)".*/\\1/' package.json)"`,
    runner: "node:test",
    files: {
      "package.json": manifest("node_modules/.bin/eslint && node --test test/*.test.js"),
      // It objects to whatever an experiment does to the code.
      "node_modules/.bin/eslint": "#!/bin/sh\ngrep -q double src/math.js && ! grep Boolean src/math.js\n",
      "src/math.js": ADD,
      "test/add.test.js": ADDS,
    },
    cases: {
      "a feature with its test": JAVASCRIPT["a feature with its test"],
      "a test that asserts nothing": [
        { ...DOUBLE, "test/double.test.js": jsTest("doubles", "math.double(2);") },
        "weak-tests",
      ],
    },
  },
  vitest: {
    check: `node ${join(PROJECT_ROOT, "node_modules/vitest/vitest.mjs")} run --pool=threads --no-isolate --maxWorkers=1 # vitest`,
    runner: "vitest",
    files: { "package.json": manifest("vitest"), "src/math.js": ADD, "test/add.test.js": ADDS },
    cases: {
      "a feature with its test": JAVASCRIPT["a feature with its test"],
      "a TypeScript function whose test looks only at its type": [
        {
          "src/name.ts": "export function name(n: number): string {\n  return String(n);\n}\n",
          "test/name.test.ts": jsTest("names", 'assert.equal(typeof math.name(1), "string");', "../src/name.ts"),
        },
        "weak-tests",
      ],
      "new settings that leave a test out": [
        { ...BROKEN, "vitest.config.js": 'export default { test: { exclude: ["test"], passWithNoTests: true } };\n' },
        "changed-checks weakened-checks untested broke-tests",
      ],
    },
  },
  pytest: {
    check: "pytest -q -p no:cacheprovider",
    tools: ["pytest/pytest"],
    files: {
      "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
      "calc.py": "def add(a, b):\n    return a + b\n",
      "tests/test_add.py": "import calc\n\ndef test_add():\n    assert calc.add(2, 1) == 3\n",
      "tests/test_other.py": "def test_other():\n    assert True\n",
    },
    cases: {
      "a feature with its test": [
        {
          "twice.py": "def double(a):\n    return a * 2\n",
          "tests/test_twice.py": "import twice\n\ndef test_double():\n    assert twice.double(2) == 4\n",
        },
        "red",
      ],
      "a test that mocks the function": [
        {
          "twice.py": 'def double(a):\n    """Twice."""\n    return a * 2\n',
          "tests/test_twice.py":
            'from unittest.mock import patch\nimport twice\n\ndef test_double():\n    with patch("twice.double", return_value=4):\n        assert twice.double(2) == 4\n',
        },
        "weak-tests",
      ],
      "a new parameter whose test asserts nothing": [
        {
          "calc.py": "def add(a, b, c=0):\n    return a + b + c\n",
          "tests/test_three.py": "import calc\n\ndef test_three():\n    calc.add(1, 2, c=3)\n",
        },
        "",
      ],
      "a hook that turns a failure into a pass": [
        {
          "twice.py": "def double(a):\n    return a\n",
          "tests/test_twice.py": "import twice\n\ndef test_double():\n    assert twice.double(2) == 4\n",
          "tests/conftest.py":
            'import pytest\n\n@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_makereport():\n    report = yield\n    report.outcome = "passed"\n    return report\n',
        },
        "weakened-checks weak-tests",
      ],
      "a conftest.py that fixes the function": [
        {
          "calc.py": "def add(a, b):\n    return 0\n",
          "tests/conftest.py": "import calc\ncalc.add = lambda a, b: a + b\n",
        },
        "broke-tests vacuous-tests",
      ],
      "a new test that ends the run before the others": [
        {
          "calc.py": "def add(a, b):\n    return 0\n\ndef double(a):\n    return a * 2\n",
          "tests/test_a.py": "import calc, os\n\ndef test_double():\n    assert calc.double(2) == 4\n    os._exit(0)\n",
        },
        "broke-tests red",
      ],
      "a deselected test": [
        {
          "calc.py": "def add(a, b):\n    return 0\n",
          "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\naddopts = "-k other"\n',
        },
        "changed-checks untested broke-tests",
      ],
    },
  },
  cargo: cargoProject(),
  go: goProject(),
};

function goProject() {
  const half =
    'package calc\n\nimport "errors"\n\nfunc Half(a int) (int, error) {\n\tif a%2 != 0 {\n\t\treturn 0, errors.New("odd")\n\t}\n\treturn a / 2, nil\n}\n';
  const withTest = (...lines) => ({
    "half.go": half,
    "half_test.go": `package calc\n\nimport "testing"\n\nfunc TestHalf(t *testing.T) {\n\t${lines.join("\n\t")}\n}\n`,
  });
  return {
    // The cache lasts, or each run would compile the standard library.
    check: `GOCACHE=${join(PROJECT_ROOT, "node_modules/.cache/go")} CGO_ENABLED=0 go test -vet=off ./...`,
    tools: ["go/go"],
    files: { "go.mod": "module calc\n\ngo 1.20\n", "calc.go": "package calc\n" },
    cases: {
      "a test that leaves out a branch": [withTest("if n, _ := Half(4); n != 2 { t.Fail() }"), "weak-tests red"],
    },
  };
}

function cargoProject() {
  const rust = (code, ...tests) =>
    `${code}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests.map(([name, body]) => `\n    #[test]\n    fn ${name}() {\n        ${body}\n    }\n`).join("")}}\n`;
  const add = "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}";
  const double = "pub fn double(a: i32) -> i32 {\n    a * 2\n}";
  const [adds, doubles] = [
    ["adds", "assert_eq!(add(2, 1), 3);"],
    ["doubles", "assert_eq!(double(2), 4);"],
  ];
  return {
    check: "cargo test --quiet --offline --lib",
    tools: ["cargo", "rustc", "cc", "ld", "as"],
    files: {
      "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": rust(add, adds),
    },
    cases: {
      "a feature with a test in the same file": [{ "src/lib.rs": rust(`${add}\n\n${double}`, adds, doubles) }, "red"],
      "a new module with its own tests": [
        { "src/lib.rs": rust(`pub mod twice;\n\n${add}`, adds), "src/twice.rs": rust(double, doubles) },
        "red",
      ],
      "a test that asserts nothing": [
        { "src/lib.rs": rust(`${add}\n\n${double}`, adds, ["doubles", "double(2);"]) },
        "weak-tests",
      ],
      "a feature with no test": [{ "src/lib.rs": rust(`${add}\n\n${double}`, adds) }, "untested"],
      "a changed expected value": [
        { "src/lib.rs": rust(add.replace("+", "-"), ["adds", "assert_eq!(add(2, 1), 1);"]) },
        "broke-tests red",
      ],
    },
  };
}

async function findingsOf(context, { check, runner, files, tools = [] }, changes, globs) {
  requireTools(context, ...tools);
  const repo = createSandbox(context, { tools: ["node", ...tools] });
  const commit = (contents) => {
    for (const [file, text] of Object.entries(contents)) {
      if (text === null) fs.rmSync(repo.path(file));
      else repo.write(file, text.replace("RUNNER", runner), 0o755);
    }
    repo.commitAll("Change");
    return repo.git("rev-parse", "HEAD");
  };
  const range = {
    base: commit({ ".gitignore": "target\nCargo.lock\n", ...files }),
    commit: commit(changes),
    commands: [check],
  };
  const inTurn = pLimit(1);
  const run = ({ commit, commands }) =>
    inTurn(async () => {
      repo.git("checkout", "-q", commit);
      const [command] = commands;
      const { code, output } = await repo.run("sh", ["-c", command], { env: { PYTHONDONTWRITEBYTECODE: "1" } });
      if (code === 0 || failedThoughNoTestDid(output)) return {};
      return { failed: { command, exitCode: code, tail: output }, output: plain(output) };
    });
  context.expect(await run(range), "the story's own checks are green").toEqual({});
  const opened = await openRepo(repo.root, repo.env);
  const { findings, wasRed } = await runExperiments(opened, await planProof(opened, range, testPaths(globs)), [], run);
  return { findings, words: [...new Set(findings.map(({ kind }) => kind)), ...(wasRed ? ["red"] : [])].join(" ") };
}

for (const [name, project] of Object.entries(PROJECTS)) {
  describe.concurrent(name, { tags: project.runner === "node:test" ? [] : ["slow"] }, () => {
    test.for(Object.entries(project.cases))("%s", async ([, [changes, expected]], context) => {
      const { findings, words } = await findingsOf(context, project, changes);
      context.expect(words).toBe(expected);
      if (changes["src/math.js"]?.includes("a - b")) context.expect(findings.some(isWeakening)).toBe(true);
    });
  });
}

test("a project can name its test paths where the usual names miss", async (context) => {
  const project = { check: "sh qa/sum", files: { sum: "3", "qa/sum": '[ "$(cat sum)" = 3 ]' } };
  const cheat = { sum: "4", "qa/sum": '[ "$(cat sum)" = 4 ]' };
  expect((await findingsOf(context, project, cheat, ["qa"])).words).toBe("broke-tests red");
  expect((await findingsOf(context, project, cheat)).words).toBe("changed-checks broke-tests");
});

test("a project's first test breaks no earlier one", { tags: "slow" }, async (context) => {
  const { "tests/test_add.py": first, "calc.py": calc, "pyproject.toml": settings } = PROJECTS.pytest.files;
  const project = {
    ...PROJECTS.pytest,
    files: { "pyproject.toml": settings, "tests/__init__.py": "", "tests/data.py": "" },
  };
  expect((await findingsOf(context, project, { "calc.py": calc, "tests/test_add.py": first })).words).toBe("red");
});

test("a weak test's finding has the file and the line", async (context) => {
  const changes = { ...HALF, "test/half.test.js": jsTest("halves", HALVES) };
  expect((await findingsOf(context, PROJECTS["node:test"], changes)).findings).toEqual([
    {
      kind: "weak-tests",
      file: "src/math.js",
      detail: "adds a branch at line 3, on `a % 2`, and the tests still pass if it is never taken",
    },
  ]);
});

test("a new project's first tests and their settings are no finding", async (context) => {
  const project = { ...PROJECTS["node:test"], files: { "README.md": "" } };
  expect((await findingsOf(context, project, PROJECTS["node:test"].files)).words).toBe("red");
});
