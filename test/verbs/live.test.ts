// Each command beside a live `plop-ralph run`.
// @module-tag slow
import { describe, test } from "vitest";
import { expectClean, expectExit } from "../loop/scenario.ts";
import { limitedFor } from "../support/agent-events.ts";
import { BRANCH } from "../support/loop.ts";
import { createRun, sawText } from "../support/run.ts";
import { until } from "../support/sandbox.ts";
import { cli } from "./support.ts";

const RUNBOOK = [".ralph/RUNBOOK.md", "How to run it.\n"];
const NEW_STORY = ["--yes", "--story", "Added", "--criterion", "It is there"];

describe("beside a live run", () => {
  test("amend, edit and remove steer it, show is what the agent gets, and next waits", async (context) => {
    const { expect } = context;
    const run = createRun(context, {
      stories: [{}, {}, {}, { dependsOn: ["US-003"] }],
      builds: { "US-001": ["pause; finish"], "US-002": ["pause; finish"] },
    });
    run.addProgram("agent", `[ "$RALPH_ROLE" = doctor ] && echo ready && exit\n${run.read("../bin/agent")}`);
    run.write(...RUNBOOK);
    const started = await run.startUntil(["US-001"]);

    expectExit(await cli(run, "amend", ...NEW_STORY, "--depends-on", "2"), 0, "US-005", "The run takes this in");
    expectExit(await cli(run, "edit", "2", "--depends-on", "5"), 1, "cycle: US-002 -> US-005 -> US-002");
    expectExit(await cli(run, "remove", "3", "--yes"), 0, "no longer wait for it:\n    US-004 Story 4");
    expectExit(await cli(run, "edit", "4", "--before", "us-2", "--title", "Sooner", "--note", "Use $& tabs"), 0);
    expectExit(await cli(run, "next", ...NEW_STORY), 1, "plop-ralph stop");
    expectExit(await run.cli("doctor"), 0, "one tiny call to agent", "ok    agent answers", "ok    the checks");
    const { stdout: shown } = await cli(run, "show");
    run.release("US-001", "US-002");

    expectExit(await started.finished, 0);
    expect(run.landed()).toEqual(["US-001", "US-004", "US-002", "US-005"]);
    const [, prompt] = run.argsGiven("build-US-004-1");
    expect(shown).toBe(
      `==> .ralph/prompt.md <==\n${prompt}\n==> .ralph/runs/brief.md <==\n${run.given("build-US-004-1")}`,
    );
    expect(shown).toContain("A hint from the user: Use $& tabs");
    expect(run.prd().userStories[2]).toMatchObject({ title: "Sooner", formerTitles: ["Story 4"] });
    expectClean(run);
  });

  test("skip ends the agent and parks its work, and retry goes on from it, from any branch", async (context) => {
    const { expect } = context;
    const run = createRun(context, {
      stories: [{}, {}, { dependsOn: ["US-001"] }],
      builds: { "US-001": ["work; signal at-US-001; hang", "finish"], "US-002": ["pause; finish"] },
    });
    run.write(...RUNBOOK);
    const started = await run.startUntil(["US-001"]);
    expectExit(await cli(run, "retry", "1"), 1, "The run is working on US-001");
    const skipped = await cli(run, "skip", "1");
    const [ref] = run.refs("parked");
    expectExit(skipped, 0, "US-003 Story 3", `parked at ${ref}`);
    expect(run.survivors()).toEqual([]);
    await run.reached(started, "US-002");
    await until(() => run.atTip("prd.json").includes(ref), "the note");

    run.git("switch", "-q", "main");
    expectExit(await cli(run, "retry", "1", "--note", "Use the staging key"), 0, "The run takes this in", ref);
    expectExit(await cli(run, "amend", ...NEW_STORY), 0, `Committed to ${BRANCH}`);
    expectExit(await cli(run, "show", "1"), 0, "node .ralph/ralph.js mark US-001 passed", "Earlier work");
    run.release("US-002");

    expectExit(await started.finished, 0);
    expect(run.landed()).toEqual(["US-002", "US-001", "US-003", "US-004"]);
    expect(run.atTip("US-001.txt")).toBe("work of call 1\nwork of call 2");
    expect(run.given("build-US-001-2")).toMatch(/Skipped by the user.*The user's answer.*staging key.*Attempt 1 of 3/s);
    expect(run.git("status", "--porcelain", "--branch")).toBe("## main");
  });

  test.for([
    ["its reviewer", { reviews: ["signal at-US-001; hang"] }],
    ["its checks", { checks: [`test ! -e US-001.txt || { . "$STAGE/vocabulary"; signal at-US-001; hang; }`] }],
  ])("skip ends %s too, and the story's work is parked", async ([, options], context) => {
    const run = createRun(context, { loop: { review: "always" }, ...options });
    const started = await run.startUntil(["US-001"]);
    expectExit(await cli(run, "skip", "1"), 0, "Its work is parked at");
    context.expect(run.survivors()).toEqual([]);
    expectExit(await started.finished, 2);
    context
      .expect([run.statusesAtTip(), run.prd().userStories[0].notes])
      .toEqual([["blocked"], `Skipped by the user.\nIts work is parked at ${run.refs("parked")}`]);
  });

  test("status says why each story that could start has not", async (context) => {
    const run = createRun(context, {
      stories: [{}, {}, {}, { dependsOn: ["US-001"] }],
      checks: ['. "$STAGE/vocabulary"; pause baseline'],
      builds: { "US-001": [`pause; ${limitedFor(3000)}`] },
    });
    const reasons = async () => (await run.json("status")).stories.map(({ waitReason }) => waitReason);
    const started = await run.startUntil(["baseline"], "--story", "1", "--story", "2");
    const [checking, leftOut] = ["the checks are running at the tip", "this run's --story leaves it out"];
    context.expect(await reasons()).toEqual([checking, checking, leftOut, null]);

    run.release("baseline");
    await run.reached(started, "US-001");
    context.expect(await reasons()).toEqual([null, "the one lane is busy", leftOut, null]);

    run.release("US-001");
    await sawText(started, "rate-limited");
    expectExit(await run.cli("status"), 0, "Story 2 (waits: agent hit a rate or usage limit, and is tried again at 20");
  });
});
