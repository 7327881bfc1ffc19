// @module-tag slow
import * as fs from "node:fs";
import { expect, test } from "vitest";
import { BRANCH, RUNTIMES } from "../support/loop.ts";
import { until } from "../support/sandbox.ts";
import { createNight, hostileNight, JOURNAL, MIXED_NIGHT, spend } from "./support.ts";

test("before any run it says how to start", async (context) => {
  const night = createNight(context, { stories: [{ priority: 2 }, { priority: 1, dependsOn: ["US-001"] }] });
  const stdout = await night.text("status");
  expect(stdout).toContain("Not running. No run is on record.\nStart: plop-ralph run\nNext: US-001 Story 1");
  expect(stdout).toContain("US-002 to do  Story 2 (waits on US-001)");
  expect(night.exists(".ralph/runs")).toBe(false);
});

test("after a night it shows what passed, what it cost and what needs a person", async (context) => {
  const night = createNight(context, MIXED_NIGHT);
  await night.drive();
  const status = await night.text("status");
  expect(status).toMatch(
    /Not running\. The last run ended .* The stories left are blocked, or wait on blocked ones\.\n/,
  );
  expect(status).toContain("████████████▒▒▒▒▒▒░░░░░░ 2 of 4 passed · 1 blocked · 1 to do");
  expect(status).toMatch(/5 attempts · \S+ on the clock · 6.0k tokens · \$2.70 spent/);
  expect(status).toMatch(
    /Storage {2}2 of 2 passed\n✓ US-001 .*\$0.10 {2}Save a note\n✓ US-002 .*\$0.60 {2}List notes\n/,
  );
  expect(status).toMatch(/Needs you\n✗ US-003 Search\n.*`sh check.sh` exited 1.*\n {2}It holds up US-004\./);

  const exact = (known) => ({ known, missing: 0 });
  const seconds = exact(expect.any(Number));
  const summary = await night.json("status");
  expect(summary).toEqual({
    version: 1,
    project: "demo",
    base: { name: "main", newCommits: 0, conflicts: [], isMerged: false },
    branch: BRANCH,
    runCommand: "node .ralph/ralph.js",
    usesRun: false,
    isAcceptanceOutdated: false,
    ready: [],
    followUps: [],
    loop: {
      ...{ state: "idle", owner: null, iteration: null, lanes: [], wait: null, stopRequested: false, orphanPid: null },
      ending: { reason: "needs-person", message: expect.any(String), exitCode: 2, time: night.journal().at(-1).time },
    },
    counts: { passed: 2, in_progress: 0, blocked: 1, todo: 1 },
    next: null,
    totals: { iterations: 5, attempts: 5, seconds, clockSeconds: seconds, tokens: exact(6000), costUsd: exact(2.7) },
    milestones: ["Storage", "Finding"].map((name) => ({
      name,
      counts: expect.any(Object),
      totals: expect.any(Object),
    })),
    stories: expect.any(Array),
    warnings: [],
  });
  expect(summary.stories[2]).toEqual({
    ...{
      id: "US-003",
      title: "Search",
      status: "blocked",
      milestone: "Finding",
      waitsOn: [],
      waitReason: null,
      proof: null,
      flags: null,
    },
    blocked: {
      reason: night.prd().userStories[2].notes,
      retry: "node .ralph/ralph.js mark US-003 todo",
      holdsUp: ["US-004"],
    },
    totals: { iterations: 2, attempts: 2, seconds, tokens: exact(2400), costUsd: exact(2) },
  });

  await night.cli(/Retry: plop-ralph (.*)/.exec(status)[1].split(" "), {});
  night.write("src/deep/file", "");
  expect((await night.cli(["status"], { cwd: night.path("src/deep") })).stdout).toContain(
    "Carry on: plop-ralph run\nOr with the driver: node ../../.ralph/ralph.js\nNext: US-003 Search",
  );
});

test.for(RUNTIMES)("it reads the lock and the journal of the %s driver", async (host, context) => {
  const moves = [`${spend(0.25)}; finish`, "work; mark passed; hang"];
  const night = createNight(context, { stories: 3, moves }, host);
  const driver = await night.launchUntilHanging();
  const { loop, counts, next, totals, warnings } = await night.json("status");
  expect(loop).toMatchObject({ state: "running", owner: { pid: driver.child.pid }, iteration: { story: "US-002" } });
  // The agent has marked it passed, and nothing has proven that.
  expect(counts).toEqual({ passed: 1, in_progress: 1, blocked: 0, todo: 1 });
  expect([next, totals.costUsd.known, warnings]).toEqual(["US-003", 0.25, []]);
  expect(await night.text("stop", "--now")).toContain("has ended");
  expect((await driver.finished).code).toBe(143);
  expect(night.survivors()).toEqual([]);
  expect(await night.json("report")).toMatchObject({ runs: [{ reason: "signal", passed: ["US-001"] }], warnings: [] });
});

test("while the agent has prd.json broken it shows the committed one, and after a crash how to recover", async (context) => {
  const night = createNight(context, { moves: ["work; echo '{' >prd.json; hang", "finish"] });
  const driver = await night.launchUntilHanging();
  expect(await night.text("status")).toMatch(
    /Running\. US-001, attempt 1, for .*: Story 1\nWarning: prd.json is damaged/,
  );

  driver.child.kill("SIGKILL");
  await until(() => driver.child.signalCode, "the crash");
  expect(await night.text("status")).toMatch(
    /Crashed\. The last run died during US-001, attempt 1\..*still runs \(pid \d+\).*\nRecover: node .ralph\/ralph.js/,
  );
  expect(await night.text("report", "US-001")).toContain("### Attempt 1: cut short by a crash");

  await night.drive();
  expect(await night.text("status")).toMatch(
    /Finished\..*\n.*plop-ralph pr\n.*plop-ralph plan\n.*plop-ralph next\n\n.*\n1 attempt \(\+1 not counted\) · at least /,
  );
  expect((await night.json("report")).runs.map(({ reason }) => reason)).toEqual(["crashed", "complete"]);
});

test("after a crash whose lock was removed, it warns that a pass may be unproven", async (context) => {
  const night = createNight(context, { moves: ["finish; hang"] });
  const driver = await night.launchUntilHanging();
  const lock = night.read(".ralph/.lock");
  driver.child.kill("SIGKILL");
  await until(() => driver.child.signalCode, "the crash");
  expect((await night.json("status")).warnings).toEqual([]);
  process.kill(-JSON.parse(lock).agent.pid, "SIGKILL");
  fs.rmSync(night.path(".ralph/.lock"));
  expect((await night.json("status")).warnings).toEqual([expect.stringContaining("may never have been judged")]);
});

test("during a rate limit it says until when the loop waits", async (context) => {
  const night = createNight(context, { loop: { retrySeconds: 600 }, moves: ["echo 'Error: 429 rate limit'; exit 1"] });
  const driver = night.launch();
  await until(() => night.events("wait").length > 0, "the wait");
  expect(await night.text("status")).toMatch(/Waiting\. The agent hit a rate limit\. Next try at \d\d:\d\d, in \d+m/);
  await night.text("stop");
  expect((await driver.finished).code).toBe(0);
  expect((await night.json("status")).totals).toMatchObject({ iterations: 1, attempts: 0 });
  // The stop cut the wait short.
  expect(await night.text("report")).not.toContain("10m 0s");
});

test("a cost that is unknown is left out, and a total that is partly known says so", async (context) => {
  const night = createNight(context, { stories: 2, moves: ["finish", `${spend(0.5)}; finish`] });
  await night.drive("1");
  expect(await night.text("status")).toMatch(/\n1 attempt · \S+ on the clock\n/);
  await night.drive();
  const status = await night.text("status");
  expect(status).toContain(
    "at least 1.2k tokens · at least $0.50 spent\nNot every call of an agent reported its tokens and cost.",
  );
  expect(status).toMatch(/US-001 passed +\S+ +Story 1/);
  const { totals, stories } = await night.json("status");
  expect([totals.costUsd, stories[0].totals.costUsd]).toEqual([
    { known: 0.5, missing: 1 },
    { known: null, missing: 1 },
  ]);
});

test("an earlier backlog with the same ids is not counted", async (context) => {
  const night = createNight(context, { moves: [`${spend(5)}; finish`, `${spend(0.5)}; finish`] });
  await night.drive();
  for (const [branchName, title] of [
    ["ralph/other", "Story 1"],
    [BRANCH, "Another"],
  ]) {
    night.editPrd((prd) => {
      prd.branchName = branchName;
      Object.assign(prd.userStories[0], { title, status: "todo" });
    });
    expect(await night.json("report")).toMatchObject({ loop: { ending: null }, totals: { iterations: 0 }, runs: [] });
  }
  await night.drive();
  expect(await night.json("report")).toMatchObject({
    totals: { costUsd: { known: 0.5 } },
    runs: [{ passed: ["US-001"] }],
    warnings: ["Not counted: 1 iteration of stories that are no longer in prd.json."],
  });
});

test("what a removed story cost stays in the totals", async (context) => {
  const night = createNight(context, { stories: 2, moves: [`${spend(5)}; finish`, `${spend(0.5)}; finish`] });
  await night.drive();
  await night.text("remove", "1", "--yes");
  expect(await night.json("report")).toMatchObject({
    totals: { attempts: 2, costUsd: { known: 5.5 } },
    stories: [{ id: "US-002" }],
    warnings: [],
  });
  await night.text("report", "--html", ".ralph/runs/report.html");
});

test("a torn, damaged or missing journal costs only its figures", async (context) => {
  const night = createNight(context, { moves: [`${spend(0.5)}; finish`] });
  await night.drive();
  const [pass] = night.events("iteration");
  const damaged = [
    null,
    [],
    { ...pass, v: 2 },
    { ...pass, checks: [null] },
    { ...pass, usage: { costUsd: "1" } },
    { ...pass, time: "soon" },
  ];
  const lines = [...damaged.map((event) => JSON.stringify(event)), JSON.stringify(pass).slice(0, 90)];
  fs.appendFileSync(night.path(JOURNAL), lines.join("\n"));
  expect(await night.text("status")).toMatch(/Skipped 7 unreadable lines.*· \$0.50/s);
  expect((await night.cli(["report"])).stderr).toContain("Skipped 7 unreadable lines");

  fs.rmSync(night.path(".ralph/runs"), { recursive: true });
  expect(await night.text("status")).toMatch(/No run is on record.*1 of 1 passed/s);
  expect(await night.text("report")).toContain("passed, no proof on record");
});

test("on another branch it points to the loop's", async (context) => {
  const night = createNight(context);
  night.commitAll("Scaffold");
  await night.drive();
  night.git("switch", "--quiet", "main");
  expect(await night.text("status")).toContain(`behind the loop's work. Switch to the branch ${BRANCH}.`);
  night.git("switch", "--quiet", "--detach", "HEAD~");
  expect(await night.text("status")).toMatch(/The backlog is read from that branch.*1 of 1 passed/s);
});

test("a prd.json that cannot be shown gets its cause and a remedy", async (context) => {
  const night = createNight(context);
  night.editPrd((prd) => Object.assign(prd.userStories[0], { status: "done" }));
  for (const [content, message] of [
    [night.read("prd.json"), "story US-001: status must be"],
    ['{"userStories":[{"id":"1","passes":true}]}', "another tool's backlog"],
    ["{", "not valid JSON at line 1"],
  ]) {
    night.write("prd.json", content);
    expect(await night.cli(["status"])).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  }
});

test("a long backlog is listed around the current work", async (context) => {
  const statusOf = (index) => (index === 3 ? "blocked" : index < 100 ? "passed" : "todo");
  const night = createNight(context, {
    stories: Array.from({ length: 200 }, (_, index) => ({ status: statusOf(index) })),
  });
  const status = await night.text("status");
  for (const row of ["✗ US-004", "✓ US-100", "· US-101", "the other 150 stories"]) expect(status).toContain(row);
  expect(status).not.toMatch(/US-001|US-200/);
});

test("no text from a story or an agent can drive the terminal", async (context) => {
  const night = await hostileNight(context);
  for (const args of [["status"], ["report"], ["report", "1"], ["status", "--json"], ["report", "--json"]]) {
    const output = await night.text(...args);
    expect(output).toContain("日本");
    expect(output).not.toMatch(/(?!\n)\p{Cc}|\u202e/u);
  }
  expect((await night.json("status")).project).toBe(night.prd().project);
});
