// @module-tag slow
import * as fs from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startTimeOf } from "../../helpers/history/lock.ts";
import { until } from "../support/sandbox.ts";
import { createNight } from "./support.ts";

test("stop lets the current iteration finish", async (context) => {
  const moves = [': >"$STAGE/began"; until [ -e "$STAGE/go" ]; do sleep 0.05; done; finish'];
  const night = createNight(context, { stories: 2, moves });
  const driver = night.launch();
  await until(() => fs.existsSync(join(night.stage, "began")), "the agent");
  expect((await night.cli(["stop"], { cwd: night.path(".ralph") })).stdout).toContain("will stop after this iteration");
  expect(await night.text("stop")).toContain(`pid ${driver.child.pid}`);
  expect(await night.text("status")).toContain("then it stops");
  fs.writeFileSync(join(night.stage, "go"), "");
  expect((await driver.finished).code).toBe(0);
  expect(night.statuses()).toEqual(["passed", "todo"]);
});

test("--now ends even a suspended driver, and keeps the work", async (context) => {
  const night = createNight(context, { moves: ["work; hang"] });
  const driver = await night.launchUntilHanging();
  driver.child.kill("SIGSTOP");
  expect(await night.text("stop", "--now")).toContain("has ended");
  expect([night.exists(".ralph/.lock"), night.exists("US-001.txt"), night.survivors()]).toEqual([false, true, []]);
});

test("with no loop running it leaves no request behind", async (context) => {
  const night = createNight(context);
  for (const flags of [[], ["--now"]]) expect(await night.text("stop", ...flags)).toBe("No loop is running.\n");
  expect(night.exists(".ralph/.stop")).toBe(false);
});

test("it signals no process that the lock does not prove is the driver", async (context) => {
  const night = createNight(context);
  const { child } = night.start("sleep", ["300"]);
  const bystander = { pid: child.pid, started: startTimeOf(child.pid) };
  const lock = { ...bystander, host: hostname(), run: "20260101-000000-1" };
  for (const [content, code, message] of [
    [{ ...lock, started: "1" }, 0, "No loop is running. The last one died"],
    [{ ...lock, started: "1", agent: bystander }, 1, `its agent still runs (pid ${child.pid})`],
    [{ ...lock, host: "elsewhere" }, 1, "belongs to another host, elsewhere"],
    [{ ...lock, started: undefined }, 1, "cannot be read"],
    [child.pid, 1, "cannot be read"],
  ]) {
    night.write(".ralph/.lock", JSON.stringify(content));
    expect(await night.cli(["stop", "--now"])).toMatchObject({ code, output: expect.stringContaining(message) });
    expect(startTimeOf(child.pid)).toBe(bystander.started);
  }
  expect(await night.text("status")).toContain("Locked. The lock cannot be read.");
  expect(await night.text("stop")).toContain("If a loop is running, it will stop");
  expect(night.exists(".ralph/.stop")).toBe(true);
});
