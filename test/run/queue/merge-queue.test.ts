import * as fs from "node:fs";
import { describe, test } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { createRun, sawText } from "../../support/run.ts";
import { until } from "../../support/sandbox.ts";
import { attemptsOf, checked, NOTE_COMMIT, once, WORDS } from "../checks/support.ts";

/** For the reviewers of three stories. All have passed their first checks before any is queued, and they queue in order. */
const QUEUE_TOGETHER = `signal in-$ID; for id in US-001 US-002 US-003; do await in-$id; done
is_reviewed() { ! grep -qs '"name":"reviewing"' "$STAGE/../repo/.git/ralph/stories/ralph%test/$1.json"; }
for id in US-001 US-002; do [ $id = $ID ] && break; wait_until "the review of $id" is_reviewed $id; done
approve`;

describe.concurrent("the merge queue", () => {
  test("checks each story on top of the one ahead at the same time, and shows its order", async (context) => {
    const { expect } = context;
    // The check of the second story in the queue ends only once that of the third, on top of it, has begun.
    const waitForThird = `${WORDS}; set -- US-*.txt; case $# in 2) pause second ;; 3) signal at-third ;; esac`;
    const run = createRun(context, {
      stories: 3,
      loop: { jobs: 3, review: "always" },
      checks: [NOTE_COMMIT, waitForThird],
      reviews: [QUEUE_TOGETHER],
    });
    const started = await run.startUntil(["second", "third"]);
    await until(async () => (await run.cli("status")).stdout.includes("US-003 queued"), "the third to wait");
    expectExit(await run.cli("status"), 0, "Merge queue: US-002, US-003", "(agents ");
    expect(run.landed()).toEqual(["US-001"]);

    run.release("second");
    expectExit(await started.finished, 0);
    expect(checked(run)).toEqual(expect.arrayContaining(run.git("rev-list", "main..").split("\n")));
    expect(run.events("iteration").map(({ checkRuns }) => checkRuns)).toEqual([2, 2, 2]);
    expectExit(await run.cli("report"), 0, "the stories' time went to agents");
    await run.cli("report", "--html", "../page.html");
    expect(run.read("../page.html")).toMatch(/class="fill agent".*class="fill checks".*class="fill queued"/s);
  });

  test("lands those behind a red story without it, and only that story goes back to its agent", async (context) => {
    const run = createRun(context, {
      stories: 3,
      loop: { jobs: 3, review: "always" },
      checks: ["test ! -e left || test ! -e right"],
      builds: { "US-001": ["work left; finish"], "US-002": ["work right; finish", "landed US-003; rm right; finish"] },
      reviews: [QUEUE_TOGETHER],
    });
    expectExit(await run.cli("run"), 0, "together with US-001, which has landed since");
    context
      .expect([run.landed(), attemptsOf(run, "US-002"), run.callsOf("build")])
      .toEqual([["US-001", "US-003", "US-002"], ["1 conflict", "1 passed"], 4]);
  });

  test("runs no more checks at once than loop.checkJobs", async (context) => {
    const run = createRun(context, {
      stories: 3,
      loop: { jobs: 3, checkJobs: 1 },
      checks: [`${once("busy")} || : >"$STAGE/overlap"; sleep 0.3; rmdir "$STAGE/busy"`],
    });
    expectExit(await run.cli("run"), 0);
    context.expect(run.exists("../stage/overlap")).toBe(false);
    context.expect((await run.json("report")).runs[0].limits.checkJobs).toBeGreaterThan(0);
  });

  test("lets others land while the user's edit holds one story up, and lands that when the edit is gone", async (context) => {
    const run = createRun(context, { stories: 3, builds: { "US-001": ["work list.txt theirs; finish"] } });
    run.write("list.txt", "one\ntwo\n");
    run.commitAll("Scaffold");
    run.write("list.txt", "mine\none\ntwo\n");
    const started = run.startBin(["run"]);
    await sawText(started, "US-003 passed");
    expectExit(await run.cli("status"), 0, "(waits: it is proven, and needs you to commit, stash or move list.txt)");

    run.git("commit", "-qm", "Mine", "list.txt");
    expectExit(await started.finished, 0);
    context.expect([run.landed(), run.callsOf("build")]).toEqual([["US-002", "US-003", "US-001"], 3]);
    context.expect(run.read("list.txt")).toBe("mine\none\ntwo\ntheirs\n");
  });

  test("asks nothing of the remote while a story is held up, and goes on with the others", async (context) => {
    const run = createRun(context, { stories: 2, builds: { "US-001": ["work mine.txt; finish"] } });
    run.commitAll("Scaffold");
    run.git("clone", "-q", "--bare", ".", "../remote.git");
    run.git("remote", "add", "origin", "../remote.git");
    run.write("mine.txt", "mine");
    const started = run.startBin(["run", "--push"]);
    await sawText(started, "US-002 passed");
    fs.renameSync(run.path("../remote.git"), run.path("../away.git"));
    await run.cli("status");
    fs.renameSync(run.path("../away.git"), run.path("../remote.git"));

    fs.rmSync(run.path("mine.txt"));
    expectExit(await started.finished, 0);
    const [log] = fs.readdirSync(run.path(".ralph/runs")).filter((name) => name.endsWith("-push.log"));
    context
      .expect(
        run
          .read(`.ralph/runs/${log}`)
          .match(/^\$ git \S+/gm)
          .join(),
      )
      .toBe("$ git ls-remote,$ git push,$ git push");
  });
});
