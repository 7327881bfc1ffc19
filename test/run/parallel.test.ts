// @module-tag slow
import { describe, test } from "vitest";
import { expectClean, expectExit } from "../loop/scenario.ts";
import { claudeError, spend } from "../support/agent-events.ts";
import { createRun, sawText } from "../support/run.ts";

describe.concurrent("stories side by side", () => {
  test("each starts as soon as its dependencies land, in a lane of its own, and status shows them all", async (context) => {
    const { expect } = context;
    const run = createRun(context, {
      stories: [{}, {}, { dependsOn: ["US-001"] }],
      builds: ['echo "- Pattern of $ID" >>.ralph/progress.txt; echo "Hello from $ID"; pause; finish'],
    });
    const started = await run.startUntil(["US-001", "US-002"], "--jobs", "3");
    const [first, second] = ["US-001", "US-002"].map((id) => run.envGiven(`build-${id}-1`));
    for (const name of ["PWD", "TMPDIR", "RALPH_LANE"]) expect(first[name]).not.toBe(second[name]);
    const status = await run.json("status");
    expect(status.loop.lanes).toMatchObject([
      { lane: 1, story: "US-001", phase: "building" },
      { lane: 2, story: "US-002" },
    ]);
    expect([status.loop.iteration.story, status.counts.in_progress, status.ready, run.statuses()]).toEqual([
      "US-001",
      2,
      [],
      ["todo", "todo", "todo"],
    ]);
    expectExit(await run.cli("status"), 0, "2 stories are running", "Lane 2: US-002 building");
    const watching = run.startBin(["status", "--watch"]);
    for (const id of ["US-001", "US-002"]) await sawText(watching, `${id} Hello from ${id}`);
    await run.cli("report", "--html", "../page.html");
    expect(run.read("../page.html").match(/title="Attempt 1: running"/g)).toHaveLength(2);

    run.release("US-001");
    await run.reached(started, "US-003");
    expect(run.given("build-US-003-1")).toContain("Pattern of US-001");
    expectExit(await run.cli("stop"), 0, "after the running attempts, at US-003 and US-002");
    run.release("US-002", "US-003");
    const result = await started.finished;
    expectExit(result, 0, "US-002 Hello from US-002\n");
    expect(result.output).not.toContain("dependsOn");
    expect(run.read(".ralph/progress.txt").match(/Pattern of/g)).toHaveLength(3);
  });

  test("eight lanes race for no lock, leak no slot, and keep every line of the memory file", async (context) => {
    const run = createRun(context, {
      stories: 10,
      loop: { jobs: 8 },
      builds: {
        any: ['echo "Lesson of $ID" >>AGENTS.md; finish'],
        "US-002": ["mark blocked"],
        "US-003": ["work; kill -9 $$", "finish"],
      },
    });
    expectExit(await run.cli("run"), 2, "No story names a dependsOn");
    context.expect(run.landed()).toHaveLength(9);
    context.expect(run.atTip("AGENTS.md").split("\n")).toHaveLength(8);
    context.expect(run.outcomes()).not.toContain("conflict");
    context.expect(Math.max(...run.events("iteration").map(({ lane }) => lane))).toBe(8);
    expectClean(run);
  });

  test("a conflict goes back to its agent with no attempt counted, and markers never land", async (context) => {
    const run = createRun(context, {
      stories: 2,
      loop: { jobs: 2, stuckThreshold: 2 },
      builds: {
        "US-001": ["echo one >shared; finish"],
        "US-002": ["echo two >shared; landed US-001; finish", "finish", "echo one two >shared; finish"],
      },
    });
    expectExit(await run.cli("run"), 0, "conflict: it conflicts with US-001, which has landed since, in shared");
    context.expect(run.events("iteration").slice(1)).toMatchObject([
      { outcome: "conflict", attempt: 1, free: true },
      { outcome: "uncommitted", attempt: 1, reason: "conflict markers are left in shared" },
      { outcome: "passed", attempt: 2 },
    ]);
    context.expect(run.given("build-US-002-2")).toContain("Keep what both sides need, and commit:\n    shared");
    context.expect(run.atTip("shared")).toBe("one two");
  });

  test("a merge that is red is no pass and no attempt, but work that is red alone is an attempt", async (context) => {
    const run = createRun(context, {
      stories: [{ priority: 9 }, {}, { priority: 1 }],
      checks: ["sh check.sh", "test ! -e left || test ! -e right"],
      loop: { jobs: 3 },
      builds: {
        "US-001": ["work left; finish"],
        "US-002": ["work right; landed US-001; finish", "rm right; finish"],
        "US-003": ["work broken; landed US-001; finish", "rm broken; finish"],
      },
    });
    expectExit(await run.cli("run"), 0);
    context.expect([run.outcomesOf("US-002"), run.outcomesOf("US-003")]).toEqual([
      ["conflict", "passed"],
      ["checks-failed", "passed"],
    ]);
    context
      .expect(run.given("build-US-002-2"))
      .toMatch(/Attempt 1 of 3.*together with US-001, which has landed since, in .*left/s);
    context.expect(run.given("build-US-003-2")).toContain("Attempt 2 of 3");
  });

  test("a story that fails beside an earlier one gets a free attempt after that one ends", async (context) => {
    const run = createRun(context, {
      stories: 2,
      loop: { jobs: 2, stuckThreshold: 1 },
      builds: {
        "US-001": ["pause; finish"],
        "US-002": ["if [ -e US-001.txt ]; then rm broken; finish; else work broken; finish; fi"],
      },
    });
    const started = await run.startUntil(["US-001"]);
    await sawText(started, "not counted as an attempt");
    expectExit(await run.cli("status"), 0, "Story 2 (waits: it failed beside US-001, and is tried again afterwards)");
    run.release("US-001");
    expectExit(await started.finished, 0);
    context.expect(run.outcomesOf("US-002")).toEqual(["checks-failed", "passed"]);
  });

  test("a rate limit pauses every lane once, and a budget counts them all", async (context) => {
    const limited = `signal in-$ID; await in-US-001; await in-US-002; ${claudeError(429, "Slow down")}`;
    const run = createRun(context, {
      stories: 4,
      loop: { jobs: 2, retrySeconds: 2, budgetUsd: 1 },
      builds: [limited, `${spend(0.5)}; signal again-$ID; await again-US-001; await again-US-002; pause; finish`],
    });
    const started = await run.startUntil(["US-001", "US-002"]);
    run.release("US-001", "US-002");
    run.play("build", ["mark blocked"]);
    await sawText(started, "Waiting");
    await started.finished;
    context.expect(run.events("wait")).toMatchObject([{ seconds: 2, reason: "rate-limited" }]);
    context
      .expect(run.log().slice(0, 4).sort())
      .toEqual(["US-001", "US-001", "US-002", "US-002"].map((id) => `build ${id} agent`));
    context.expect(run.events("run-end")).toMatchObject([{ reason: "budget" }]);
  });
});
