import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { isBranchName } from "../../helpers/backlog/branch-name.ts";
import { findCycle } from "../../helpers/backlog/cycle.ts";
import { nearMisses } from "../../helpers/backlog/near-misses.ts";
import { SCHEMA } from "../../helpers/backlog/schema.ts";
import { prdProblems, summarizeProblems } from "../../helpers/backlog/validate.ts";
import { formatPrd } from "../../helpers/core/prd.ts";
import { findTool, PROJECT_ROOT } from "../support/tools.ts";

const EXAMPLE = readFileSync(join(PROJECT_ROOT, "templates/prd.json.example"), "utf8");

/** The example with the value at a dotted path replaced. */
function exampleWith(path, value) {
  const prd = JSON.parse(EXAMPLE);
  const keys = path.split(".");
  keys.slice(0, -1).reduce((parent, key) => parent[key], prd)[keys.at(-1)] = value;
  return JSON.parse(JSON.stringify(prd));
}

test("the schema is a sound one, and the example is valid and as we would write it", () => {
  expect(new Ajv().validateSchema(SCHEMA)).toBe(true);
  expect(prdProblems(JSON.parse(EXAMPLE))).toEqual([]);
  expect(formatPrd(JSON.parse(EXAMPLE))).toBe(EXAMPLE);
});

test.for([
  ["project", undefined, "project is missing"],
  ["branchName", "a b", 'branchName "a b" is not a name that git accepts'],
  ["runner.args", [], "runner.args must not be empty"],
  ["runner.stdin", "yes", 'runner.stdin must be true or false, not "yes"'],
  ["loop.budgetUsd", 0, "loop.budgetUsd must be more than 0"],
  ["userStories", [], "userStories must not be empty"],
  ["userStories.1", null, "story number 2 must be an object, not null"],
  ["userStories.1.id", undefined, "story number 2: id is missing"],
  ["userStories.1.id", "US-2", "story US-2: id must be US- and three or more digits"],
  ["userStories.1.priority", 1.5, "story US-002: priority must be a whole number, not 1.5"],
  ["userStories.1.priority", 0, "story US-002: priority must be 1 or more"],
  ["userStories.1.status", "done", 'story US-002: status must be todo, in_progress, passed or blocked, not "done"'],
  ["userStories.0.acceptanceCriteria.1", "", "story US-001: acceptanceCriteria item 2 must not be empty"],
  ["userStories.1.dependsOn", ["US-009"], "story US-002 depends on US-009, which does not exist"],
  ["userStories.0.dependsOn", ["US-002"], "stories depend on each other in a cycle: US-001 -> US-002 -> US-001"],
])("%s set to %j is reported as %j", ([path, value, problem]) => {
  expect(prdProblems(exampleWith(path, value))).toEqual([problem]);
});

test("a repeated id, a document that is no object, and a long list of problems are reported briefly", () => {
  expect(prdProblems(exampleWith("userStories.1.id", "US-001"))).toContain("more than one story has the id US-001");
  expect(prdProblems(7)).toEqual(["the document must be an object, not 7"]);
  expect(summarizeProblems(prdProblems({}))).toMatch(/^project is missing; .*; and 2 more$/);
});

test("a very long chain of dependencies is no cycle until it closes", () => {
  const chain = Array.from({ length: 20_000 }, (_, index) => ({ id: `${index}`, dependsOn: [`${index + 1}`] }));
  expect(findCycle(chain)).toBeUndefined();
  expect(findCycle([...chain, { id: "20000", dependsOn: ["19999"] }])).toEqual(["19999", "20000", "19999"]);
});

test.for([
  ["loop.max_iterations", "maxIterations"],
  ["userStories.0.note", "notes"],
  ["userStories.1.dependOn", "dependsOn"],
  ["runner.arg", "args"],
  ["Loop", "loop"],
  ["userStories.0.owner", undefined],
  ["$schema", undefined],
])("the unknown field %s is taken for a slip for %s", ([path, meant]) => {
  expect(nearMisses(exampleWith(path, 1))).toEqual(meant ? [expect.stringContaining(`Did you mean "${meant}"?`)] : []);
});

test("a branch name is valid exactly when git says so", () => {
  const names =
    "a a/b é/待 a.b a-@ a{b a.lock.x #1 HEAD a/HEAD -a a/-b /a a/ a//b a. a./b .a a/.b a..b a.lock a.lock/b a@{b a~ a^ a: a? a* a[ a\\b";
  for (const name of [...names.split(" "), "", "a b", "a\tb", "a\x7f", "a\n"]) {
    const { status } = spawnSync(findTool("git"), ["check-ref-format", "--branch", name]);
    expect(isBranchName(name), name).toBe(status === 0);
  }
});
