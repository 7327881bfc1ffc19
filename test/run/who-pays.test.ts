// Each row of "Who pays" in docs/run.md that needs real agents, lanes and git to show.
import * as fs from "node:fs";
import { describe, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { createRun } from "../support/run.ts";
import { until } from "../support/sandbox.ts";

const ALWAYS = { review: "always" };

test.concurrent("a story that is done already is judged by the checks and the reviewer", async (context) => {
  const run = createRun(context, {
    stories: [{}, { checks: ["test -e both"] }, { checks: ["test -e missing"] }, {}],
    loop: { review: "doubt", stuckThreshold: 1 },
    builds: {
      "US-001": ["work both; finish"],
      "US-002": ["mark passed --note 'US-001 did this'; commit"],
      any: ["mark passed"],
    },
    reviews: { "US-004": ["reject"] },
  });
  expectExit(await run.cli("run"), 2, "US-002 passed: Story 2 (checks, reviewed)");
  context.expect(run.outcomes()).toEqual(["passed", "passed", "checks-failed", "rejected"]);
  context.expect([run.callsOf("build", "US-002"), run.callsOf("review", "US-002")]).toEqual([1, 1]);
  context.expect(run.given("review-US-002-1")).toContain("the code already does what the story asks");
  context.expect(run.git("show", "--name-only", "--format=", run.events("iteration")[1].commit)).toBe("prd.json");
});

describe.concurrent("nobody pays", () => {
  test("for a question, which shows at once, and three in a row do not end the run", async (context) => {
    const run = createRun(context, {
      stories: 5,
      loop: { jobs: 2 },
      builds: {
        any: ["mark blocked --note 'Which currency?'"],
        "US-001": ["pause; finish"],
        "US-005": ["pause; finish"],
      },
    });
    const started = await run.startUntil(["US-001", "US-005"]);
    await until(() => run.statusesAtTip()[3] === "blocked", "the third question");
    context.expect((await run.json("status")).stories[1].blocked.reason).toBe("Which currency?");
    run.release("US-001", "US-005");
    expectExit(await started.finished, 2, "2 of 5 passed · 3 blocked");
    context.expect(run.callsOf("build")).toBe(5);
  });

  test("for a reviewer whose program fails, and the build is kept", async (context) => {
    const crash = "echo half >>\"$RALPH_VERDICT\"; echo 'TypeError: Cannot read properties of undefined' >&2; exit 1";
    const run = createRun(context, { stories: 2, loop: ALWAYS, reviews: [crash] });
    expectExit(await run.cli("run"), 1, "failed 7 times in a row", "TypeError");
    context.expect(run.statusesAtTip()).toEqual(["todo", "todo"]);

    fs.rmSync(`${run.stage}/moves/review-any-1`);
    run.play("review", ["approve"]);
    expectExit(await run.cli("run"), 0);
    context.expect(run.callsOf("build")).toBe(2);
  });
});
