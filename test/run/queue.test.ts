// Checks that are slow, flaky, or red without the story.
import * as fs from "node:fs";
import { describe, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { createRun, sawText } from "../support/run.ts";
import { until } from "../support/sandbox.ts";

const WORDS = '. "$STAGE/vocabulary"';
const NOTE_COMMIT = 'git rev-parse HEAD >>"$STAGE/checked"';
const once = (name) => `mkdir "$STAGE/${name}" 2>/dev/null`;
const checked = (run) => run.staged("checked").trim().split("\n");
const attemptsOf = (run, id) =>
  run
    .events("iteration")
    .filter(({ story }) => story === id)
    .map(({ attempt, outcome }) => `${attempt} ${outcome}`);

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
    expectExit(await run.cli("report"), 0, "### Flaky checks", "failed on the commit of US-001", flakes[0].greenLog);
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

describe.concurrent("a set-up that cannot download", () => {
  const offline = "echo 'npm error code ECONNRESET'; exit 1";

  test("is tried again", async (context) => {
    const run = createRun(context, {
      loop: { setup: `[ $RALPH_LANE != 1 ] || ! ${once("struck")} || { ${offline}; }` },
    });
    expectExit(await run.cli("run"), 0, "could not download. It is tried again");
  });

  test("for a story's new dependency ends the run, and costs the story nothing", async (context) => {
    const run = createRun(context, {
      loop: {
        setup: `test ! -e package.json || test -e "$STAGE/online" || { ${offline}; }`,
        maxWaitSeconds: 1,
        stuckThreshold: 1,
      },
      builds: ["echo {} >package.json; finish"],
    });
    expectExit(await run.cli("run"), 1, "could not download", "Check the network");
    run.write("../stage/online", "");
    expectExit(await run.cli("run"), 0);
    context.expect(attemptsOf(run, "US-001")).toEqual(["1 interrupted", "1 passed"]);
  });
});

describe.concurrent("two stories that add lines at the same place", () => {
  function appending(context, lineByFile) {
    const files = Object.keys(lineByFile);
    const append = files.map((file) => `echo "${lineByFile[file]}" >>${file}`).join("; ");
    const meet = "signal in-$ID; await in-US-001; await in-US-002";
    const run = createRun(context, {
      stories: 2,
      loop: { jobs: 2 },
      builds: [
        `${meet}; [ $ID = US-001 ] || landed US-001; ${append}; finish`,
        `echo resolved | tee ${files.join(" ")}; finish`,
      ],
    });
    for (const file of files) run.write(file, "Heading\n=======\n");
    run.commitAll("Scaffold");
    return run;
  }

  test("both keep them, with no second call", async (context) => {
    const run = appending(context, { "names.rst": "name of $ID" });
    expectExit(await run.cli("run"), 0);
    context
      .expect([run.atTip("names.rst"), run.callsOf("build")])
      .toEqual(["Heading\n=======\nname of US-001\nname of US-002", 2]);
  });

  test("go to the agent in a lockfile, or if they define the same name, with the other story and the markers named", async (context) => {
    const run = appending(context, { "go.sum": "module of $ID", "settings.py": "PORT = '$ID'" });
    expectExit(await run.cli("run"), 0, "it conflicts with US-001, which has landed since, in go.sum, settings.py");
    const brief = run.given("build-US-002-2");
    context
      .expect(brief)
      .toContain("conflicts with US-001 (Story 1), which landed since. Keep what both sides need, and commit:");
    for (const file of ["go.sum", "settings.py"]) {
      context.expect(brief).toContain(`\n    ${file}, with conflict markers at line 3`);
      context.expect(run.atTip(file)).toBe("resolved");
    }
  });
});
