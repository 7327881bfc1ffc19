import { readdirSync } from "node:fs";
import { test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { createRun } from "../support/run.ts";
import { cli } from "../verbs/support.ts";

test("--dry-run shows the order, and bad input gets a cause, with nothing changed", async (context) => {
  const run = createRun(context, {
    stories: [{}, { dependsOn: ["US-001"] }, { model: "own" }],
    loop: { setup: "make deps", fallbacks: [{ command: "spare", args: ["{PROMPT}"] }] },
  });
  const before = run.git("status", "--porcelain", "--branch", "--ignored");
  const order = "    1.  US-001 Story 1\n        US-003 Story 3\n    2.  US-002 Story 2\n";
  expectExit(
    await cli(run, "run", "--dry-run", "-j", "2", "--agent", "codex", "--model", "x"),
    0,
    order,
    "Set-up: make deps",
    "--json {PROMPT} --model x",
    "    spare {PROMPT}\n",
    "jobs 2",
  );
  for (const [words, ...args] of [
    ["whole number", "--jobs", "0"],
    ["whole number", "ten"],
    ["Allowed choices are claude", "--agent", "hal"],
    ['no story "9"', "--story", "9"],
    ["with its unit", "--for", "6"],
    ["cannot be used with", "--push", "--no-land"],
    ["spare is not on PATH"],
  ]) {
    expectExit(await cli(run, "run", ...args), 1, words);
  }
  context
    .expect(run.git("status", "--porcelain", "--branch", "--ignored").replace("\n!! .ralph/runs/", ""))
    .toBe(before);
  context.expect(readdirSync(run.top)).not.toContain("lanes");
});
