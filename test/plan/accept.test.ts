// @module-tag slow
import { describe, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { createRun } from "../support/run.ts";

function plannedRun(context, { loop, ...options } = {}) {
  const feature = { request: "Greet people", requirements: ["The command greets"] };
  return createRun(context, {
    stories: [{ covers: [1] }],
    prd: { feature },
    loop: { review: "doubt", ...loop },
    ...options,
  });
}

describe.concurrent("the acceptance", () => {
  test("makes a story of a gap, which the run builds, and is not paid for twice", async (context) => {
    const picture = 'printf PNG >"$RALPH_EVIDENCE/screen.png"; ln -s /etc/hosts "$RALPH_EVIDENCE/link.png"';
    const run = plannedRun(context, {
      accepts: [`if [ -e US-002.txt ]; then ${picture}; approve; else reject "Nothing calls greet"; fi`],
    });
    expectExit(await run.cli("run"), 0, "is now US-002", "saw 1 of 1 requirement met");
    context
      .expect([run.given("accept-all-1"), run.given("build-US-002-1")])
      .toEqual([
        context.expect.stringContaining("> Greet people"),
        context.expect.stringContaining("Nothing calls greet"),
      ]);
    expectExit(await run.cli("run"), 0, "saw 1 of 1");
    context.expect([run.callsOf("accept"), run.landed()]).toEqual([2, ["US-001", "US-002"]]);

    await run.cli("report", "--html", ".ralph/runs/report.html");
    context
      .expect(run.read(".ralph/runs/report.html").match(/src="data:image\/png[^"]*/g))
      .toEqual([`src="data:image/png;base64,${btoa("PNG")}`]);
    run.write("later.txt", "");
    run.commitAll("Mine");
    context.expect((await run.json("report")).feature).toMatchObject({
      acceptance: { isCurrent: false },
      requirements: [{ met: true, stories: ["US-001", "US-002"] }],
    });
    expectExit(await run.cli("status"), 0, "changed since the acceptance.\nHave the feature tried again");

    // The story for the gap serves the same requirement, and must not bring the reverted one back.
    expectExit(await run.cli("remove", "1", "--revert", "--yes"), 0, "they go too:\n    The command greets");
    context.expect(run.prd().feature.requirements).toBeUndefined();
  });

  test("is asked for again by `accept` only if something could not be tried", async (context) => {
    const run = plannedRun(context, { accepts: ['answer null "No database"', "approve"] });
    expectExit(await run.cli("run"), 0, "could not be tried");
    expectExit(await run.cli("accept"), 0, "saw 1 of 1");
    expectExit(await run.cli("accept"), 0, "its result stands");
    context.expect(run.callsOf("accept")).toBe(2);

    await run.sh("git switch -q main; git merge -q ralph/test; git branch -qd ralph/test");
    expectExit(await run.cli("status"), 0, "It is merged into main");
  });

  test("ends the run after two rounds, which a clone counts too", async (context) => {
    const run = plannedRun(context, { accepts: ['reject "It is silent"'] });
    expectExit(await run.cli("run"), 2, "1 requirement is still unmet", "The command greets: It is silent");
    expectExit(await run.cli("status"), 0, "It is silent\nAdd a story that meets it: plop-ralph amend");
    await run.sh("git clone -q . ../clone");
    expectExit(await run.startBin(["run"], { cwd: run.path("../clone") }).finished, 2, "still unmet");
    context.expect([run.callsOf("accept"), run.landed().length, run.exists(".ralph/.complete")]).toEqual([3, 3, false]);
  });

  test("is never given by a missing form, and leaves to a person what it could not try", async (context) => {
    const run = plannedRun(context, { accepts: ["echo Fine", "echo Fine", 'answer null "It needs a bank"'] });
    expectExit(await run.cli("run"), 2, "twice left no usable form");
    expectExit(await run.cli("run"), 0, "yours to check", "It needs a bank");
    expectExit(await run.cli("report"), 0, "could not be tried, so check it yourself");
    context.expect(run.landed()).toEqual(["US-001"]);
  });

  test.for([{ accept: false }, { review: "never" }])("is off with %j", async (loop, context) => {
    const run = plannedRun(context, { loop });
    expectExit(await run.cli("run"), 0);
    context.expect(run.callsOf("accept")).toBe(0);
  });

  test("asks about the criteria of a backlog with no requirements, but only when the user says so", async (context) => {
    const run = createRun(context, { loop: { review: "doubt" }, accepts: ["reject"] });
    expectExit(await run.cli("accept"), 1, "Not passed: US-001");
    expectExit(await run.cli("run"), 0);
    expectExit(await run.cli("accept"), 2, "What is unmet is now US-002");
    context
      .expect([JSON.parse(run.staged("accept-all-1.form")).requirements[0].text, run.callsOf("build")])
      .toEqual(["Part 1 works", 1]);
  });
});

test("what a builder or a reviewer notices is shown, and built only when asked", async (context) => {
  const note = (text) => `echo "${text}" >>.ralph/runs/follow-ups.txt`;
  const run = createRun(context, {
    loop: { review: "always" },
    builds: [`${note("- parse() drops a zero")}; finish`],
    reviews: [`approve; edit "$RALPH_VERDICT" 's/"concerns": ../"concerns": [{"text": "The docs are stale"}]/'`],
  });
  expectExit(await run.cli("run"), 0);
  expectExit(await run.cli("status"), 0, "1. parse() drops a zero (US-001)", "2. The docs are stale");
  expectExit(await run.cli("follow-up", "1"), 0, "Added US-002: parse() drops a zero");
  expectExit(await run.cli("follow-up", "1"), 1, "no open follow-up 1");
  expectExit(await run.cli("report"), 0, "plop-ralph follow-up 2");
});
