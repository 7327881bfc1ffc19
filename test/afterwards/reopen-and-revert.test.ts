// Changing one's mind about a story that has landed.
import { describe, expect, test } from "vitest";
import { withoutRevertedStory, withoutStory } from "../../helpers/backlog/removal.ts";
import { reopenedIfChanged } from "../../helpers/backlog/revision.ts";
import { expectExit } from "../loop/scenario.ts";
import { story } from "../support/loop.ts";
import { createFeature, finishedFeature } from "./support.ts";

describe("a story that has passed", { concurrent: true }, () => {
  test("is opened by a note that both agents get, and a revert then takes out both of its commits", async (context) => {
    const { expect } = context;
    const run = await finishedFeature(context, { stories: 2, loop: { review: "always" } });
    expectExit(await run.cli("retry", "1"), 1, "say what is wrong");
    expectExit(await run.cli("retry", "1", "--note", "It rounds down"), 0, "open again");
    expectExit(await run.cli("run"), 0);
    for (const call of ["build-US-001-2", "review-US-001-1"]) expect(run.given(call)).toContain("It rounds down");
    expect(run.staged("review-US-001-1.form")).toContain("What the user found wrong");
    expect([run.landed(), run.atTip("US-001.txt")]).toEqual([
      ["US-001", "US-002", "US-001"],
      "work of call 1\nwork of call 2",
    ]);

    const before = run.tip();
    expectExit(await run.cli("remove", "1", "--revert", "--yes"), 0, "US-001 changed US-001.txt", "and its code");
    expect([run.parentsOfTip(), run.filesAtTip()]).toEqual([[before], ["US-002.txt", "shared.txt"]]);
    expectExit(await run.cli("run"), 0);
    expect([run.backlog().userStories.map(({ id }) => id), run.callsOf("build")]).toEqual([["US-002"], 3]);
  });

  test("is opened by an edit during a run, and is built again in that run", async (context) => {
    const run = createFeature(context, { stories: 2, builds: { "US-002": ["pause; finish"] } });
    const started = await run.startUntil(["US-002"]);
    expectExit(await run.cli("edit", "1", "--description", "Build it better."), 0, "is open again");
    expectExit(await run.cli("remove", "2", "--revert", "--yes"), 1, "has never landed");
    run.release("US-002");
    expectExit(await started.finished, 0);
    context.expect(run.landed()).toEqual(["US-001", "US-002", "US-001"]);
    context.expect(run.given("build-US-001-2")).toContain("Build it better.");
  });

  test("stays until an agent has finished a revert that conflicts", async (context) => {
    const { expect } = context;
    const builds = {
      "US-001": ["edit shared.txt s/two/first/; finish"],
      "US-002": ["edit shared.txt s/three/second/; finish"],
      "US-003": [
        'mark blocked --note "Which one?"; commit',
        "printf 'one\\ntwo\\nsecond\\n' >shared.txt; mark passed; commit",
      ],
    };
    const run = await finishedFeature(context, { stories: [{}, { dependsOn: ["US-001"] }], builds });
    expectExit(
      await run.cli("remove", "1", "--revert", "--yes"),
      2,
      "These depend on US-001",
      "US-002 Story 2",
      "conflicts in shared.txt",
    );
    expect([run.statusesAtTip(), run.atTip("shared.txt")]).toEqual([
      ["passed", "passed", "blocked"],
      "one\nfirst\nsecond",
    ]);

    expectExit(await run.cli("remove", "1", "--revert", "--yes"), 0);
    expect(run.backlog().userStories.map(({ id, status, dependsOn }) => [id, status, dependsOn])).toEqual([
      ["US-002", "passed", undefined],
      ["US-003", "passed", undefined],
    ]);
    expect([run.filesAtTip(), run.atTip("shared.txt")]).toEqual([["US-002.txt", "shared.txt"], "one\ntwo\nsecond"]);
  });

  test("under a driver is reverted whole, with the commits that do not name it", async (context) => {
    const run = createFeature(context, {
      stories: 2,
      builds: ["work part-$ID; git add -A; git commit -qm wip; finish"],
    });
    expectExit(await run.drive(), 0);
    expectExit(await run.cli("remove", "1", "--revert", "--yes"), 0);
    context.expect(run.filesAtTip()).toEqual(["US-002.txt", "part-US-002", "shared.txt"]);
  });
});

test.for([
  [{ title: "Other" }, "passed"],
  [{ model: "big", dependsOn: ["US-002"] }, "passed"],
  [{ acceptanceCriteria: ["B", "A"] }, "passed"],
  [{ acceptanceCriteria: ["A", "B", "C"] }, "todo"],
  [{ description: "More." }, "todo"],
  [{ checks: ["true"] }, "todo"],
])("after the edit %j, a story that has passed is %s", ([fields, status]) => {
  const old = story(1, { status: "passed", acceptanceCriteria: ["A", "B"] });
  expect(reopenedIfChanged(old, { ...old, ...fields }).status).toBe(status);
});

test("a story takes its requirements with it, so that no acceptance has it built again", () => {
  const userStories = [story(1, { covers: [1, 2] }), story(2, { covers: [2, 3] })];
  const prd = { feature: { requirements: ["A", "B", "C"] }, userStories };
  expect(withoutStory(prd, "US-001")).toMatchObject({
    feature: { requirements: ["B", "C"] },
    userStories: [story(2, { covers: [1, 2] })],
  });
  expect(withoutRevertedStory(prd, userStories[0])).toMatchObject({
    feature: { requirements: ["C"], nonGoals: [expect.stringContaining("Story 1")] },
    userStories: [story(2, { covers: [1] })],
  });
});
