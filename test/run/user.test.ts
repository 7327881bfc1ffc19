// The checkout stays the user's while a run goes on.
// @module-tag slow
import { rmSync } from "node:fs";
import { describe, test } from "vitest";
import { formatPrd } from "../../helpers/core/prd.ts";
import { expectClean, expectExit } from "../loop/scenario.ts";
import { BRANCH, GITIGNORE, story } from "../support/loop.ts";
import { createRun, sawText } from "../support/run.ts";
import { until } from "../support/sandbox.ts";

const PAUSED = ["pause; finish", "finish"];

describe.concurrent("while it runs", () => {
  test("a stale buffer that is committed, git clean, and a run from another worktree do no harm", async (context) => {
    const run = createRun(context, { stories: 2, builds: { "US-002": PAUSED } });
    run.commitAll("Scaffold");
    const stale = run.read("prd.json");
    run.git("worktree", "add", "-q", "--detach", "../other");
    const started = await run.startUntil(["US-002"]);
    expectExit(await run.startBin(["run"], { cwd: run.path("../other") }).finished, 1, "A run is already working");
    started.child.kill("SIGSTOP");
    run.write("prd.json", stale.replace("A small project", "A smaller project"));
    await until(() => !run.exists(".git/index.lock"), "the run's own git");
    run.commitAll("Mine");
    run.git("clean", "-qfdx");
    started.child.kill("SIGCONT");
    await sawText(started, "it is not opened again");
    run.release("US-002");
    expectExit(await started.finished, 0);
    context.expect([run.callsOf("build"), run.prd().description]).toEqual([2, "A smaller project."]);
  });

  test("the user commits and switches branch, and status and report follow the run", async (context) => {
    const { expect } = context;
    const run = createRun(context, { stories: 2, builds: PAUSED });
    const started = await run.startUntil(["US-001"]);
    run.write("mine.txt", "mine");
    run.commitAll("fix: mine");
    run.git("switch", "-q", "main");
    run.release("US-001");
    await run.reached(started, "US-002");
    expect(run.exists("prd.json")).toBe(false);
    expect((await run.json("report")).stories).toMatchObject([
      { status: "passed", proof: ["checks"] },
      { status: "in_progress" },
    ]);
    run.release("US-002");
    expectExit(await started.finished, 0);
    expect(run.filesAtTip()).toEqual(["US-001.txt", "US-002.txt", "mine.txt"]);
    expect(run.git("status", "--porcelain", "--branch")).toBe("## main");
    expectExit(await run.cli("status"), 0, "2 of 2 passed", `not on ${BRANCH}`);
  });

  test("a landing waits for the files in its way, ignored ones too, and says which", async (context) => {
    const run = createRun(context, {
      builds: ["work notes.txt; work .env placeholder; git add -f .env; pause; finish"],
    });
    run.write(".gitignore", `${GITIGNORE}.env\n`);
    run.commitAll("Scaffold");
    const started = await run.startUntil(["US-001"]);
    run.write("notes.txt", "mine");
    run.write(".env", "my only copy");
    run.release("US-001");
    await sawText(started, "notes.txt");
    run.git("stash", "-qu");
    await sawText(started, "commit, stash or move .env (");
    await run.cli("stop");
    expectExit(await started.finished, 0, "A stop was requested");
    context.expect([run.read(".env"), run.landed()]).toEqual(["my only copy", []]);
    rmSync(run.path(".env"));
    expectExit(await run.cli("run"), 0);
    context.expect(run.callsOf("build")).toBe(1);
  });

  test("a landing waits for the user's rebase of the branch", async (context) => {
    const run = createRun(context, { builds: PAUSED });
    const started = await run.startUntil(["US-001"]);
    await run.run("git", ["rebase", "--exec", "false", "main"]);
    run.release("US-001");
    await sawText(started, "your rebase to end");
    run.git("rebase", "--continue");
    expectExit(await started.finished, 0);
    expectClean(run);
  });

  test("an edit is committed and holds from the next attempt, and a story that changed does not land as it was", async (context) => {
    const { expect } = context;
    const run = createRun(context, { builds: { "US-001": PAUSED } });
    const started = await run.startUntil(["US-001"]);
    run.editPrd((prd) => {
      prd.userStories[0].acceptanceCriteria.push("And more");
      prd.userStories.push(story(2));
    });
    run.write(".ralph/rules.md", "Use tabs.\n");
    run.release("US-001");
    expectExit(await started.finished, 0, "Committed your change");
    expect(run.outcomes()).toEqual(["interrupted", "passed", "passed"]);
    expect(run.given("build-US-001-2")).toMatch(/- And more.*Attempt 1 of 3.*was changed.*Use tabs/s);
    expect(run.atTip("US-001.txt")).toBe("work of call 1\nwork of call 2");
    expectClean(run);
  });

  test("a story that is removed while running has its agent ended and its work parked", async (context) => {
    const run = createRun(context, { stories: 2, builds: { "US-001": ["work; signal at-US-001; hang"] } });
    const started = await run.startUntil(["US-001"]);
    run.editPrd((prd) => prd.userStories.shift());
    expectExit(await started.finished, 0, "removed from the backlog");
    context.expect([run.landed(), run.survivors()]).toEqual([["US-002"], []]);
    context.expect(run.git("show", `${run.refs("parked")[0]}:US-001.txt`)).toBe("work of call 1");
  });

  test("an invalid edit is named and left on disk, and the stale buffer that fixes it reopens nothing", async (context) => {
    const { expect } = context;
    const run = createRun(context, { stories: 2, builds: { any: PAUSED, "US-003": ["finish"] } });
    const started = await run.startUntil(["US-001"]);
    const buffer = run.prd();
    run.write("prd.json", "{ half typed");
    await sawText(started, "keeps the last good version. prd.json is not valid JSON");
    run.release("US-001");
    await run.reached(started, "US-002");
    expect([run.landed(), run.read("prd.json")]).toEqual([["US-001"], "{ half typed"]);
    expectExit(await run.cli("status"), 0, "1 of 2 passed", "until you fix yours");
    buffer.userStories.push(story(3));
    run.write("prd.json", formatPrd(buffer));
    await sawText(started, "saved from before US-001 ended");
    run.release("US-002");
    expectExit(await started.finished, 0);
    expect(run.landed()).toEqual(["US-001", "US-002", "US-003"]);
    expectClean(run);
  });

  test("an agent that marks its story in the main checkout passes nothing", async (context) => {
    const run = createRun(context, {
      loop: { stuckThreshold: 1 },
      builds: ['cd "$STAGE/../repo"; work; mark passed; echo Done'],
    });
    expectExit(await run.cli("run"), 2, "Only its proof can pass it");
    context.expect([run.statusesAtTip(), run.filesAtTip()]).toEqual([["blocked"], []]);
  });

  test("an agent that commits in the main checkout ends the run, with its claim taken back", async (context) => {
    const run = createRun(context, {
      stories: 2,
      builds: [`cd "$STAGE/../repo"; edit .ralph/prompt.md 's/sh check.sh/true/'; work broken; finish; echo Done`],
    });
    expectExit(await run.cli("run"), 1, "left its lane");
    context.expect([run.statusesAtTip(), run.callsOf("build")]).toEqual([["todo", "todo"], 1]);
    context.expect(run.atTip(".ralph/prompt.md")).toContain("sh check.sh");
  });

  test("a branch that is deleted before the merge loses no work", async (context) => {
    const run = createRun(context, { builds: PAUSED });
    const started = await run.startUntil(["US-001"]);
    run.git("switch", "-q", "main");
    run.git("branch", "-qD", BRANCH);
    run.release("US-001");
    const result = await started.finished;
    expectExit(result, 1, "was deleted");
    run.git(.../git (branch .*)/.exec(result.stderr)[1].split(" "));
    expectExit(await run.cli("run"), 0);
    context.expect([run.landed(), run.callsOf("build")]).toEqual([["US-001"], 1]);
  });

  test("the branch follows the base branch that it was merged into, and no branch of the user's", async (context) => {
    const run = createRun(context, { stories: 3 });
    run.commitAll("Scaffold");
    await run.cli("run", "1");
    await run.sh("git switch -qc experiment; echo mine >scratch.txt; git add -A; git commit -qm Scratch");
    expectExit(await run.cli("run", "1"), 1, "lacks 1 commit of experiment");
    await run.sh(`git switch -q main; git merge -q ${BRANCH}; echo fix >fix.txt; git add -A; git commit -qm Fix`);
    expectExit(await run.cli("run"), 0, "now level with main");
    context.expect(run.filesAtTip()).toEqual(["US-001.txt", "US-002.txt", "US-003.txt", "fix.txt"]);
  });

  test("edits that keep git from switching are no obstacle", async (context) => {
    const run = createRun(context, { stories: 2, builds: ["work notes.txt; finish"] });
    run.commitAll("Scaffold");
    await run.cli("run", "1");
    run.git("switch", "-q", "main");
    run.write("notes.txt", "mine");
    expectExit(await run.cli("run"), 0, "This checkout stays on main");
    context
      .expect([run.landed(), run.git("status", "--porcelain", "--branch")])
      .toEqual([["US-001", "US-002"], "## main\n?? notes.txt"]);
  });
});
