// Errors that no rule knows, and agents that wait for a task of their own.
// @module-tag slow
import { describe, test } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { claudeError, emit } from "../../support/agent-events.ts";
import { createRun } from "../../support/run.ts";

const REFUSED = claudeError(400, "Die Anfrage wurde abgelehnt");
const THROTTLED = claudeError(null, "API Error: [1302][请您控制请求频率]");
const QUICK = { retrySeconds: 0.005 };

describe.concurrent("an unknown error", () => {
  test.for([1, 2])("that only one story meets is that story's, with --jobs %i", async (jobs, context) => {
    const run = createRun(context, {
      stories: 2,
      loop: { jobs, stuckThreshold: 2, retrySeconds: 0.2 },
      builds: {
        "US-001": [REFUSED, REFUSED, `signal refused; ${REFUSED}`],
        any: [jobs > 1 ? "await refused; finish" : "finish"],
      },
    });
    expectExit(await run.cli("run"), 2, "1 of 2 passed · 1 blocked");
    context.expect(run.statusesAtTip()).toEqual(["blocked", "passed"]);
    context
      .expect(run.outcomesOf("US-001").filter((outcome) => outcome !== "agent-error"))
      .toEqual(["unfinished", "unfinished"]);
  });

  test("that only one story's reviewer meets blocks that story, and is not built again", async (context) => {
    const run = createRun(context, {
      stories: 2,
      loop: { ...QUICK, review: "always" },
      reviews: { "US-001": [REFUSED] },
    });
    expectExit(await run.cli("run"), 2, "any other story goes first");
    context.expect([run.statusesAtTip(), run.callsOf("build")]).toEqual([["blocked", "passed"], 2]);
  });

  test("that passes costs no attempt and no iteration", async (context) => {
    const moves = [THROTTLED, THROTTLED, THROTTLED, "finish"];
    const run = createRun(context, { stories: 2, loop: { ...QUICK, stuckThreshold: 1 }, builds: moves });
    expectExit(await run.cli("run", "2"), 0);
    context.expect(run.events("wait")).toHaveLength(6);
  });

  test("that every story meets is waited for, and then ends the run with nothing blocked", async (context) => {
    const run = createRun(context, { stories: 3, loop: { ...QUICK, stuckThreshold: 1 }, builds: [THROTTLED] });
    expectExit(await run.cli("run"), 1, "failed 7 times in a row", "[1302]");
    context
      .expect(
        run
          .log()
          .map((call) => call.split(" ")[1].at(-1))
          .join(""),
      )
      .toBe("1122331");
    context.expect(run.statusesAtTip()).toEqual(["todo", "todo", "todo"]);
  });
});

test("a builder and a reviewer may wait for a background task, and are ended once they have answered", async (context) => {
  const wait = (then) => [`${emit({ type: "result" })}; sleep 3; ${then}; ${emit({ type: "result" })}; hang`];
  const run = createRun(context, { loop: { review: "always" }, builds: wait("finish"), reviews: wait("approve") });
  run.env.RALPH_GRACE_SECONDS = "1";
  expectExit(await run.cli("run"), 0);
  context.expect([run.callsOf("build"), run.callsOf("review")]).toEqual([1, 1]);
});
