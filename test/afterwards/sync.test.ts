// Merging the base branch into the loop's.
// @module-tag slow
import { describe, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { BRANCH } from "../support/loop.ts";
import { until } from "../support/sandbox.ts";
import { createFeature, finishedFeature } from "./support.ts";

const CHANGE_TWO = "edit shared.txt s/two/ours/; finish";
const RESOLVE = "printf 'one\\nboth\\nthree\\n' >shared.txt; mark passed; commit";

describe("sync", { concurrent: true }, () => {
  test("a clean merge is fetched, checked and pushed, with no agent and no story", async (context) => {
    const { expect } = context;
    const run = await finishedFeature(context, { checks: ['git rev-parse HEAD >>"$STAGE/checked"'] });
    const remote = run.addRemote();
    remote("symbolic-ref", "HEAD", "refs/heads/main");
    const before = run.tip();
    await run.sh(
      "git clone -q -b main ../remote.git ../theirs; cd ../theirs; echo new >new.txt; git add -A; git -c user.name=T -c user.email=t@example.com commit -qm New; git push -q",
    );

    expectExit(await run.cli("sync", "--push"), 0, "Merged origin/main");
    expect(run.parentsOfTip()).toEqual([before, remote("rev-parse", "main")]);
    expect([remote("rev-parse", BRANCH), run.staged("checked").trim().split("\n").at(-1)]).toEqual([
      run.tip(),
      run.tip(),
    ]);
    expect([run.read("new.txt"), run.statuses(), run.callsOf("build")]).toEqual(["new\n", ["passed"], 1]);
    expectExit(await run.cli("sync"), 0, "already has all of origin/main");
    expectExit(await run.cli("sync", "no-such"), 1, 'no branch "no-such"');
  });

  test("lines that both sides added are a conflict too, since no review has seen them together", async (context) => {
    const builds = { "US-001": ["echo ours >>shared.txt; finish"], "US-002": [RESOLVE] };
    const run = await finishedFeature(context, { builds });
    await run.onMain("echo theirs >>shared.txt");
    expectExit(await run.cli("sync"), 0, "conflicts in shared.txt", "US-002");
  });

  test("a conflict is announced, goes to an agent, and lands as a merge once it is reviewed", async (context) => {
    const { expect } = context;
    const builds = { "US-001": [CHANGE_TWO], "US-002": ["mark passed; commit", RESOLVE] };
    const run = await finishedFeature(context, { builds, loop: { review: "doubt" } });
    const main = await run.onMain("sed -i.old s/two/theirs/ shared.txt; mv shared.txt.old from-main.txt");
    expect((await run.json("status")).base).toEqual({
      name: "main",
      newCommits: 1,
      conflicts: ["shared.txt"],
      isMerged: false,
    });
    for (const command of ["status", "run"])
      expectExit(
        await run.cli(command),
        0,
        "main has 1 new commit, and conflicts in shared.txt. Merge it in: plop-ralph sync",
      );

    expectExit(await run.cli("sync"), 0, "conflicts in shared.txt", "US-002");
    expect(run.given("build-US-002-1")).toContain("shared.txt, with conflict markers at line 2");
    expect(run.outcomesOf("US-002")).toEqual(["uncommitted", "passed"]);
    expect(run.given("review-US-002-1")).toMatch(/-ours\n.*-theirs\n.*\+both/s);
    expect(run.given("review-US-002-1")).not.toContain("from-main.txt");
    expect([run.parentsOfTip()[1], run.atTip("shared.txt")]).toEqual([main, "one\nboth\nthree"]);
    expect(run.filesAtTip()).toContain("from-main.txt");
    expect(run.git("log", "--format=%h", "-G^<<<<<<<", "-m", BRANCH, "--", "shared.txt")).toBe("");
    expect((await run.json("status")).base).toMatchObject({ newCommits: 0, conflicts: [] });
  });

  test("a merge that breaks a story's own check goes to an agent, and a branch that is red anyway is refused", async (context) => {
    const { expect } = context;
    const stories = [{ checks: ["test ! -e clash"] }];
    const run = await finishedFeature(context, { stories, builds: { "US-002": ["rm clash; mark passed; commit"] } });
    const main = await run.onMain("touch clash");
    await run.sh("touch broken; git add broken; git commit -qm Break");
    const broken = run.tip();
    expectExit(await run.cli("sync"), 1, "With or without the merge", "broken is here");
    expect([run.tip(), run.callsOf("build")]).toEqual([broken, 1]);

    run.git("reset", "-q", "--hard", "HEAD^");
    expectExit(await run.cli("sync"), 0, "with no conflict, but then");
    expect(run.backlog().userStories[1]).toMatchObject({ merges: main, checks: ["test ! -e clash"], status: "passed" });
    expect([run.parentsOfTip()[1], run.filesAtTip()]).toEqual([main, ["US-001.txt", "shared.txt"]]);
  });

  test("during a run, the merge goes ahead of a story, and a resolution outlasts another story's landing", async (context) => {
    const { expect } = context;
    const builds = { "US-001": [CHANGE_TWO], "US-002": ["pause; finish"], "US-003": [`pause; ${RESOLVE}`] };
    const run = createFeature(context, { stories: [{}, { dependsOn: ["US-001"] }], builds });
    const started = await run.startUntil(["US-002"], "--jobs", "2");
    await run.onMain("touch clean.txt");
    expectExit(await run.cli("sync"), 0, "Merged main");
    const main = await run.onMain("printf 'one\\ntheirs\\nthree\\n' >shared.txt");
    expectExit(await run.cli("sync"), 0, "The run starts that next");
    await run.reached(started, "US-003");
    run.release("US-002");
    await until(() => run.landed().includes("US-002"), "the landing of US-002");
    run.release("US-003");

    expectExit(await started.finished, 0);
    expect([run.landed(), run.callsOf("build")]).toEqual([["US-001", "US-002", "US-003"], 3]);
    expect([run.parentsOfTip()[1], run.atTip("shared.txt")]).toEqual([main, "one\nboth\nthree"]);
    expect(run.filesAtTip()).toEqual(["US-001.txt", "US-002.txt", "clean.txt", "shared.txt"]);
  });

  test("another feature's loop on main changes neither this backlog nor its record, and its rules are kept", async (context) => {
    const { expect } = context;
    const run = createFeature(context);
    run.write(".ralph/rules.md", "# Rules\n- Ours\n");
    expectExit(await run.cli("run"), 0);
    const [landed, backlog] = [run.tip(), run.backlog()];
    await run.onMain(`git checkout -q ${BRANCH} -- prd.json .ralph; sed -i.old 's,${BRANCH},ralph/other,; s/Part 1/Other/' prd.json; rm prd.json.old
      echo other >>.ralph/prompt.md; printf '# Rules\\n- Theirs\\n' >.ralph/rules.md; git add -A
      git commit -qm "feat: US-001 - Another" -m "Ralph-Story: US-001\nRalph-Proof: reviewed"; touch later.txt`);

    expectExit(await run.cli("sync"), 0, "Merged main");
    expect([run.backlog(), run.atTip(".ralph/rules.md")]).toEqual([backlog, "# Rules\n- Ours\n- Theirs"]);
    expect(run.atTip(".ralph/prompt.md")).not.toContain("other");
    await run.sh("rm -r .ralph/runs");
    expect((await run.json("report")).stories).toMatchObject([{ commit: landed, proof: ["checks"] }]);
  });
});
