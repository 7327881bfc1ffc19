import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createLoop } from "../support/loop.ts";
import { PROJECT_ROOT } from "../support/tools.ts";
import { createReleasedLoop } from "../upgrade/repos.ts";
import { installBin, mustGenerate } from "./generate.ts";
import { blockWith } from "./pages.ts";
import { render } from "./support.ts";

const CORE = join(PROJECT_ROOT, "helpers/core");

/** Runs the block of the night's own runbook that holds `text`, with the parked ref in its place. */
function followIn(night, text, flags = "-ec") {
  const block = blockWith(night.path(".ralph/RUNBOOK.md"), text);
  return night.run("sh", [flags, block.replace("REF", night.refs("parked")[0])]);
}

test("every way that a driver can end has a remedy", () => {
  const sources = ["ending", "decide"].map((name) => readFileSync(join(CORE, `${name}.ts`), "utf8")).join("");
  const unions = sources.match(/type (EndReason|Halt|GivingUp) =[^;]+;/g).join("");
  const reasons = [...unions.matchAll(/"([a-z-]+)"/g)].map((match) => match[1]);
  const listed = [...render().runbook.matchAll(/^- \*\*.+?\*\* \(`([a-z-]+)`\).{20}/gm)].map((match) => match[1]);
  const onlyOfRun = ["deadline", "proven", "unaccepted"];
  expect([...listed, ...onlyOfRun].sort()).toEqual(reasons.sort());
});

test("its commands run the loop, inspect it, bring parked work back and retry the story", async (context) => {
  const giveUp = "work committed.txt; commit; work uncommitted.txt; mark blocked --note 'Round how?'";
  const night = createLoop(context, "js", { stories: 3, moves: ["finish", giveUp, "finish"] });
  installBin(night);
  await mustGenerate(night, "--rebuild-meta");
  const follow = (text, flags) => followIn(night, text, flags);

  const start = await follow("--dry-run", "-c");
  expect(start.output).toContain("Next story: US-001");
  expect(night.events("run-start").map((event) => event.maxIterations)).toEqual([10, 25]);
  expect(night.statuses()).toEqual(["passed", "blocked", "passed"]);
  expect(await follow("plop-ralph status")).toMatchObject({ code: 0, stdout: expect.stringContaining("Round how?") });

  expect(await follow("git cherry-pick")).toMatchObject({ code: 0 });
  expect(night.git("show", "--format=", "--name-status")).toBe("A\tcommitted.txt\nA\tuncommitted.txt");

  night.script(`sh -c '${blockWith(night.path(".ralph/RUNBOOK.md"), ".ralph/.stop")}'; work; commit`);
  expect(await follow("mark US-002 todo")).toMatchObject({ code: 0 });
  expect(night.briefOf(night.calls())).toContain("Round half up.");
  expect(night.events("run-end").at(-1).reason).toBe("stop-requested");
});

test("its commands bring back work that the first release parked", async (context) => {
  const night = createReleasedLoop(context, "js", "ended");
  await mustGenerate(night, "--rebuild-meta");
  night.commitAll("Take the new driver");
  expect(await followIn(night, "git apply")).toMatchObject({ code: 0 });
  expect(night.git("status", "--porcelain")).toBe("A  US-002.txt");
});

test("its commands need no POSIX shell", () => {
  const commands = render().runbook.match(/^```sh\n.*?^```$|`[^`\n]+`/gms);
  expect(commands.length).toBeGreaterThan(50);
  expect(commands.filter((command) => /\btouch |&&|\$\(|kill --/.test(command))).toEqual([]);
});
