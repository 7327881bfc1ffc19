// @module-tag slow
import * as fs from "node:fs";
import { describe, test } from "vitest";
import { expectClean, expectExit } from "../loop/scenario.ts";
import { createRun } from "../support/run.ts";
import { unpackRun } from "./run-repos.ts";

function releasedRun(context, situation) {
  const run = createRun(context);
  unpackRun(run, situation);
  run.write("../stage/upgraded", "");
  return run;
}

const callsIn = (run) =>
  run
    .log()
    .map((line) => line.replace(" agent", ""))
    .sort();

describe.concurrent("a repo that the released run left", () => {
  test("carries on from each story's stage", async (context) => {
    const { expect } = context;
    const run = releasedRun(context, "ended");
    expect((await run.json("status")).warnings).toEqual([]);
    expectExit(await run.cli("show", "2"), 0, "Attempt 2 of 3", "Finish and commit it:\n    loose");
    expectExit(await run.cli("retry", "6"), 0, "starts from its work");

    expectExit(await run.cli("run"), 0);
    expect(callsIn(run)).toEqual([
      ...[2, 4, 6].map((id) => `build US-00${id}`),
      ...[2, 4, 5, 6].map((id) => `review US-00${id}`),
    ]);
    expect(run.given("build-US-002-1")).toMatch(/Attempt 2 of 3.*left uncommitted: loose.*commit it:\n {4}loose/s);
    expect(run.filesAtTip()).toEqual(
      expect.arrayContaining(["committed", "loose", "asked", "asked-again", "US-003.txt"]),
    );
    expect([run.landed().length, run.refs("work"), run.refs("proven"), run.refs("keep")]).toEqual([6, [], [], []]);
    expectClean(run);
  });

  test("carries on after kill -9 in a build, a check, a review and a landing", async (context) => {
    const { expect } = context;
    const run = releasedRun(context, "killed");
    expectExit(await run.cli("status"), 0, "Crashed");
    fs.rmSync(run.path("mine.txt"));

    expectExit(await run.cli("run"), 0, "US-001 has work from a run that died");
    expect(callsIn(run)).toEqual(["build US-001", "review US-001", "review US-002", "review US-003"]);
    expect(run.filesAtTip()).toEqual(
      [1, 2, 3, 4].map((id) => `US-00${id}.txt`).concat("committed", "loose", "mine.txt"),
    );
    expect((await run.json("status")).totals).toMatchObject({ iterations: 8, attempts: 4, costUsd: { known: 3.5 } });
    expect(run.git("worktree", "list").split("\n")).toHaveLength(1);
    expectClean(run);
  });

  test("carries on when git gc has taken a checked commit, which that release kept under no ref", async (context) => {
    const run = releasedRun(context, "killed");
    fs.rmSync(run.path("mine.txt"));
    for (const name of fs.readdirSync(run.path(".git/worktrees")).filter((name) => !name.startsWith("build")))
      fs.rmSync(run.path(`.git/worktrees/${name}`), { recursive: true });
    run.git("gc", "-q", "--prune=now");

    expectExit(await run.cli("run", "--story", "4"), 0);
    context.expect([run.landed(), run.log()]).toEqual([["US-004"], []]);
  });
});
