// @module-tag slow
import { describe, test } from "vitest";
import { Budget } from "../../../helpers/agents/budget.ts";
import { expectExit } from "../../loop/scenario.ts";
import { claudeError, emit, spend } from "../../support/agent-events.ts";
import { createRun } from "../../support/run.ts";

/** claude is the preset that takes a cap. `$CAP` is the one that it was given. */
function withClaude(run) {
  run.addProgram("claude", 'for CAP; do :; done; . "$STAGE/../bin/agent"');
  run.editPrd((prd) => Object.assign(prd.runner, { command: "claude" }));
  return run;
}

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
        loop: { review: "always", budgetUsd: 1 },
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

  test("counts a call that timed out at its cap, and one that was refused as nothing", async (context) => {
    const run = withClaude(
      createRun(context, {
        loop: { budgetUsd: 1, timeoutSeconds: 2, retrySeconds: 0.005 },
        builds: [claudeError(529, "Overloaded"), "work; await never"],
      }),
    );
    expectExit(await run.cli("run"), 1, "so $1.00 counts", "loop.budgetUsd, is spent");
    context.expect(run.callsOf("build")).toBe(2);
    context.expect(run.events("iteration").flatMap(({ usage }) => usage?.costUsd ?? [])).toEqual([]);
  });

  test("counts such a call by its tokens once it knows their price, so one hang does not spend it all", (context) => {
    const budget = new Budget();
    budget.release(budget.reserve("build", 50), { costUsd: 2, inputTokens: 900, outputTokens: 100 });
    context.expect(budget.countUnreported({ inputTokens: 3000 }, 48)).toBe(6);
    context.expect(budget.offer("build", 50, 1)).toBe(42);
    context.expect(budget.countUnreported({ inputTokens: 1e6 }, 42)).toBe(42);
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
