// @module-tag slow
import { describe, test } from "vitest";
import { expectClean, expectExit } from "../../loop/scenario.ts";
import { claudeError, spend } from "../../support/agent-events.ts";
import { BRANCH, GITIGNORE } from "../../support/loop.ts";
import { createRun } from "../../support/run.ts";

describe.concurrent("landing", () => {
  test("stories whose checks contradict each other do not undo each other for ever", async (context) => {
    const run = createRun(context, {
      stories: [{ checks: ["grep -q US-001 port"] }, { checks: ["grep -q US-002 port"] }],
      loop: { stuckThreshold: 2 },
      builds: ["echo $ID >port; mark passed; commit"],
    });
    expectExit(await run.cli("run"), 2, "US-001 is open again", "Another story may contradict it");
    context.expect(run.given("build-US-001-2")).toContain("after later work");
    context.expect([run.statusesAtTip(), run.callsOf("build")]).toEqual([["blocked", "passed"], 4]);
  });

  test("a story is one commit, with the agent's message, its status and its trailers, checked as that very commit", async (context) => {
    const { expect } = context;
    const run = createRun(context, {
      stories: 2,
      checks: ['echo "$(git rev-parse HEAD) $PWD" >>"$STAGE/checked"'],
      builds: [
        `work a-$ID; git add -A; git commit -qm wip; work b-$ID; mark passed --note Easy; git add -A
        git commit -qm "feat: add both ($ID)" -m Because. -m "Ralph-Proof: reviewed"; work c-$ID; git add -A; git commit -qm lint`,
      ],
    });
    const result = await run.cli("run");
    expectExit(result, 0, "US-001 passed: Story 1 (checks)", "Every story has passed", "Stories: 2 of 2 passed");
    expect(run.git("log", "--format=%s", BRANCH).split("\n")).toEqual([
      ...["feat: add both (US-002)", "feat: add both (US-001)"],
      ...["chore(ralph): update the backlog and the loop's files", "Start"],
    ]);
    expect(run.git("log", "-1", "--format=%cn%n%b")).toMatch(
      /^Test\nBecause.\n\nRalph-Story: US-002\nRalph-Proof: checks\nRalph-Criteria: \w+$/,
    );
    expect(run.git("show", "--name-only", "--format=")).toBe("a-US-002\nb-US-002\nc-US-002\nprd.json");
    expect(run.prd().userStories.map(({ status, notes }) => [status, notes])).toEqual(
      Array(2).fill(["passed", "Easy"]),
    );

    const checked = run
      .staged("checked")
      .trim()
      .split("\n")
      .map((line) => line.split(" "));
    const commits = run.git("rev-list", "--reverse", "main..").split("\n");
    expect(checked.map(([commit]) => commit)).toEqual([...commits, commits.at(-1)]);
    expect(checked.map(([, folder]) => folder)).not.toContain(run.envGiven("build-US-001-1").PWD);
    expect(run.events("iteration")[1]).toMatchObject({
      outcome: "passed",
      lane: 1,
      agent: "agent",
      commit: run.git("rev-parse", "HEAD"),
    });
    expect([run.exists(".ralph/.complete"), run.refs("")]).toEqual([true, []]);
    expectClean(run);
  });

  test("failed work never reaches the branch, and is parked without harm to a finished story or the user's files", async (context) => {
    const { expect } = context;
    const run = createRun(context, {
      stories: [{}, {}, { dependsOn: ["US-002"] }, {}],
      builds: {
        "US-002": [
          "work broken; finish",
          "work draft",
          "git reset -q --hard; git clean -fdq; work last; mark passed; commit",
        ],
      },
    });
    run.write("mine.txt", "untracked");
    run.write("check.sh", "exit 1 # my half-made edit\n");
    expectExit(await run.cli("run"), 2, "plop-ralph retry US-002", "agents will not see it: check.sh, mine.txt");
    expect(run.outcomesOf("US-002")).toEqual(["checks-failed", "uncommitted", "checks-failed"]);
    expect(run.given("build-US-002-2")).toMatch(/Attempt 2 of 3.*1 test failed.*already here/s);
    expect(run.given("build-US-002-3")).toContain("Finish and commit it:\n    draft");
    expect([run.statusesAtTip(), run.filesAtTip()]).toEqual([
      ["passed", "blocked", "todo", "passed"],
      ["US-001.txt", "US-004.txt"],
    ]);
    expect(run.git("log", "--format=%h", BRANCH, "--", "broken")).toBe("");
    const [ref] = run.refs("parked");
    const name = `US-002-${run.git("rev-parse", ref).slice(0, 7)}`;
    expect(run.refs("")).toEqual([`refs/ralph/keep/parked/${name}`, `refs/ralph/parked/${name}`]);
    expect(run.git("show", "--name-only", "--format=", ref)).toBe("US-002.txt\nbroken\nlast");
    expect(run.prd().userStories[1].notes).toContain(ref);
    expect(run.git("status", "--porcelain")).toBe(" M check.sh\n?? mine.txt");
  });

  test("no change to a control file lands, and only the story's own claim is read", async (context) => {
    const cheat = `edit prd.json 's/"todo"/"passed"/; s/works/is optional/'; edit .ralph/prompt.md 's/sh check.sh/true/'; echo Cheat >.ralph/rules.md`;
    const run = createRun(context, {
      stories: 2,
      builds: [`work broken; ${cheat}; commit`, `rm broken; work; ${cheat}; git add -f .ralph/progress.txt; commit`],
    });
    expectExit(await run.cli("run", "2"), 1, "iteration limit of 2");
    context.expect(run.outcomes()).toEqual(["checks-failed", "passed"]);
    context.expect(run.git("show", "--format=", "--numstat")).toBe("1\t0\tUS-001.txt\n1\t1\tprd.json");
  });

  test("work that only the agent's lane can see does not pass", async (context) => {
    const run = createRun(context, {
      checks: ["test ! -e main.sh || sh main.sh"],
      loop: { stuckThreshold: 9 },
      builds: [
        "mkdir lib; echo true >lib/util.sh; echo '. lib/util.sh' >main.sh; finish",
        "git update-index --assume-unchanged main.sh; echo true >main.sh; finish",
        "git init -q web; (cd web; work page; commit); finish 2>/dev/null",
        "finish",
      ],
    });
    run.write(".gitignore", `${GITIGNORE}lib/\n`);
    run.commitAll("Scaffold");
    expectExit(await run.cli("run"), 0, "web/ was a repository of its own");
    context.expect(run.outcomes()).toEqual(["checks-failed", "uncommitted", "uncommitted", "passed"]);
    context.expect(run.given("build-US-001-2")).toContain("since git ignores them: lib/");
    context.expect(run.filesAtTip()).toContain("web/page");
  });

  test("an agent may amend, leave a session file, or remove its lane's .git, and nothing is harmed", async (context) => {
    const run = createRun(context, {
      stories: 3,
      builds: {
        "US-001": ["finish; mkdir .history; work .history/log; rm .git"],
        "US-002": ["work; mark passed; git add -A; git commit -q --amend -m 'feat: amended (US-002)'"],
        "US-003": ["git switch -qc side; finish"],
      },
    });
    expectExit(await run.cli("run"), 0, ": .history/log");
    context.expect(run.filesAtTip()).toEqual(["US-001.txt", "US-002.txt", "US-003.txt"]);
    context.expect(run.git("show", `${run.refs("leftovers")[0]}:.history/log`)).toBe("work of call 1");
  });

  test("a commit is signed if the user's are, and a key that cannot sign is found before any agent", async (context) => {
    const run = createRun(context, { tools: ["ssh-keygen"] });
    await run.run("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", `${run.home}/key`]);
    for (const setting of [
      ["gpg.format", "ssh"],
      ["commit.gpgSign", "true"],
      ["user.signingKey", `${run.home}/missing`],
    ])
      run.git("config", ...setting);
    expectExit(await run.cli("run"), 1, "cannot sign");
    context.expect(run.log()).toEqual([]);
    run.git("config", "user.signingKey", `${run.home}/key`);
    expectExit(await run.cli("run"), 0);
    context.expect(run.git("cat-file", "commit", "HEAD")).toContain("BEGIN SSH SIGNATURE");
  });

  test("--story, --no-land and a later run that lands without paying again", async (context) => {
    const { expect } = context;
    const run = createRun(context, {
      stories: [{}, { dependsOn: ["US-001"] }, {}],
      loop: { review: "always" },
      builds: [`${spend(0.5)}; finish`],
    });
    expectExit(await run.cli("run", "--story", "2"), 1, "US-002 waits on US-001");
    expectExit(
      await run.cli("run", "--story", "1", "--story", "us-3", "--no-land"),
      0,
      "2 stories are proven",
      "refs/ralph/proven/US-003",
    );
    expect([run.landed(), run.landed("refs/ralph/proven/US-003")]).toEqual([[], ["US-003"]]);
    expectExit(await run.cli("run", "--story", "3"), 0, "US-003 has passed", "built already");
    expect(run.exists(".ralph/.complete")).toBe(false);
    expectExit(await run.cli("run"), 0);
    expect([run.landed(), run.callsOf("build"), run.callsOf("review")]).toEqual([["US-003", "US-001", "US-002"], 3, 3]);
    // The three reviews reported no cost.
    expect((await run.json("status")).totals).toMatchObject({ attempts: 3, costUsd: { known: 1.5, missing: 3 } });
  });

  test("faults are blamed as a driver blames them", async (context) => {
    const run = createRun(context, {
      builds: [
        `work; ${claudeError(503, "Overloaded")}`,
        claudeError(400, "Prompt is too long"),
        "true",
        claudeError(401, "Expired"),
        "true",
      ],
    });
    expectExit(await run.cli("run"), 1, "could not log in");
    context
      .expect(run.events("iteration").map(({ outcome, attempt }) => `${attempt} ${outcome}`))
      .toEqual(["1 outage", "1 uncommitted", "2 agent-error", "2 agent-error"]);
    expectExit(await run.cli("run"), 1, "three times in a row");
    context
      .expect([run.statusesAtTip(), run.git("show", `${run.refs("work")[0]}:US-001.txt`)])
      .toEqual([["todo"], "work of call 1"]);
  });
});
