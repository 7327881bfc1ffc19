import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { expectClean, expectExit } from "../loop/scenario.ts";
import { mustGenerate } from "../prompt/generate.ts";
import { RUNTIMES } from "../support/loop.ts";
import { BIN } from "../support/run.ts";
import { sampledOutsideCi } from "../support/sample.ts";
import { PROJECT_ROOT } from "../support/tools.ts";
import { createReleasedLoop, SITUATIONS } from "./repos.ts";

const newDriver = (night) => fs.readFileSync(join(PROJECT_ROOT, `templates/ralph/ralph.${night.driver}`), "utf8");

async function rebuildAndDrive(night) {
  await mustGenerate(night, "--rebuild-meta");
  const result = await night.drive();
  expect(night.git("show", `HEAD:.ralph/ralph.${night.driver}`)).toBe(newDriver(night).trimEnd());
  return result;
}

/** Each way from a released repo to a run of the new driver, with the files that US-003 had committed by then. */
const WAYS = [
  { name: "after a normal end", situation: "ended", committed: ["US-003.txt"], carryOn: rebuildAndDrive },
  {
    name: "after kill -9, with the lock removed",
    situation: "killed",
    committed: ["US-003.txt", "second.txt"],
    carryOn(night) {
      fs.rmSync(night.path(".ralph/.lock"));
      return rebuildAndDrive(night);
    },
  },
  {
    name: "after kill -9, taking over the lock",
    situation: "killed",
    committed: ["US-003.txt", "second.txt"],
    // The generator writes nothing under a lock, and recovery would put back a driver that was copied into .ralph/.
    async carryOn(night) {
      night.write(`.git/ralph.${night.driver}`, newDriver(night));
      const result = await night.run(night.command[0], [`.git/ralph.${night.driver}`]);
      expect(result.output).toContain("Taking over");
      return result;
    },
  },
];

const attemptsAt = (night, id) =>
  night.events("iteration").flatMap(({ story, attempt, outcome }) => (story === id ? `${attempt} ${outcome}` : []));

describe.for(sampledOutsideCi("upgrades", RUNTIMES))(
  "a repo that the released driver left",
  { concurrent: true },
  (runtime) => {
    for (const situation of SITUATIONS) {
      test(`opens whole when it was ${situation} on ${runtime}`, async (context) => {
        const night = createReleasedLoop(context, runtime, situation);
        const status = await night.run(process.execPath, [BIN, "status", "--json"]);
        expectExit(status, 0);
        const summary = JSON.parse(status.stdout);
        expect(summary).toMatchObject({ project: "demo", next: "US-003", warnings: [] });
        expect(summary.loop.state).toBe(situation === "killed" ? "crashed" : "idle");
        expect(Object.fromEntries(summary.stories.map(({ id, status }) => [id, status]))).toEqual({
          "US-001": "passed",
          "US-002": "blocked",
          "US-003": "in_progress",
          "US-004": "todo",
        });
        const report = await night.run(process.execPath, [BIN, "report"]);
        expectExit(report, 0, "Story 1", "Round how?", night.refs("parked")[0], "Story 3", "Story 4");
      });
    }

    for (const { name, situation, committed, carryOn } of WAYS) {
      const earlier = situation === "killed" ? ["1 uncommitted", "2 interrupted"] : ["1 uncommitted"];

      test(`has its old commits parked when the story blocks, ${name}, on ${runtime}`, async (context) => {
        const night = createReleasedLoop(context, runtime, situation, { moves: ["commit", "mark passed", "finish"] });
        const [parkedBefore] = night.refs("parked");
        expectExit(await carryOn(night), 2);

        expect(night.briefOf(1)).toMatch(/Attempt 2 of 3\n+The last attempt failed: .*loose\.txt/s);
        expect(attemptsAt(night, "US-003")).toEqual([...earlier, "2 unfinished", "3 checks-failed"]);
        expect(night.statuses()).toEqual(["passed", "blocked", "blocked", "passed"]);
        const [first, second] = night.refs("parked");
        expect(first).toBe(parkedBefore);
        const parked = night.git("diff", "--name-only", `${second}^`, second).split("\n");
        expect(parked).toEqual([...committed, "broken", "loose.txt"].sort());
        expect(night.git("ls-files", "*.txt", "broken")).toBe("US-001.txt\nUS-004.txt");
        expectClean(night);
      });

      test(`has its old work counted when the story passes, ${name}, on ${runtime}`, async (context) => {
        const moves = ["rm broken loose.txt; mark passed; commit", "finish"];
        const night = createReleasedLoop(context, runtime, situation, { moves });
        const { base } = night.events("iteration").at(-1);
        expectExit(await carryOn(night), 2);

        expect(attemptsAt(night, "US-003")).toEqual([...earlier, "2 passed"]);
        expect(night.events("iteration").at(-2)).toMatchObject({ story: "US-003", base, files: committed });
        expect(night.statuses()).toEqual(["passed", "blocked", "passed", "passed"]);
        expectClean(night);
      });
    }
  },
);
