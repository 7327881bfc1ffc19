// @module-tag slow
import { describe, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { RUNTIMES } from "../support/loop.ts";
import { createRun } from "../support/run.ts";
import { sampled } from "../support/sample.ts";
import { SITUATIONS, unpackRepo } from "./repos.ts";

describe.for(sampled("upgrades under run", RUNTIMES))(
  "a repo that the released %s driver left",
  { concurrent: true },
  (host) => {
    test.for(SITUATIONS)(
      "carries on under run, with its scaffold as it is, when it was %s",
      async (situation, context) => {
        const run = createRun(context, { host, builds: { "US-003": ["commit", "rm broken; mark passed; commit"] } });
        unpackRepo(run, host, situation);
        const [parked, driver] = [run.refs("parked"), run.read(`.ralph/ralph.${host}`)];
        expectExit(await run.cli("run"), 1, "unfinished iteration of US-003", `${run.command.join(" ")} 1`);
        await run.drive("1");

        expectExit(await run.cli("run"), 2, "US-003 was begun by the driver");
        context.expect(run.given("build-US-003-2")).toContain("Attempt 3 of 3");
        context.expect(run.statuses()).toEqual(["passed", "blocked", "passed", "passed"]);
        context
          .expect(run.filesAtTip())
          .toEqual(context.expect.arrayContaining(["US-001.txt", "US-003.txt", "loose.txt"]));
        context.expect([run.refs("parked"), run.read(`.ralph/ralph.${host}`)]).toEqual([parked, driver]);
      },
    );
  },
);
