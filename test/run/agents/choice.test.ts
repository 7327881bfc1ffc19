// @module-tag slow
import { describe, test } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { limitedFor, spend } from "../../support/agent-events.ts";
import { createRun } from "../../support/run.ts";

const AS_AGENT = '. "$STAGE/../bin/agent"';

describe.concurrent("the agent", () => {
  test("a fallback works while the first agent is limited, with no model of the first's", async (context) => {
    const run = createRun(context, {
      loop: { fallbacks: [{ command: "spare", args: ["{PROMPT_FILE}"] }] },
      builds: [`work; ${limitedFor(3000)}`, "finish"],
    });
    run.addProgram("spare", AS_AGENT);
    expectExit(await run.cli("run", "--model", "big"), 0, "so spare stands in");
    context.expect(run.log()).toEqual(["build US-001 agent", "build US-001 spare"]);
    context
      .expect([run.argsGiven("build-US-001-1").at(-1), run.argsGiven("build-US-001-2").length, run.events("wait")])
      .toEqual(["big", 1, []]);
    expectExit(await run.cli("report"), 0, "Built by agent and spare.");
  });

  test("the escalation takes over after the story's own failure, and the report gives each agent's cost", async (context) => {
    const run = createRun(context, {
      stories: 2,
      loop: { retrySeconds: 0.1, escalation: { command: "agent", args: ["--strong", "{PROMPT}"] } },
      builds: {
        "US-001": [`${spend(1)}; work broken; finish`, `${spend(5)}; rm broken; finish`],
        "US-002": ["echo 'API Error: 429 rate limit' >&2; exit 1", `${spend(2)}; finish`],
      },
    });
    expectExit(await run.cli("run"), 0, "built by agent (escalation)");
    const calls = ["US-001-1", "US-001-2", "US-002-1", "US-002-2"];
    context.expect(calls.filter((call) => run.argsGiven(`build-${call}`).includes("--strong"))).toEqual(["US-001-2"]);
    context.expect((await run.json("report")).agents).toMatchObject([
      { name: "agent", landed: 1, costPerLandedStoryUsd: 3 },
      { name: "agent (escalation)", landed: 1, costPerLandedStoryUsd: 5 },
    ]);
    expectExit(await run.cli("report"), 0, "Cost of a landed story", "$5.00");
  });

  test("--agent changes no file, and an agent with a cap is given what is left of the budget", async (context) => {
    const run = createRun(context, {
      stories: [{ model: "other" }, {}],
      loop: { budgetUsd: 2 },
      builds: [`${spend(0.75)}; finish`],
    });
    run.addProgram("claude", AS_AGENT);
    expectExit(await run.cli("run", "--agent", "claude"), 0);
    context
      .expect(["US-001", "US-002"].map((id) => run.argsGiven(`build-${id}-1`).slice(-3).join(" ")))
      .toEqual(["--verbose --max-budget-usd 2", "--verbose --max-budget-usd 1.25"]);
    context.expect(run.prd().runner.command).toBe("agent");
  });
});
