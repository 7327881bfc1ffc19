// What the experiments do to a story's code, and how long they may take.
import { expect, test } from "vitest";
import { openRepo } from "../../helpers/git/checkout.ts";
import { runExperiments } from "../../helpers/proof/experiments.ts";
import { planMutations } from "../../helpers/proof/mutations.ts";
import { planProof } from "../../helpers/proof/plan.ts";
import { outlineOf } from "../../helpers/proof/syntax/outline.ts";
import { testPaths } from "../../helpers/proof/test-paths.ts";
import { createSandbox } from "../support/sandbox.ts";

async function mutationsOf(path, before, text) {
  return planMutations([{ path, text, before: await outlineOf(path, before), after: await outlineOf(path, text) }]);
}

test.for([
  ["a.js", "/* é😀 */ exports.a = () => 1;", "/* é😀 */ exports.a = () => Boolean(1) ? (undefined) : (1);"],
  [
    "a.ts",
    "class A { constructor() { b(); } async a(): Promise<string> { c(); } }",
    'class A { constructor() { b(); } async a(): Promise<string> { if (Boolean(1)) return Promise.resolve("") as never; c(); } }',
  ],
  ["a.py", 'def é() -> int:\n    """Doc."""\n    b()\n', 'def é() -> int:\n    """Doc."""\n    return 0\n    b()\n'],
  ["a.py", "def a(): yield 1\n", "def a(): return; yield 1\n"],
  [
    "a.go",
    "func (r *R) A() (T, error) { b() }\n",
    "func (r *R) A() (T, error) { if true { return *new(T), *new(error) }; b() }\n",
  ],
  [
    "a.rs",
    "fn a() -> Result<u8, E> { b() }",
    "fn a() -> Result<u8, E> { if true { return Ok(Default::default()); } b() }",
  ],
])("a new function in %s returns at once: %j", async ([path, text, expected]) => {
  expect((await mutationsOf(path, "", text)).emptied.rewritten.get(path)).toBe(expected);
});

test.for([
  ["renamed", "a.js", "function a() { return 1; }", "function b() { return 1; }"],
  ["changed", "a.py", "def a(): return 1\n", "def a(): return 2\n"],
  ["abstract", "a.py", "", "def a(): ...\n"],
  ["a test", "a.rs", "", "#[test]\nfn a() { b() }"],
  ["of a type with no empty value", "a.rs", "", "fn a() -> Own { b() }"],
])("a function that is %s is not emptied", async ([, path, before, text]) => {
  expect((await mutationsOf(path, before, text)).emptied).toBeUndefined();
});

test("two new branches are knocked out, and first one that refuses its input", async () => {
  const code = (...lines) => `function a() {\n${lines.join("\n")}\n}`;
  const old = "if (old) throw 1;";
  const { knockouts } = await mutationsOf(
    "a.js",
    code(old),
    code(old, "if (b) b();", "if (c) c();", "if (d) throw 2;"),
  );
  expect(knockouts.map(({ condition }) => condition)).toEqual([
    "without the branch at a.js:5",
    "without the branch at a.js:3",
  ]);
});

test("experiments start together, get three times the tests' time, and show nothing by running out of it", async (context) => {
  const repo = createSandbox(context);
  const commit = (code, test) => {
    repo.write("a.js", code);
    repo.write("a.test.js", test);
    repo.commitAll("Change");
    return repo.git("rev-parse", "HEAD");
  };
  const range = { base: commit("", 'it("a", f)'), commit: commit("function b() { c(); }", 'it("a", f)\nit("b", b)') };
  const opened = await openRepo(repo.root, repo.env);
  const plan = await planProof(opened, { ...range, commands: ["eslint .", "jest"] }, testPaths());
  const baseline = [
    { command: "eslint .", seconds: 100 },
    { command: "jest", seconds: 20 },
  ];
  const started = [];
  let release = () => {};
  const bothStarted = new Promise((resolve) => {
    release = resolve;
  });
  const evidence = await runExperiments(opened, plan, baseline, async ({ commands, timeoutSeconds, mustBeSure }) => {
    if (started.push([mustBeSure, commands, timeoutSeconds]) === 2) release();
    await bothStarted;
    return { failed: { command: "jest", timedOut: true }, output: "● b" };
  });
  expect(started.sort()).toEqual([
    [false, ["jest"], 60],
    [true, ["jest"], 60],
  ]);
  expect(evidence).toMatchObject({ findings: [], wasRed: false, seen: "with b emptied, the tests ran out of time" });
});
