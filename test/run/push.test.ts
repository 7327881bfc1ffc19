// @module-tag slow
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { describe, test } from "vitest";
import { tokenSetting } from "../../helpers/run/remote/connection.ts";
import { expectExit } from "../loop/scenario.ts";
import { BRANCH } from "../support/loop.ts";
import { createRun } from "../support/run.ts";

describe.concurrent("--push", () => {
  test("four clones that race land every story once, and a parked ref reaches the remote", async (context) => {
    const together = "signal in-$ID; for other in 1 2 3 4; do await in-US-00$other; done";
    const run = createRun(context, {
      stories: 5,
      builds: { any: [`${together}; finish`], "US-004": [`${together}; work; commit; work draft; mark blocked`] },
    });
    const remote = run.addRemote();
    const results = await Promise.all(
      [["1", "5"], ["2", "5"], ["3"], ["4"]].map((ids, index) => {
        run.git("clone", "-q", "../remote.git", `../clone-${index}`);
        const args = ["run", "--push", ...ids.flatMap((id) => ["--story", id])];
        return run.startBin(args, { cwd: run.path(`../clone-${index}`) }).finished;
      }),
    );
    for (const [index, code] of [0, 0, 0, 2].entries()) expectExit(results[index], code);
    run.git("fetch", "-q");
    context.expect(run.landed(`origin/${BRANCH}`).sort()).toEqual(["US-001", "US-002", "US-003", "US-005"]);
    context
      .expect(JSON.parse(remote("show", `${BRANCH}:prd.json`)).userStories.map(({ status }) => status))
      .toEqual(["passed", "passed", "passed", "blocked", "passed"]);
    context
      .expect(
        remote("show", `${remote("for-each-ref", "--format=%(refname)", "refs/ralph/parked/US-004-*")}:US-004.txt`),
      )
      .toBe("work of call 1");
    context.expect(remote("log", "--all", "--name-only")).not.toContain("draft");
    context.expect(remote("log", "-1", "--format=%s", "main")).toBe("Scaffold");
  });

  test("a skipped story's work is pushed, and a branch that was deleted on both sides starts over", async (context) => {
    const run = createRun(context, {
      stories: 2,
      builds: { "US-001": ["work; commit; touch $STAGE/../repo/.ralph/.stop"] },
    });
    const remote = run.addRemote();
    await run.cli("run", "--push");
    await run.cli("skip", "1");
    expectExit(await run.cli("run", "--push"), 2);
    context.expect(remote("for-each-ref", "--format=%(refname)", "refs/ralph")).toContain("parked/US-001-");
    run.git("switch", "-q", "main");
    for (const git of [run.git, remote]) git("branch", "-D", BRANCH);
    expectExit(await run.cli("run", "--push", "--story", "2"), 0);
    context.expect([run.callsOf("build", "US-002"), run.statusesAtTip()]).toEqual([2, ["todo", "passed"]]);
  });

  test("a story that the remote refuses has not landed, and the default branch is never pushed", async (context) => {
    const run = createRun(context, { loop: { retrySeconds: 0.1 } });
    const remote = run.addRemote();
    run.write("../remote.git/hooks/pre-receive", "#!/bin/sh\necho 'Not today'; exit 1\n", 0o755);
    run.env.RALPH_PUSH_TOKEN = "secret-token";
    expectExit(await run.cli("run", "--push"), 1, "Not today");
    context.expect(run.landed()).toEqual([]);
    context.expect(run.staged("build-US-001-1.env")).not.toMatch(/secret-token|AUTHORIZATION/);
    fs.rmSync(run.path("../remote.git/hooks/pre-receive"));
    expectExit(await run.cli("run", "--push"), 0);
    context.expect([remote("rev-parse", BRANCH), run.callsOf("build")]).toEqual([run.git("rev-parse", "HEAD"), 1]);
    run.editPrd((prd) => Object.assign(prd, { branchName: "main" }));
    expectExit(await run.cli("run", "--push"), 1, "main is the default branch");
  });

  test("one failed push is tried again", async (context) => {
    const run = createRun(context, { stories: 2, loop: { retrySeconds: 0.1 } });
    const remote = run.addRemote();
    run.write("../remote.git/hooks/pre-receive", '#!/bin/sh\n! mkdir "$STAGE/struck" 2>/dev/null\n', 0o755);
    expectExit(await run.cli("run", "--push"), 0, "origin refused a push");
    context.expect(remote("rev-parse", BRANCH)).toBe(run.git("rev-parse", BRANCH));
  });

  test("a story that the remote alone refuses is blocked with its words, and the others land with no backup", async (context) => {
    const run = createRun(context, { stories: 2, loop: { retrySeconds: 0.1, review: "always" } });
    const remote = run.addRemote();
    const rule =
      'read old new ref; case $ref in refs/ralph/*) exit 1 ;; esac; [ -z "$(git ls-tree $new US-001.txt)" ] || { echo Needs a scope; exit 1; }';
    run.write("../remote.git/hooks/pre-receive", `#!/bin/sh\n${rule}\n`, 0o755);
    expectExit(await run.cli("run", "--push"), 2, "The work of US-002 has no backup");
    context.expect([run.statusesAtTip(), run.callsOf("build")]).toEqual([["blocked", "passed"], 2]);
    context.expect(remote("show", `${BRANCH}:prd.json`)).toMatch(/refused its commit.*Needs a scope.*parked at/);
  });

  test.for([
    ["purged a file", "git rm -q US-001.txt; git commit -q --amend --no-edit"],
    ["dropped the last commit", "git reset -q --hard HEAD~"],
  ])("history from before somebody %s on the remote is never pushed again", async ([, rewrite], context) => {
    const run = createRun(context, { stories: 2, loop: { review: "always" }, builds: { "US-002": ["pause; finish"] } });
    const remote = run.addRemote();
    const started = await run.startUntil(["US-002"], "--push");
    await run.sh(`git clone -q -b ${BRANCH} ../remote.git ../other; cd ../other; ${rewrite}; git push -qf`);
    for (const ref of remote("for-each-ref", "--format=%(refname)", "refs/ralph").split("\n"))
      remote("update-ref", "-d", ref);
    run.release("US-002");
    expectExit(await started.finished, 1, "was rewritten", `git reset --keep origin/${BRANCH}`);
    expectExit(await run.cli("run", "--push"), 1, "was rewritten");
    context.expect(remote("log", "--all", "--name-only")).not.toContain("US-001.txt");

    run.git("reset", "--keep", `origin/${BRANCH}`);
    expectExit(await run.cli("run", "--push"), 0);
    context.expect(run.callsOf("build", "US-002")).toBe(1);
  });

  test("history that was dropped here is not merged back, and its story's id is not used again", async (context) => {
    const run = createRun(context, { stories: 2 });
    run.write(".ralph/RUNBOOK.md", "# Runbook\n");
    run.addRemote();
    expectExit(await run.cli("run", "--push"), 0);
    run.git("reset", "-q", "--hard", "HEAD~");
    run.editPrd((prd) => prd.userStories.pop());
    expectExit(await run.cli("amend", "--yes", "--story", "Three", "--criterion", "It is there"), 0, "US-003");
    expectExit(await run.cli("run", "--push"), 1, `The history of ${BRANCH} was rewritten`);
    context.expect(run.statusesAtTip()).toEqual(["passed", "todo"]);
  });

  test("another runner takes up a story that was built and not landed", async (context) => {
    const run = createRun(context, {
      loop: { review: "always", maxWaitSeconds: 0 },
      reviews: ["echo 'API Error: 429 rate limit' >&2; exit 1"],
    });
    const remote = run.addRemote();
    expectExit(await run.cli("run", "--push"), 1);
    run.play("review", ["approve"]);
    run.git("clone", "-q", "-b", BRANCH, "../remote.git", "../other");
    const second = await run.startBin(["run", "--push"], { cwd: run.path("../other") }).finished;
    expectExit(second, 0, "goes on from the work that another run left");
    context.expect([run.callsOf("build"), remote("for-each-ref", "refs/ralph")]).toEqual([1, ""]);
  });

  test("a story whose push got through as the run died has simply landed", async (context) => {
    const run = createRun(context, { stories: 2, loop: { review: "always" }, reviews: ["await backup; approve"] });
    const remote = run.addRemote();
    const hook = "read old new ref; case $ref in refs/ralph/*) signal backup ;; *) pause push ;; esac";
    run.write("../remote.git/hooks/post-receive", `#!/bin/sh\n. "$STAGE/vocabulary"\n${hook}\n`, 0o755);
    await run.crash(await run.startUntil(["push"], "--push"));
    run.release("push");
    const result = await run.cli("run", "--push");
    expectExit(result, 0, "1 story to build");
    context.expect(result.output).not.toContain("US-001");
    context.expect([run.callsOf("build"), remote("for-each-ref", "refs/ralph")]).toEqual([2, ""]);
  });

  test("the branch can be cloned with its LFS content, and a prune in a lane harms nothing", async (context) => {
    const run = createRun(context, {
      tools: ["git/git-lfs"],
      checks: ["grep -q old old.bin"],
      builds: ["git lfs prune --force; echo new >new.bin; finish"],
    });
    await run.sh("git lfs install; git lfs track '*.bin'; echo old >old.bin");
    run.addRemote();
    await run.sh("git lfs push --all origin");
    expectExit(await run.cli("run", "--push"), 0);
    const cloned = await run.sh(
      `git clone -q -b ${BRANCH} "file://${run.top}/remote.git" ../other; cat ../other/*.bin new.bin`,
    );
    context.expect(cloned).toBe("new\nold\nnew");
    expectExit(await run.run("git", ["lfs", "fsck"]), 0);
  });

  test("a story that needs its own commit in a submodule is blocked, and that commit named", async (context) => {
    const run = createRun(context, { builds: ["(cd lib; work new; commit); finish"] });
    run.commitAll("Scaffold");
    await run.sh("git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib lib");
    const remote = run.addRemote();
    expectExit(await run.cli("run", "--push"), 2);
    context.expect(remote("show", `${BRANCH}:prd.json`)).toMatch(/needs the commit \w{40} of the submodule lib/);
    context.expect(remote("for-each-ref", "refs/ralph")).toBe("");
  });

  test("every commit is signed off by the hook, and pre-push sees the commit but not the token", async (context) => {
    const run = createRun(context, {
      stories: 2,
      builds: { "US-001": ["work bad; finish", "rm bad; finish"], "US-002": ["mark blocked"] },
    });
    const remote = run.addRemote();
    run.write(
      ".git/hooks/commit-msg",
      '#!/bin/sh\nprintf "\\nSigned-off-by: Test <test@example.com>\\n" >>"$1"\n',
      0o755,
    );
    const prePush =
      'read local commit rest; env >>"$STAGE/hook-env"; [ $commit = "$(git rev-parse HEAD)" ] && [ ! -e bad ]';
    run.write(".git/hooks/pre-push", `#!/bin/sh\n${prePush}\n`, 0o755);
    run.env.RALPH_PUSH_TOKEN = "a-token-for-pushing";
    expectExit(await run.cli("run", "--push"), 2, "the pre-push hook refused its commit");
    context.expect(run.outcomesOf("US-001")).toEqual(["refused", "passed"]);
    context.expect(run.staged("hook-env")).not.toMatch(/a-token-for-pushing|extraheader/);
    const messages = remote("log", "--format=%B%x00", `main..${BRANCH}`).split("\0").slice(0, -1);
    context.expect(messages.map((message) => message.match(/^Signed-off-by/gm).length)).toEqual([1, 1]);
  });

  test("the token goes to the remote's host alone", async (context) => {
    const seen = {};
    const [own, other] = await Promise.all(
      ["own", "other"].map(async (name) => {
        const server = createServer((request, response) => {
          seen[name] = request.headers.authorization ?? "none";
          response.writeHead(404).end();
        }).listen(0, "127.0.0.1");
        context.onTestFinished(() => server.close());
        await once(server, "listening");
        return `http://127.0.0.1:${server.address().port}/repo.git`;
      }),
    );
    const run = createRun(context);
    const env = { GIT_CONFIG_PARAMETERS: tokenSetting(own, "the-token") };
    for (const url of [own, other]) await run.run("git", ["ls-remote", url], { env });
    context.expect(seen).toEqual({ own: `basic ${btoa("x-access-token:the-token")}`, other: "none" });
  });
});
