// @module-tag slow
import { describe, test } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { createRun } from "../../support/run.ts";
import { once, WORDS } from "./support.ts";

describe.concurrent("a check that fails by chance", () => {
  test("is repeated, costs nothing, and is listed with both logs", async (context) => {
    const run = createRun(context, {
      checks: [`! { test -e US-001.txt && ${once("struck")} && echo ECONNRESET; } && echo fine`],
    });
    expectExit(await run.cli("run"), 0, "is flaky");
    const { flakes, stories } = await run.json("report");
    context
      .expect([run.callsOf("build"), flakes.length, flakes[0].story, stories[0].flags])
      .toEqual([1, 1, "US-001", []]);
    context
      .expect([run.read(flakes[0].redLog), run.read(flakes[0].greenLog)])
      .toEqual([context.expect.stringMatching(/^ECONNRESET/m), context.expect.stringMatching(/^fine/m)]);
    expectExit(await run.cli("report"), 0, "### Flaky checks", "failed on the commit of US-001");
    expectExit(await run.cli("report", "1"), 0, flakes[0].greenLog);
  });

  test("is a finding if it is in the story's own test", async (context) => {
    const run = createRun(context, {
      checks: ['for test in tests/*; do [ ! -e "$test" ] || sh "$test" || { echo "FAILED $test"; exit 1; }; done'],
      builds: [`mkdir tests; echo 'test -e US-001.txt && ! ${once("struck")}' >tests/new.sh; finish`],
    });
    expectExit(await run.cli("run"), 0, "flagged, flaky-tests: tests/new.sh failed, and then passed");
  });

  test("is not passed by what its own first run left behind", async (context) => {
    const needsSecondRun = "test ! -e US-001.txt || test -e warm || { : >warm; false; }";
    const run = createRun(context, { checks: [needsSecondRun], loop: { stuckThreshold: 1 } });
    expectExit(await run.cli("run"), 2, "checks-failed");
  });

  test("because two share a port is run alone, and fewer run at once afterwards", async (context) => {
    // Whoever gets the port keeps it until the other has failed twice.
    const failTwice = `${once("first")} || signal second; exit 1`;
    const usePort = `${WORDS}; ls US-*.txt || exit 0; ${once("port")} || { ${failTwice}; }; await second; rmdir "$STAGE/port"`;
    const run = createRun(context, { stories: 2, loop: { jobs: 2 }, checks: [usePort] });
    expectExit(await run.cli("run"), 0, "alone, so for a while only 1 run at once");
    context.expect([run.callsOf("build"), run.outcomes()]).toEqual([2, ["passed", "passed"]]);
  });
});
