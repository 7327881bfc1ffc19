import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createLoop } from "../support/loop.ts";
import { PROJECT_ROOT } from "../support/tools.ts";
import { installBin, mustGenerate } from "./generate.ts";
import { blockWith } from "./pages.ts";
import { render } from "./support.ts";

test("every way that the loop can end has a remedy", () => {
  const types = readFileSync(join(PROJECT_ROOT, "helpers/journal/types.ts"), "utf8");
  const reasons = /type EndReason =([^;]+);/.exec(types)[1].match(/[a-z-]+/g);
  const listed = [...render().runbook.matchAll(/^- \*\*.+?\*\* \(`([a-z-]+)`\).{20}/gm)].map((match) => match[1]);
  expect(listed.sort()).toEqual(reasons.sort());
});

test("its commands run the loop, inspect it, bring parked work back and retry the story", async (context) => {
  const giveUp = "work committed.txt; commit; work uncommitted.txt; mark blocked --note 'Round how?'";
  const night = createLoop(context, "js", { stories: 3, moves: ["finish", giveUp, "finish"] });
  installBin(night);
  await mustGenerate(night, "--rebuild-meta");
  const follow = (text, flags = "-ec") => night.run("sh", [flags, blockWith(night.path(".ralph/RUNBOOK.md"), text)]);

  const start = await follow("--dry-run", "-c");
  expect(start.output).toContain("Next story: US-001");
  expect(night.events("run-start").map((event) => event.maxIterations)).toEqual([10, 25]);
  expect(night.statuses()).toEqual(["passed", "blocked", "passed"]);
  expect(await follow("plop-ralph status")).toMatchObject({ code: 0, stdout: expect.stringContaining("Round how?") });

  expect(await follow("refs/ralph/parked")).toMatchObject({ code: 0 });
  expect(night.git("status", "--porcelain")).toBe("A  committed.txt\nA  uncommitted.txt");
  night.commitAll("Bring the parked work back");

  night.script(`sh -c '${blockWith(night.path(".ralph/RUNBOOK.md"), "touch")}'; work; commit`);
  expect(await follow("mark US-002 todo")).toMatchObject({ code: 0 });
  expect(night.briefOf(night.calls())).toContain("Round half up.");
  expect(night.events("run-end").at(-1).reason).toBe("stop-requested");
});
