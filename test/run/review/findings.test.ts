// @module-tag slow
import { describe, test } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { BRANCH, promptWith } from "../../support/loop.ts";
import { createRun } from "../../support/run.ts";
import { FEATURE, HIDE_A_BREAK, withTests } from "./support.ts";

describe.concurrent("a finding", () => {
  test("a story's own check on its new test is no finding, and a range that drops a check is one", async (context) => {
    const run = withTests(
      createRun(context, { stories: [{ checks: ["sh tests/US-001.sh"] }], builds: [`${FEATURE}; finish`] }),
    );
    expectExit(await run.cli("run"), 0, "(checks, red-before-green)");
    context.expect(run.events("iteration")[0].findings).toBeUndefined();
    run.write(".ralph/prompt.md", promptWith(["true"]));
    run.commitAll("Narrow");
    expectExit(await run.cli("verify", "HEAD~..HEAD"), 2, "lost the check `sh check.sh`");
  });

  test("with doubt, only a story with a finding is reviewed, and a justified finding is no flag", async (context) => {
    const run = withTests(
      createRun(context, {
        stories: 2,
        builds: { "US-001": [`${FEATURE}; finish`], "US-002": [`${HIDE_A_BREAK}; finish`] },
      }),
    );
    expectExit(await run.cli("run", "--review", "doubt"), 0);
    context.expect(run.log().filter((line) => line.startsWith("review"))).toEqual(["review US-002 agent"]);
    context.expect(run.given("review-US-002-1")).toMatch(/- broke-tests: .*tests\/add.sh failed/s);
    context
      .expect(run.git("log", "-1", "--format=%(trailers:key=Ralph-Proof,key=Ralph-Flag)"))
      .toBe("Ralph-Proof: checks, red-before-green, reviewed");
    expectExit(await run.cli("verify", "2"), 0, "justified when it landed, broke-tests");
    run.git("clone", "-q", "--branch", BRANCH, ".", "../clone");
    for (const target of ["2", "HEAD~..HEAD"])
      expectExit(await run.startBin(["verify", target], { cwd: run.path("../clone") }).finished, 0, "I ran it");
  });

  test("with no reviewer, a weakened test costs an attempt without a reason, and lands flagged with one", async (context) => {
    const { expect } = context;
    const run = withTests(
      createRun(context, {
        stories: 2,
        builds: {
          "US-001": [`${HIDE_A_BREAK}; finish`, "mark passed --note 'The sum is now always zero'"],
          "US-002": ["work lib/more.sh; mark passed; commit"],
        },
      }),
    );
    expectExit(await run.cli("run"), 0, "flagged, broke-tests", "flagged, untested", "Flagged: US-001 and US-002");
    expect(run.outcomes()).toEqual(["findings", "passed", "passed"]);
    expect(run.given("build-US-001-1")).toContain('add --note "<why>"');
    expect(run.given("build-US-001-2")).toMatch(/broke-tests: .*tests\/add.sh failed/s);
    expectExit(await run.cli("status"), 0, "! US-002 Story 2 (passed, and flagged)");
    run.git("clone", "-q", "--branch", BRANCH, ".", "../clone");
    const { stdout } = await run.startBin(["status", "--json"], { cwd: run.path("../clone") }).finished;
    expect(JSON.parse(stdout).stories.map(({ flags }) => flags.map(({ kind }) => kind))).toEqual([
      ["broke-tests"],
      ["untested"],
    ]);
  });

  test("verify finds the same in a driver's work, and changes nothing", async (context) => {
    const { expect } = context;
    const run = withTests(
      createRun(context, {
        stories: 2,
        builds: { "US-001": [`${FEATURE}; finish`], "US-002": ["echo 'echo 0' >lib/add.sh; rm tests/add.sh; finish"] },
        reviews: ["reject", "approve"],
      }),
    );
    await run.drive();
    expect((await run.json("status")).stories.map(({ flags }) => flags.map(({ kind }) => kind))).toEqual([
      [],
      ["deleted-tests"],
    ]);
    const before = [run.git("for-each-ref"), run.git("worktree", "list"), run.git("status", "--porcelain")];
    const all = await run.cli("verify", "--json");
    expect(all.code).toBe(2);
    expect(
      JSON.parse(all.stdout).results.map(({ target, ok, proof, flags }) => [
        target,
        ok,
        proof,
        flags.map(({ kind }) => kind),
      ]),
    ).toEqual([
      ["US-001", true, ["checks", "red-before-green"], []],
      ["US-002", false, ["checks"], ["deleted-tests", "untested", "broke-tests"]],
    ]);
    expectExit(await run.cli("verify", "HEAD~2..HEAD~", "--review"), 2, "NOT MET: Part 1 works");
    expectExit(await run.cli("verify", "1", "--review"), 0, "US-001 holds: checks, red-before-green, reviewed");
    expectExit(await run.cli("verify", "nope..HEAD"), 1, 'knows no commit "nope"');
    expect([run.git("for-each-ref"), run.git("worktree", "list"), run.git("status", "--porcelain")]).toEqual(before);
  });
});
