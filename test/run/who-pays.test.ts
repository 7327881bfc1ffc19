// Each row of "Who pays" in docs/run.md that needs real agents, lanes and git to show.
import * as fs from "node:fs";
import { describe, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { emit, spend } from "../support/agent-events.ts";
import { createRun } from "../support/run.ts";
import { until } from "../support/sandbox.ts";

const ALWAYS = { review: "always" };

/** claude is the preset that takes a cap. `$CAP` is the one that it was given. */
function withClaude(run) {
  run.addProgram("claude", 'for CAP; do :; done; . "$STAGE/../bin/agent"');
  run.editPrd((prd) => Object.assign(prd.runner, { command: "claude" }));
  return run;
}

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

describe.concurrent("the budget", () => {
  const cutOff = emit({
    type: "result",
    subtype: "error_max_budget_usd",
    is_error: true,
    total_cost_usd: "CAP",
  }).replace('"CAP"', "'$CAP'");

  test("that cuts a reviewer off blocks nothing, and the next run only reviews", async (context) => {
    const run = withClaude(
      createRun(context, {
        loop: { ...ALWAYS, budgetUsd: 1 },
        builds: [`${spend(0.9)}; finish`],
        reviews: [`${cutOff}; exit 1`, "approve"],
      }),
    );
    expectExit(await run.cli("run"), 1, "interrupted: the budget is spent", "loop.budgetUsd, is spent");
    expectExit(await run.cli("run"), 0);
    context.expect(run.log().map((line) => line.split(" ")[0])).toEqual(["build", "review", "review"]);
    context
      .expect(["review-US-001-1", "review-US-001-2"].map((name) => run.argsGiven(name).at(-1)))
      .toEqual(["0.1", "1"]);
  });

  test("is shared by the agents that run at once, and one that reaches its share goes on later", async (context) => {
    const together = "signal in-$ID; for other in 1 2 3 4; do await in-US-00$other; done";
    const run = withClaude(
      createRun(context, {
        stories: 4,
        loop: { jobs: 4, budgetUsd: 8, stuckThreshold: 1 },
        builds: {
          any: [`${together}; ${spend(0.1)}; finish`],
          "US-001": [`${together}; work half; ${cutOff}; exit 1`, "finish"],
        },
      }),
    );
    expectExit(await run.cli("run"), 0, "the agent reached its share of the budget");
    context
      .expect([1, 2, 3, 4].map((number) => run.argsGiven(`build-US-00${number}-1`).at(-1)))
      .toEqual(["2", "2", "2", "2"]);
    context.expect(Number(run.argsGiven("build-US-001-2").at(-1))).toBeGreaterThanOrEqual(4);
    context.expect(run.filesAtTip()).toContain("half");
  });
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
    expectExit(await started.finished, 2, "2 passed, 3 blocked");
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
