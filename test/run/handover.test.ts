// @module-tag slow
import { rmSync } from "node:fs";
import { describe, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { createRun } from "../support/run.ts";

const PAUSED = ["pause; finish", "finish"];

describe.concurrent("between the driver and run", () => {
  test("a story that the driver left goes on in a lane, and the driver can take over again", async (context) => {
    const run = createRun(context, {
      stories: 3,
      builds: { "US-001": ["work broken; finish", "work draft", "finish", "mark blocked"] },
      loop: { stuckThreshold: 9 },
    });
    await run.drive("2");
    expectExit(await run.cli("run"), 1, "unfinished iteration of US-001", "node .ralph/ralph.js 1");
    await run.drive("1");
    run.write("mine.txt", "");
    run.commitAll("Mine");
    expectExit(await run.cli("run", "2"), 1, "US-001 was begun by the driver");
    context.expect(run.given("build-US-001-4")).toContain("Attempt 4 of 9");
    context.expect(run.filesAtTip()).toEqual(["US-002.txt", "mine.txt"]);
    context
      .expect(run.git("show", "--name-only", "--format=", run.refs("parked")[0]))
      .toBe("US-001.txt\nbroken\ndraft");
    expectExit(await run.drive(), 2);
    context.expect(run.statuses()).toEqual(["blocked", "passed", "passed"]);
  });

  test("neither starts beside the other", async (context) => {
    const run = createRun(context, { builds: PAUSED });
    const started = await run.startUntil(["US-001"]);
    for (const second of [run.drive(), run.cli("run"), run.cli("clean")])
      expectExit(await second, 1, "already running");
    expectExit(await run.cli("stop", "--now"), 0);
    expectExit(await started.finished, 143, "Nothing was lost");
    const driver = run.launch();
    run.play("build", { "US-001": ["pause driver"] });
    await run.reached(driver, "driver");
    expectExit(await run.cli("run"), 1, "already running");
  });

  test("a scaffold whose runtime is missing gets a driver for its mark", async (context) => {
    const run = createRun(context, {
      host: "py",
      builds: [`work; $(sed -n 's/^When the story is done, run: //p' "$RALPH_BRIEF"); commit`],
    });
    rmSync(`${run.bin}/python3`);
    expectExit(await run.cli("run"), 0);
    context.expect(run.git("show", "--name-only", "--format=")).toBe("US-001.txt\nprd.json");
  });
});
