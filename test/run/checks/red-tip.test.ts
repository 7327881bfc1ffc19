// @module-tag slow
import * as fs from "node:fs";
import { describe, test } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { createRun, sawText } from "../../support/run.ts";
import { attemptsOf, checked, NOTE_COMMIT } from "./support.ts";

describe.concurrent("a tip that turns red", () => {
  const NOTIFY = 'cat >>"$STAGE/notices"';

  test("through the user's commit charges no story and starts no builder, until it is fixed", async (context) => {
    const run = createRun(context, {
      stories: 2,
      loop: { notify: NOTIFY, stuckThreshold: 1 },
      builds: { "US-001": ["pause; finish"] },
    });
    const started = await run.startUntil(["US-001"]);
    run.write("broken", "");
    run.commitAll("Mine");
    await sawText(started, `after ${run.git("rev-parse", "--short=7", "HEAD")}, a commit that the run did not make`);
    run.release("US-001");
    await sawText(started, "without the story too");
    expectExit(await run.cli("status"), 0, "Story 2 (waits: at the tip, the check `sh check.sh` exited 1)");
    context.expect(run.callsOf("build")).toBe(1);

    run.git("rm", "-q", "broken");
    run.commitAll("Fixed");
    expectExit(await started.finished, 0);
    context.expect([attemptsOf(run, "US-001"), run.callsOf("build")]).toEqual([["1 interrupted", "1 passed"], 2]);
    context.expect(run.staged("notices").match(/"reason":"red-tip"/g)).toHaveLength(1);
  });

  test("because a database is down ends the run after loop.maxWaitSeconds, and the next lands the same work", async (context) => {
    const run = createRun(context, {
      stories: 2,
      loop: { maxWaitSeconds: 1, stuckThreshold: 1 },
      checks: ['test ! -e "$STAGE/down"'],
      builds: { "US-001": ["signal down; finish"] },
    });
    expectExit(await run.cli("run"), 1, "on code that had passed them, and still did after 1s");
    context.expect([run.statusesAtTip(), run.events("run-end")[0].reason]).toEqual([["todo", "todo"], "checks"]);
    context.expect((await run.json("report")).runs[0].limits.redTip).toBeGreaterThan(0);

    fs.rmSync(run.path("../stage/down"));
    expectExit(await run.cli("run"), 0);
    context.expect(run.callsOf("build")).toBe(2);
  });

  test("after every story has passed is not called complete", async (context) => {
    const run = createRun(context);
    expectExit(await run.cli("run"), 0);
    run.write("broken", "");
    run.commitAll("Merge main");
    expectExit(await run.cli("run"), 2, "Every story is marked passed, but the checks fail at the tip");
    context.expect(run.exists(".ralph/.complete")).toBe(false);
  });
});

describe.concurrent("the checks at the tip", () => {
  test("that are red from the start get one story's attempts, and block nothing", async (context) => {
    const run = createRun(context, { stories: 3, loop: { stuckThreshold: 2, jobs: 3 } });
    run.write("broken", "");
    run.commitAll("Break");
    expectExit(
      await run.cli("run"),
      2,
      "one at a time until they pass",
      "US-001, which could not make them pass and stays open",
    );
    context.expect([run.statusesAtTip(), run.callsOf("build")]).toEqual([["todo", "todo", "todo"], 2]);
    context.expect(run.given("build-US-001-1")).toContain("already failing");

    run.git("rm", "-q", "broken");
    run.commitAll("Fix");
    expectExit(await run.cli("run"), 0);
    context.expect(run.callsOf("build", "US-001")).toBe(2);
  });

  test("include every passed story's own, also when another story is blocked", async (context) => {
    const run = createRun(context, {
      stories: [{ checks: ["test -e US-001.txt"] }, {}, {}],
      builds: { "US-002": ["rm US-001.txt; finish"], "US-003": ["mark blocked"] },
    });
    expectExit(await run.cli("run"), 2, "US-001 is open again");
    context.expect([run.landed(), run.filesAtTip()]).toEqual([
      ["US-001", "US-002", "US-001"],
      ["US-001.txt", "US-002.txt"],
    ]);
  });

  test("are not repeated after doctor, unless a copied file has changed since", async (context) => {
    const run = createRun(context, { stories: 2, builds: ["mark blocked"], checks: [NOTE_COMMIT] });
    run.write(".git/info/exclude", ".env\n");
    run.write(".worktreeinclude", ".env\n");
    run.write(".env", "A=1");
    run.git("add", ".worktreeinclude");
    run.git("commit", "-qm", "Include");
    expectExit(await run.cli("doctor", "--no-call"), 0);
    expectExit(await run.cli("run", "--until", "2001-01-01T07:00"), 1);
    run.git("branch", "scaffolded");
    expectExit(await run.cli("run", "1"), 1, "The checks have already passed on these files");
    context.expect(checked(run)).toHaveLength(1);

    run.git("reset", "-q", "--hard", "scaffolded");
    run.write(".env", "A=2");
    await run.cli("run", "1");
    context.expect(checked(run)).toHaveLength(2);
  });
});
