// Each command beside a live `plop-ralph run`.
import { describe, test } from "vitest";
import { expectClean, expectExit } from "../loop/scenario.ts";
import { BRANCH } from "../support/loop.ts";
import { createRun } from "../support/run.ts";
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
    expectExit(await cli(run, "retry", "1", "--note", "Use the staging key"), 0, `Committed to ${BRANCH}`, ref);
    expectExit(await cli(run, "amend", ...NEW_STORY), 0, `Committed to ${BRANCH}`);
    expectExit(await cli(run, "show", "1"), 0, "node .ralph/ralph.js mark US-001 passed", "Earlier work");
    run.release("US-002");

    expectExit(await started.finished, 0);
    expect(run.landed()).toEqual(["US-002", "US-001", "US-003", "US-004"]);
    expect(run.atTip("US-001.txt")).toBe("work of call 1\nwork of call 2");
    expect(run.given("build-US-001-2")).toMatch(/Skipped by the user.*The user's answer.*staging key.*Attempt 1 of 3/s);
    expect(run.git("status", "--porcelain", "--branch")).toBe("## main");
  });
});
