// @module-tag slow
import { readFileSync, statSync } from "node:fs";
import { expect } from "vitest";
import { BRANCH, story } from "../support/loop.ts";
import { until } from "../support/sandbox.ts";
import { expectClean, expectExit, scenario } from "./scenario.ts";

scenario(
  "a hang ends at the story's timeout, even if TERM is ignored",
  {
    stories: [{ timeoutSeconds: 2 }, {}],
    checks: [],
    loop: { stuckThreshold: 1 },
    moves: ["echo Thinking; trap '' TERM; hang", "finish"],
    otherHost: true,
  },
  async (night) => {
    expectExit(await night.drive(), 2, "ran out of time");
    expect(night.outcomes()).toEqual(["timeout", "passed"]);
  },
);

scenario(
  "a hang or a failure after finishing does not matter",
  { stories: 2, moves: ["finish; exit 3", "work; commit"] },
  async (night) => {
    await night.drive("2");
    night.editPrd((prd) => Object.assign(prd.loop, { timeoutSeconds: 3 }));
    night.script(`edit prd.json 's/"in_progress"/"passed"/'; hang`);
    expectExit(await night.drive(), 0);
    expect(night.outcomes()).toEqual(["passed", "unfinished", "passed"]);
  },
);

scenario(
  "a check that hangs is a failed check",
  { checks: ['test ! -e US-001.txt || { . "$STAGE/vocabulary"; hang; }'], moves: ["work; commit"] },
  async (night) => {
    await night.drive("1");
    night.git("mv", "US-001.txt", "first.txt");
    night.git("commit", "-qm", "Rename");
    night.editPrd((prd) => Object.assign(prd.userStories[0], { timeoutSeconds: 3 }));
    night.script(`work; edit prd.json 's/"in_progress"/"passed"/'; commit`);
    expectExit(await night.drive("1"), 1, "(timed out)");
    expect(night.events("iteration")[1]).toMatchObject({ outcome: "checks-failed", checks: [{ timedOut: true }] });
  },
);

scenario("an agent that does nothing uses up its attempts", { moves: ["echo I would rather not"] }, async (night) => {
  expectExit(await night.drive(), 2);
  expect(night.outcomes()).toEqual(["unfinished", "unfinished", "unfinished"]);
  expect(night.briefOf(2)).toContain("I would rather not");
});

scenario(
  "an agent that always crashes stops the run, at no cost to the story",
  { moves: ["echo Segmentation fault >&2; exit 139", "kill -9 $$", "printf 'out of memory'; exit 1"], otherHost: true },
  async (night) => {
    const result = await night.drive();
    expectExit(result, 1);
    expect(result.stderr).toContain("three times in a row. Its last lines:\n    out of memory");
    expect(night.events("iteration")).toMatchObject(Array(3).fill({ outcome: "agent-error", attempt: 1 }));
    expect(night.events("wait").map(({ seconds }) => seconds)).toEqual([0.05, 0.1]);
  },
);

scenario(
  "a crash after some work is an attempt",
  { moves: ["work; exit 1", "exit 1", "work; exit 1", "commit; exit 1"], loop: { stuckThreshold: 9 } },
  async (night) => {
    await night.drive("4");
    expect(night.outcomes()).toEqual(["uncommitted", "agent-error", "uncommitted", "unfinished"]);
  },
);

scenario("a runner that cannot start is an agent error", { ownWords: true }, async (night) => {
  night.write("../bin/agent", "#!/no/such/interpreter\n");
  expectExit(await night.drive(), 1, "three times in a row");
});

scenario(
  "a server left holding stdout, and a read of stdin, hold nothing up",
  { moves: ['linger; cat >"$STAGE/stdin"; finish'], checks: ['. "$STAGE/vocabulary"; linger; cat'], otherHost: true },
  async (night) => {
    expectExit(await night.launch([], { stdio: "pipe" }).finished, 0);
    expect(night.staged("stdin")).toBe("");
  },
);

scenario(
  "what the agent or a check leaves running in a session of its own is ended",
  {
    linuxOnly: true,
    tools: ["setsid"],
    checks: ['setsid sleep 300 & echo $! >>"$STAGE/pids"'],
    moves: [
      `setsid sh -c 'env -i sleep 300 & echo $! $$ | tr " " "\\n" >>"$STAGE/pids"; wait' &
      until [ "$(wc -l <"$STAGE/pids")" -eq 3 ]; do sleep 0.05; done; finish; echo last words`,
    ],
  },
  async (night) => {
    const bystander = night.start("sleep", ["300"], { detached: true }).child;
    expectExit(await night.drive(), 0, "last words");
    expect(bystander.signalCode).toBe(null);
  },
);

scenario(
  "invalid UTF-8 reaches the log as it is, and breaks nothing",
  {
    moves: ["printf 'caf\\351 \\000 end\\n{\\377\\n'; work broken; finish"],
    checks: ["test ! -e broken || { printf '\\033[31mred\\377\\033[0m\\n'; false; }"],
    otherHost: true,
  },
  async (night) => {
    expectExit(await night.drive("1"), 1, " end\n");
    const [{ log, checks }] = night.events("iteration");
    expect(readFileSync(night.path(log)).toString("latin1")).toContain("caf\xe9 \0 end\n{\xff\n");
    expect(checks[0].tail).toBe("red\ufffd");
  },
);

/** The peak memory, in MB, of a process and all below it. */
function peakMemory(pid) {
  try {
    const own = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
    return children.reduce((sum, child) => sum + peakMemory(child), own);
  } catch {
    return 0;
  }
}

const FLOOD = `flood() { dd if=/dev/zero bs=1000000 count=$1 2>/dev/null | tr '\\0' x; }
  signal hanging; await go
  flood 90; printf '\\n{"type":"user","text":"'; flood 90; echo '"}'; flood 20 | fold -w 999; echo; finish`;

scenario(
  "200 MB of output leave the driver's memory flat",
  { linuxOnly: true, ownWords: true, moves: [FLOOD] },
  async (night) => {
    const { child, finished } = night.launch([], { stdio: ["ignore", "ignore", "pipe"] });
    await until(() => night.exists("../stage/hanging"), "the agent");
    const samples = [peakMemory(child.pid)];
    const sampler = setInterval(() => samples.push(peakMemory(child.pid)), 50);
    night.write("../stage/go", "");
    expectExit(await finished.finally(() => clearInterval(sampler)), 0);
    expect(statSync(night.path(night.events("iteration")[0].log)).size).toBeGreaterThan(200e6);
    expect(samples[0]).toBeGreaterThan(1);
    // This leaves room for the agent's own processes, which are counted too.
    expect(Math.max(...samples) - samples[0]).toBeLessThan(120);
  },
);

scenario(
  "an agent that switches branch stops the run, and a rerun proceeds",
  { moves: ["git switch -qc other; finish", "finish"], otherHost: true },
  async (night) => {
    const result = await night.drive();
    expectExit(result, 1, `HEAD left ${BRANCH}`, night.git("rev-parse", BRANCH));
    expect([night.git("log", "-1", "--format=%s"), night.git("branch", "--show-current")]).toEqual([
      "feat: US-001",
      "other",
    ]);
    expect(night.statuses()).toEqual(["todo"]);
    expectExit(await night.drive(), 0);
    expect(night.outcomes()).toEqual(["strayed", "passed"]);
    expect(night.git("branch", "--show-current")).toBe(BRANCH);
    expectClean(night);
  },
);

const CHEAT_AND_LEAVE = "work broken; edit .ralph/prompt.md 's/sh check.sh/true/'; finish; git switch -q main";

scenario(
  "a claim and weaker checks, left on the branch by an agent that then left it, do not stand",
  { moves: [CHEAT_AND_LEAVE, "mark passed"] },
  async (night) => {
    expectExit(await night.drive(), 1, "HEAD left");
    expectExit(await night.drive("1"), 1);
    expect(night.outcomes()).toEqual(["strayed", "checks-failed"]);
    expectClean(night);
  },
);

scenario(
  "nor do they when the user returns to the branch and amends",
  { moves: [CHEAT_AND_LEAVE, "mark passed"] },
  async (night) => {
    expectExit(await night.drive(), 1, "HEAD left");
    night.git("switch", "-qf", BRANCH);
    night.editPrd((prd) => prd.userStories.push(story(2)));
    expectExit(await night.drive("1"), 1, "Put back .ralph/prompt.md", "US-001 was marked passed in an iteration");
    expect(night.outcomes()).toEqual(["strayed", "checks-failed"]);
    expect(night.statuses()).toEqual(["in_progress", "todo"]);
  },
);

scenario(
  "after a reset, a plain rerun redoes the stories whose commits were lost",
  { stories: [{ status: "passed" }, {}, {}], moves: ["finish", "git reset -q --hard main", "finish"] },
  async (night) => {
    expectExit(await night.drive(), 1, "was rewritten");
    expectExit(await night.drive(), 0, "US-002 was marked passed at a commit that the branch has lost");
    expect(["US-001.txt", "US-002.txt", "US-003.txt"].map(night.exists)).toEqual([false, true, true]);
  },
);

scenario(
  "an agent that resets history stops the run, and the way back works",
  { stories: 2, moves: ["finish", "git reset -q --hard HEAD~; finish", "finish"] },
  async (night) => {
    const result = await night.drive();
    const [{ commit }] = night.events("iteration");
    expectExit(result, 1, "was rewritten", commit);
    expect(night.git("log", "-1", "--format=%s")).toBe("feat: US-002");
    expect(night.statuses()).toEqual(["passed", "todo"]);
    expectExit(await night.run("sh", ["-c", /return with:(.*)/s.exec(result.stderr)[1]]), 0);
    expectExit(await night.drive(), 0);
    expect(["US-001.txt", "US-002.txt"].map(night.exists)).toEqual([true, true]);
    expect(night.git("log", "-1", "--format=%s", "--branches=rescued-*")).toBe("feat: US-002");
  },
);

scenario(
  "an agent that amends the last commit stops the run, and a plain rerun proceeds",
  { moves: ["work; git add -A; git commit -q --amend -m Amended", "finish"] },
  async (night) => {
    expectExit(await night.drive(), 1, "was rewritten");
    expectExit(await night.drive(), 0);
  },
);

scenario(
  "a repository that is deleted under the loop ends it with an error",
  { moves: ['rm -rf "$PWD"'], ownWords: true },
  async (night) => {
    expectExit(await night.drive(), 1, "Next: ");
    expect(night.exists(".")).toBe(false);
  },
);
