// What a run keeps of a story between runs: its file, and its refs.
// @module-tag slow
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openRepo } from "../../helpers/git/checkout.ts";
import { StoryStore } from "../../helpers/run/store.ts";
import { expectExit } from "../loop/scenario.ts";
import { BRANCH } from "../support/loop.ts";
import { createRun } from "../support/run.ts";

const FILE = ".git/ralph/stories/ralph%test/US-001.json";

const DAMAGES = {
  "cut short": (text) => text.slice(0, 40),
  empty: () => "",
  "another kind of JSON": () => "[null]",
  "in a stage that does not exist": (text) => text.replace('"ready"', '"flying"'),
  "about a commit that is gone": (text) =>
    text.replace(/"base":"\w+"(.*)"commit":"\w{4}/, '"base":"x"$1"commit":"0000'),
};

function pruneAll(run) {
  run.git("reflog", "expire", "--expire=now", "--all");
  run.git("gc", "-q", "--prune=now");
}

describe.concurrent("a story's state", () => {
  test("outlasts clean and git gc, whatever its stage", async (context) => {
    const run = createRun(context, {
      stories: 2,
      loop: { review: "always", maxWaitSeconds: 1 },
      builds: { "US-001": ["work notes.txt; finish"], "US-002": ["work one; commit; work two", "finish"] },
    });
    run.write("notes.txt", "mine");
    expectExit(await run.cli("run", "--story", "1"), 1, "move notes.txt");
    await run.cli("run", "1", "--story", "2");
    fs.rmSync(run.path("notes.txt"));
    expectExit(await run.cli("clean", "--delete-refs"), 0);
    pruneAll(run);

    expectExit(await run.cli("run"), 0);
    context.expect([run.callsOf("build", "US-001"), run.callsOf("review", "US-001"), run.refs("")]).toEqual([1, 1, []]);
    context.expect(run.filesAtTip()).toEqual(expect.arrayContaining(["notes.txt", "one", "two"]));
  });

  test("belongs to its own loop, which another worktree's run and clean leave alone", async (context) => {
    const run = createRun(context, { stories: 2, builds: { "US-002": ["work; mark blocked", "finish"] } });
    run.commitAll("Scaffold");
    run.git("worktree", "add", "-q", "-b", "other", "../second");
    const inSecond = (...args) => run.startBin(args, { cwd: run.path("../second") }).finished;
    run.write("../second/prd.json", run.read("prd.json").replace("ralph/test", "ralph/second"));
    expectExit(await inSecond("run", "--no-land"), 2);

    expectExit(await run.cli("run"), 0);
    expectExit(
      await run.cli("clean", "--delete-refs"),
      0,
      "refs/ralph/proven/US-001  (it belongs to another worktree's loop)",
    );
    expectExit(await inSecond("clean"), 0);
    pruneAll(run);
    expectExit(await inSecond("retry", "2"), 0, "starts from its work");
    expectExit(await inSecond("run"), 0);
    context.expect([run.landed("ralph/second"), run.callsOf("build", "US-001")]).toEqual([["US-001", "US-002"], 2]);
  });

  test("that is damaged is named, and retry goes on from the saved work", async (context) => {
    const run = createRun(context, { builds: ["work one; commit; work two", "finish"] });
    await run.cli("run", "1");
    const whole = run.read(FILE);
    const store = new StoryStore(await openRepo(run.root, run.env), BRANCH);
    context.expect(await store.problems()).toEqual([]);
    for (const [name, damage] of Object.entries(DAMAGES)) {
      run.write(FILE, damage(whole));
      context.expect(await store.problems(), name).toEqual([expect.stringContaining("plop-ralph retry US-001")]);
    }

    expectExit(await run.cli("run"), 1, join(run.root, FILE), "plop-ralph retry US-001");
    expectExit(await run.cli("status"), 0, "Warning: The state of US-001");
    expectExit(await run.cli("clean", "--delete-refs"), 1, "The state of US-001");
    context.expect(run.callsOf("build")).toBe(1);

    expectExit(await run.cli("retry", "1"), 0);
    expectExit(await run.cli("run"), 0);
    context.expect(run.filesAtTip()).toEqual(["US-001.txt", "one", "two"]);
  });
});
