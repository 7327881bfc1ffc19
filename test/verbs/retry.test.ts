// Setting a story aside and opening it again, between runs.
// @module-tag slow
import { describe, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { BRANCH } from "../support/loop.ts";
import { createRun } from "../support/run.ts";
import { cli } from "./support.ts";

const FOLLOW_THE_NOTE = `$(sed -n 's/.*start with: //p' "$RALPH_BRIEF"); finish`;

describe("between runs", () => {
  test("a driver's agent is given the answer, and finds the parked work", async (context) => {
    const run = createRun(context, { builds: ['work; mark blocked --note "Which port?"; commit', FOLLOW_THE_NOTE] });
    expectExit(await run.drive(), 2);
    expectExit(await cli(run, "retry", "1", "--note", "Port 80"), 0, "3 fresh attempts");
    const { stdout: shown } = await cli(run, "show", "--driver");
    expectExit(await run.drive(), 0);
    context.expect(shown).toContain(run.given("build-US-001-2"));
    context.expect(shown).toMatch(/Notes: Which port\?.*The user's answer.*: Port 80/s);
    context.expect(run.atTip("US-001.txt")).toBe("work of call 1\nwork of call 2");
  });

  test("the work that the first release parked is gone on with", async (context) => {
    const run = createRun(context);
    run.git("switch", "-qc", BRANCH);
    run.commitAll("Scaffold");
    for (const name of ["one", "two"]) {
      run.write(`${name}.txt`, name);
      run.commitAll(`feat: ${name}`);
    }
    const ref = `refs/ralph/parked/US-001-${run.git("rev-parse", "--short=7", "HEAD")}`;
    run.git("update-ref", ref, "HEAD");
    run.git("rm", "-q", "one.txt", "two.txt");
    run.editPrd((prd) =>
      Object.assign(prd.userStories[0], { status: "blocked", notes: `Its work is parked at ${ref}` }),
    );
    run.commitAll("chore(ralph): US-001 blocked");
    run.write("later.txt", "");
    run.commitAll("Later");

    expectExit(await cli(run, "retry", "1"), 0);
    expectExit(await run.cli("run"), 0);
    context.expect(run.filesAtTip()).toEqual(["US-001.txt", "later.txt", "one.txt", "two.txt"]);
  });

  test("a clone is sent to the branch, and told what to do about a ref that it lacks", async (context) => {
    const run = createRun(context, { stories: [{ status: "blocked", notes: "At refs/ralph/parked/US-001-abc1234" }] });
    run.commitAll("Scaffold");
    run.git("switch", "-qc", BRANCH);
    run.commitAll("More");
    run.git("update-ref", `refs/remotes/origin/${BRANCH}`, "HEAD");
    expectExit(await cli(run, "retry", "1"), 1, "git fetch origin refs/ralph/parked/US-001-abc1234:", "--fresh");
    run.git("switch", "-q", "main");
    run.git("branch", "-qD", BRANCH);
    expectExit(await cli(run, "retry", "1", "--fresh"), 1, `git switch ${BRANCH}`);
    context.expect(run.git("status", "--porcelain")).toBe("");
  });

  test("work that a crash left in a lane is parked, and --fresh leaves stored work behind", async (context) => {
    const { expect } = context;
    const run = createRun(context, {
      stories: 2,
      builds: { "US-001": ["work; signal at-US-001; hang"], "US-002": ["work draft", "finish"] },
    });
    expectExit(await run.cli("run", "1", "--story", "2"), 1);
    await run.crash(await run.startUntil(["US-001"]));
    expectExit(await cli(run, "remove", "1"), 1, "Pass --yes");
    expectExit(await run.cli("remove", "1", "--yes"), 0, "parked at");
    expectExit(await cli(run, "retry", "2", "--fresh"), 0, "starts from nothing");
    const [removed, abandoned] = run.refs("parked");
    expect([run.git("show", `${removed}:US-001.txt`), run.survivors()]).toEqual(["work of call 1", []]);
    expect(run.git("show", `${abandoned}:draft`)).toBe("work of call 1");

    expectExit(await run.cli("run"), 0);
    expect(run.filesAtTip()).toEqual(["US-002.txt"]);
    expect(run.given("build-US-002-2")).toContain("Attempt 1 of 3");
  });
});
