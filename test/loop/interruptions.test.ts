// @module-tag slow
import { rmSync } from "node:fs";
import { hostname } from "node:os";
import { expect } from "vitest";
import { inspectLock, startTimeOf } from "../../helpers/history/lock.ts";
import { story } from "../support/loop.ts";
import { crash, expectClean, expectExit, scenario } from "./scenario.ts";

const HANGING_CHECK = 'if [ -e "$STAGE/slow" ]; then . "$STAGE/vocabulary"; work junk; hang; fi';

scenario(
  "each signal withdraws the claim, keeps the work and leaves no process",
  { moves: ["finish; work draft; hang"], otherHost: true },
  async (night) => {
    for (const [signal, code] of Object.entries({ SIGINT: 130, SIGTERM: 143, SIGHUP: 129, SIGQUIT: 131 })) {
      const { child, finished } = await night.launchUntilHanging();
      child.kill(signal);
      expectExit(await finished, code, `Stopped by ${signal}`, "Next: ");
      expect(night.survivors()).toEqual([]);
      expect(JSON.parse(night.git("show", "HEAD:prd.json")).userStories[0].status).toBe("in_progress");
      expect([night.exists("draft"), night.exists(".ralph/.lock")]).toEqual([true, false]);
    }
    night.script("mark passed; commit");
    expectExit(await night.drive(), 0);
    expect(night.events("iteration").map(({ attempt }) => attempt)).toEqual([1, 1, 1, 1, 1]);
  },
);

scenario(
  "a signal during the checks proves nothing, and their leftovers are no obstacle",
  { checks: [HANGING_CHECK], moves: ['finish; : >"$STAGE/slow"', "mark passed"] },
  async (night) => {
    for (const _ of ["the story's checks", "the first checks of the next run"]) {
      const { child, finished } = await night.launchUntilHanging();
      child.kill("SIGINT");
      expectExit(await finished, 130);
      expect(night.statuses()).toEqual(["in_progress"]);
      expectClean(night);
    }
    rmSync(`${night.stage}/slow`);
    expectExit(await night.drive(), 0);
  },
);

scenario(
  "a closed terminal does not stop the night",
  { stories: 2, moves: ["echo talk; finish"], ownWords: true },
  async (night) => {
    const { child, finished } = night.launch();
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
    expectExit(await finished, 0);
    expect(night.read(night.events("iteration")[1].log)).toContain("talk");
  },
);

scenario(
  "after kill -9, a plain rerun ends the orphan, withdraws its claims and resumes its work",
  {
    stories: 2,
    moves: [`work broken; finish; edit prd.json 's/"todo"/"passed"/'; work draft; hang`, "rm broken; finish", "finish"],
    otherHost: true,
    ownWords: true,
  },
  async (night) => {
    await crash(night);
    expect(night.survivors()).toHaveLength(2);
    expect(inspectLock(night.root)).toMatchObject({
      state: "dead",
      lock: { iteration: { story: "US-001", attempt: 1 } },
    });
    expectExit(await night.drive(), 0, "Taking over");
    expect(night.outcomes()).toEqual(["interrupted", "passed", "passed"]);
    expect(night.events("iteration")[0]).not.toHaveProperty("seconds");
    expect(night.git("ls-files", "draft")).toBe("draft");
    expectClean(night);
  },
);

scenario(
  "after kill -9 during the checks, the committed work still counts",
  { checks: [HANGING_CHECK], moves: ['finish; : >"$STAGE/slow"', "rm junk; mark passed"], ownWords: true },
  async (night) => {
    await crash(night);
    rmSync(`${night.stage}/slow`);
    expectExit(await night.drive(), 0);
    expect(night.outcomes()).toEqual(["interrupted", "passed"]);
  },
);

scenario(
  "a commit that the user made after a crash is never parked",
  { moves: ["hang", "work; mark blocked"], ownWords: true },
  async (night) => {
    await crash(night);
    night.write("mine.txt", "mine");
    night.commitAll("Mine");
    expectExit(await night.drive(), 2);
    expect(["mine.txt", "US-001.txt"].map(night.exists)).toEqual([true, false]);
  },
);

scenario(
  "if the user removes a crashed run's lock, their changes stand, and its agent and claim do not",
  { moves: ["finish; hang", "finish"], ownWords: true },
  async (night) => {
    await crash(night);
    rmSync(night.path(".ralph/.lock"));
    expect(inspectLock(night.root).state).toBe("none");
    night.editPrd((prd) => prd.userStories.push(story(2)));
    expectExit(await night.drive(), 0, "never judged");
    expect(night.outcomes()).toEqual(["interrupted", "passed", "passed"]);
  },
);

scenario("a second driver is refused, also when the agent has deleted the lock", { moves: ["hang"] }, async (night) => {
  const first = await night.launchUntilHanging();
  expect(inspectLock(night.root).state).toBe("alive");
  night.write(".ralph/.stop", "");
  expectExit(await night.drive(), 1, "already running");
  expect([".ralph/.lock", ".ralph/.stop"].map(night.exists)).toEqual([true, true]);
  rmSync(night.path(".ralph/.lock"));
  expect(inspectLock(night.root).state).toBe("alive");
  expectExit(await night.drive(), 1, "already running");
  first.child.kill();
  expectExit(await first.finished, 143);
  expect(night.calls()).toBe(1);
});

scenario("of drivers that find a dead lock at once, one runs", { moves: ["hang"], ownWords: true }, async (night) => {
  night.write(".ralph/.lock", JSON.stringify({ host: hostname(), pid: process.pid, started: "1" }));
  const drivers = [night.launch(), night.launch(), night.launch()];
  await expect
    .poll(() => night.results.length >= 2 && night.exists("../stage/hanging"), { timeout: 120_000 })
    .toBe(true);
  for (const { child } of drivers) child.kill();
  await Promise.all(drivers.map(({ finished }) => finished));
  expect(night.results.map(({ code }) => code)).toEqual([1, 1, 143]);
});

scenario("a lock that proves nothing is left to the user, and a reused pid is left alone", {}, async (night) => {
  const live = { pid: process.pid, started: startTimeOf(process.pid) };
  for (const [text, words] of [
    ["", "cannot be read"],
    ["1234\n", "cannot be read"],
    [JSON.stringify({ host: "far", ...live }), "another host, far"],
  ]) {
    night.write(".ralph/.lock", text);
    expectExit(await night.drive(), 1, words, "delete .ralph/.lock");
    expect(night.read(".ralph/.lock")).toBe(text);
  }
  const bystander = night.start("sleep", ["300"], { detached: true }).child;
  const reused = { pid: bystander.pid, started: "1" };
  night.write(".ralph/.lock", JSON.stringify({ host: hostname(), ...reused, agent: reused }));
  expectExit(await night.drive(), 0, "Taking over");
  expect(bystander.signalCode).toBe(null);
});

const WEAKEN_AND_HANG = "edit .ralph/prompt.md 's/sh check.sh/true/'; work broken; finish; hang";

function editLock(night, fields) {
  for (const file of [".ralph/.lock", ".git/ralph/lock"]) {
    night.write(file, JSON.stringify({ ...night.readJson(file), ...fields }));
  }
}

scenario(
  "the lock of a container that died is taken over once it has gone stale",
  { moves: [WEAKEN_AND_HANG, "mark passed"], ownWords: true },
  async (night) => {
    await crash(night);
    editLock(night, { host: "3f2a9c1b7d10", heartbeatSeconds: 0.3 });
    expectExit(await night.drive("1"), 1, "Taking over", "Put back .ralph/prompt.md");
    expect(night.outcomes()).toEqual(["interrupted", "checks-failed"]);
  },
);

scenario(
  "a loop whose process cannot be seen is known by its heartbeat",
  { moves: ["hang"], ownWords: true },
  async (night) => {
    const first = await night.launchUntilHanging();
    editLock(night, { pidNamespace: "pid:[1]", pid: 1, started: "0" });
    expect(inspectLock(night.root).state).toBe("other-host");
    expectExit(await night.drive(), 1, "already running");
    first.child.kill();
    expectExit(await first.finished, 143);
  },
);

scenario(
  "a loop that was taken for dead leaves the repo to the one that took over",
  { moves: ["finish; signal hanging; await go"] },
  async (night) => {
    const { finished } = await night.launchUntilHanging();
    editLock(night, { run: "another" });
    night.write("../stage/go", "");
    expectExit(await finished, 1, "Another loop took over");
    expect([night.readJson(".ralph/.lock").run, night.outcomes()]).toEqual(["another", []]);
  },
);

scenario(
  "checks that a crashed agent weakened do not stand when the lock is removed by hand",
  { moves: [WEAKEN_AND_HANG, "mark passed"], ownWords: true },
  async (night) => {
    await crash(night);
    rmSync(night.path(".ralph/.lock"));
    night.write(".ralph/rules.md", "Mine\n");
    expectExit(await night.drive("1"), 1, ".ralph/prompt.md, .ralph/rules.md, prd.json changed");
    expect([night.outcomes(), night.read(".ralph/rules.md")]).toEqual([["interrupted", "checks-failed"], "Mine\n"]);
  },
);

// The repo is copied to a small tmpfs in a private mount namespace, and back afterwards.
const ON_A_SMALL_DISK = `cp -a . ../copy; mount -t tmpfs -o size=4m none "$PWD"; cd "$PWD"; cp -a ../copy/. .
  $RALPH; echo "first: $?"; cp prd.json "$STAGE/prd"; rm .git/filler; $RALPH; echo "second: $?"
  rm -rf ../copy; cp -a . ../copy`;

scenario(
  "a full disk stops the run with the backlog whole, and a rerun recovers",
  {
    linuxOnly: true,
    ownWords: true,
    tools: ["unshare", "mount"],
    moves: ["work broken; finish; dd if=/dev/zero of=.git/filler 2>/dev/null; echo full", "rm broken; finish"],
  },
  async (night) => {
    expectExit(await night.run("unshare", ["-rm", "sh", "-c", ON_A_SMALL_DISK]), 0, "first: 1", "second: 0");
    expect(JSON.parse(night.staged("prd")).userStories).toHaveLength(1);
    expect(night.calls()).toBe(2);
    expect(night.git("-C", "../copy", "status", "--porcelain")).toBe("");
    expect(night.git("-C", "../copy", "ls-files", "broken", "US-001.txt")).toBe("US-001.txt");
  },
);

scenario(
  "after a crash, the user's work on another branch is not taken for the agent's",
  { moves: ["hang"], ownWords: true },
  async (night) => {
    night.commitAll("Scaffold");
    await crash(night);
    night.git("switch", "-q", "main");
    night.write("mine.txt", "mine");
    expectExit(await night.drive(), 1, "mine.txt");
    expect(night.git("status", "--porcelain", "--branch")).toBe("## main\n?? mine.txt");
  },
);

scenario(
  "a user who commits after a crash and then leaves the branch keeps that commit",
  { moves: ["hang", "work; mark blocked"], ownWords: true },
  async (night) => {
    night.commitAll("Scaffold");
    await crash(night);
    night.write("mine.txt", "mine");
    night.commitAll("Mine");
    night.git("switch", "-q", "main");
    expectExit(await night.drive(), 2);
    expect(["mine.txt", "US-001.txt"].map(night.exists)).toEqual([true, false]);
  },
);

scenario(
  "a broken commit that the agent made before a crash is parked, and spoils no later story",
  { stories: 2, moves: ["work broken; finish; hang", "mark blocked", "finish"], ownWords: true },
  async (night) => {
    await crash(night);
    expectExit(await night.drive(), 2);
    expect(night.statuses()).toEqual(["blocked", "passed"]);
  },
);
