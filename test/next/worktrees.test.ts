// Whole features, one after the other and side by side, with real runs.
// @module-tag slow
import * as fs from "node:fs";
import { test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { fill, planned } from "../plan/plans.ts";
import { createRun } from "../support/run.ts";
import { planWith } from "./support.ts";

const SETTINGS = [
  "--agent-command",
  "agent {PROMPT}",
  "--runtime",
  "js",
  "--check",
  "sh check.sh",
  "--review",
  "never",
];
const FEATURE = "$(sed -n 's/^## US-001: //p' \"$RALPH_BRIEF\")";

test("two features run at once in two worktrees, are merged in turn, and each is followed by the next", async (context) => {
  const { expect } = context;
  const run = createRun(context, {
    builds: [`cp "$RALPH_BRIEF" "$STAGE/${FEATURE}"; pause "${FEATURE}"; work "${FEATURE}.txt"; mark passed; commit`],
    plans: [fill({ requirements: ["It works"], stories: [planned(1, { title: "Dates" })] })],
  });
  for (const path of ["prd.json", ".ralph", ".gitignore"]) fs.rmSync(run.path(path), { recursive: true });
  run.commitAll("A project");
  const start = (folder, ...args) => run.startBin(args, { cwd: run.path(`../${folder}`) });
  const succeed = async (folder, args, ...texts) => expectExit(await start(folder, ...args).finished, 0, ...texts);
  for (const [folder, rule] of Object.entries({ Ports: "Nothing may change.", Paths: "Results may change." })) {
    run.git("worktree", "add", "-q", "--detach", `../${folder}`, "main");
    run.write(`../${folder}.md`, planWith(folder, rule));
    await succeed(folder, ["--from", `../${folder}.md`, "--description", "URLs", ...SETTINGS, "--yes"]);
  }

  const runs = [start("Ports", "run"), start("Paths", "run")];
  await run.reached(runs[0], "Ports");
  await run.reached(runs[1], "Paths");
  await succeed("Paths", ["status"], "ralph/urls-2", "Paths");
  run.release("Ports", "Paths", "Dates");
  for (const { finished } of runs) expectExit(await finished, 0);
  await succeed("Ports", ["report"], "1 of 1 passed", "Ports works");
  expect(run.staged("Ports")).toContain("Nothing may change.");
  expect(run.git("log", "--format=%s", "main..ralph/urls").split("\n")).toHaveLength(2);

  await run.sh("git merge -q --squash ralph/urls; git commit -qm Ports");
  const controls = () => run.git("ls-tree", "ralph/urls-2", "prd.json", ".ralph");
  const before = controls();
  await succeed("Paths", ["sync"], "Merged main");
  expect(controls()).toBe(before);
  await run.sh("git merge -q --squash ralph/urls-2; git commit -qm Paths");

  await succeed("Ports", ["plan", "due dates", "--yes"], "merged into main");
  await succeed("Ports", ["run"]);
  expect(run.git("diff", "--name-status", "main", "ralph/due-dates")).toBe(
    "D\t.ralph/rules.md\nA\tDates.txt\nM\tprd.json",
  );
  expect(run.given("plan-all-1") + run.staged("Dates")).not.toMatch(/may change/);
});
