// @module-tag slow
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { GITIGNORE } from "../../support/loop.ts";
import { BIN, createRun } from "../../support/run.ts";

function bytesUnder(run, ...paths) {
  const files = paths.flatMap((path) =>
    fs.statSync(run.path(path)).isDirectory()
      ? fs.readdirSync(run.path(path), { recursive: true }).map((name) => join(path, name))
      : [path],
  );
  const contentOf = (file, stats = fs.lstatSync(file)) =>
    stats.isSymbolicLink() ? fs.readlinkSync(file) : stats.isFile() && fs.readFileSync(file, "base64");
  return Object.fromEntries(files.map((file) => [file, contentOf(run.path(file))]));
}

describe.concurrent("a lane", () => {
  test("leaves the user's settings, hooks, stash, branches and virtual environment byte for byte as they were", async (context) => {
    const careless = [
      "git config user.email fixture@example.com; git config core.hooksPath /nowhere",
      'echo exit 1 >"$(git rev-parse --git-common-dir)/hooks/pre-commit"',
      "git stash pop; git stash clear; git branch -D mine; git tag -d v1; git gc -q --prune=now",
      "git push origin HEAD:refs/heads/pushed; git remote remove origin",
      `python -c 'import site; open(site.getsitepackages()[0] + "/careless.pth", "w")'`,
    ].join("\n");
    const run = createRun(context, {
      tools: ["python3"],
      stories: 2,
      loop: { review: "always", setup: 'ln -sf "$PWD/check.sh" "$(git rev-parse --git-path hooks)/post-commit"' },
      builds: [`git config user.email >>"$STAGE/identities"; finish; ${careless}; true`],
      reviews: [`${careless}; approve`],
    });
    run.write(".gitignore", `${GITIGNORE}.venv\n`);
    const remote = run.addRemote();
    await run.sh("python3 -m venv --without-pip .venv; git branch mine; git tag v1; echo >>check.sh; git stash -q");
    run.write(".git/hooks/pre-commit", "#!/bin/sh\ngit config hook.ran true; git symbolic-ref -q HEAD\n", 0o755);
    Object.assign(run.env, { VIRTUAL_ENV: run.path(".venv"), PATH: `${run.path(".venv/bin")}:${run.env.PATH}` });
    const theirs = () =>
      bytesUnder(
        run,
        ".git/config",
        ".git/hooks",
        ".git/refs/stash",
        ".git/refs/heads/mine",
        ".git/refs/tags",
        ".venv",
      );
    const before = theirs();

    expectExit(await run.cli("run"), 0);
    expectExit(await run.cli("clean"), 0);
    context.expect(theirs()).toEqual(before);
    context
      .expect([run.staged("identities"), remote("branch", "--list", "pushed")])
      .toEqual(["test@example.com\n".repeat(2), ""]);
  });

  test("gives the agent the user's ignored instructions, refs and keys, and no other story's leftovers", async (context) => {
    const look =
      'cat CLAUDE.md .claude/settings.local.json vault >"$STAGE/$ID"; git describe --tags main >>"$STAGE/$ID"; cat *.local >>"$STAGE/$ID"';
    const run = createRun(context, {
      tools: ["git-crypt"],
      stories: 2,
      builds: {
        any: [`${look}; work vault more; finish`],
        "US-001": ["work a.local; work stashed; git stash -qu; work", `${look}; finish`],
      },
    });
    run.write(".gitignore", `${GITIGNORE}CLAUDE.md\n.claude/\n*.local\n`);
    await run.sh(
      "git-crypt init; echo vault filter=git-crypt >.gitattributes; echo hush >vault; mkdir .claude; echo rule >CLAUDE.md; echo {} >.claude/settings.local.json",
    );
    run.commitAll("Scaffold");
    run.git("tag", "v1");
    expectExit(await run.cli("run"), 0, "The agent left a stash, which is kept at refs/ralph/leftovers/US-001-");
    context
      .expect([run.staged("US-001"), run.staged("US-002")])
      .toEqual(["rule\n{}\nhush\nv1\nwork of call 1\n", "rule\n{}\nhush\nv1\n"]);
    context.expect(run.atTip("vault")).toMatch(/^\0GITCRYPT/);
    context.expect(run.filesAtTip()).not.toContain("CLAUDE.md");
  });

  test("gives an agent's ignored files back, even where they look like build output or lie among a set-up's", async (context) => {
    const files = ["src/build/plan", "sample.log", "out/mine"];
    const run = createRun(context, {
      loop: { setup: "mkdir -p out; : >out/generated" },
      builds: [
        `mkdir -p src/build; ${files.map((file) => `work ${file}; `).join("")} work`,
        `cat ${files.join(" ")} >"$STAGE/seen"; mv src/build/plan src/build/moved`,
        'ls src/build >"$STAGE/left"; mark blocked',
      ],
    });
    run.write(".gitignore", `${GITIGNORE}build/\nout/\n*.log\n`);
    run.commitAll("Scaffold");
    expectExit(await run.cli("run"), 2);
    context.expect(run.staged("seen")).toBe("work of call 1\n".repeat(3));
    context.expect(run.staged("left")).toBe("moved\n");
  });

  test("has its own copy of a file that a variable names", async (context) => {
    const run = createRun(context, {
      checks: ['grep -q mine "$DB_FILE" && echo wiped | tee "$DB_FILE" >"$(echo "$DB_URL" | cut -d: -f2)"'],
      tools: ["tee", "cut"],
    });
    run.write(".gitignore", `${GITIGNORE}*.db\n`);
    for (const file of ["a.db", "b.db"]) run.write(file, "mine");
    run.commitAll("Scaffold");
    Object.assign(run.env, { DB_FILE: run.path("a.db"), DB_URL: `sqlite:${run.path("b.db")}` });
    expectExit(await run.cli("run"), 0);
    context.expect([run.read("a.db"), run.read("b.db")]).toEqual(["mine", "mine"]);
  });

  test("masks the secrets in such a file", async (context) => {
    const run = createRun(context, { builds: ['cat "$LOGIN_FILE"; finish'] });
    run.write(".gitignore", `${GITIGNORE}login.json\n`);
    run.write("login.json", '{"token":"made-up-0123456789"}\n');
    run.commitAll("Scaffold");
    run.env.LOGIN_FILE = run.path("login.json");
    expectExit(await run.cli("run"), 0, '{"token":"***"}');
  });

  test("passes on nothing that a story left uncommitted in a folder named like a dependency's", async (context) => {
    const run = createRun(context, {
      stories: 2,
      builds: { "US-001": ["mkdir deps; work deps/mine; work vendor/mine; mark blocked"] },
    });
    run.write("vendor/theirs", "");
    run.commitAll("Scaffold");
    expectExit(await run.cli("run"), 2);
    context.expect(run.filesAtTip()).toEqual(["US-002.txt", "vendor/theirs"]);
  });

  test("keeps the work through a crash and a move of the repo, and clean then leaves none", async (context) => {
    const run = createRun(context, { builds: ["work early; signal at-1; hang", "finish"] });
    await run.crash(await run.startUntil(["1"]));
    await run.sh("cp -R . ../copy");
    const moved = join(run.top, "moved");
    fs.renameSync(run.root, moved);
    const inFolder = (cwd, ...args) => run.startBin(args, { cwd }).finished;
    expectExit(await inFolder(moved, "run"), 0, "has work from a run that died");
    expectExit(await inFolder(join(run.top, "copy"), "clean"), 0);
    context.expect([fs.existsSync(join(moved, "early")), run.lanes().length]).toEqual([true, 2]);
    expectExit(await inFolder(moved, "clean"), 0, "Removed 2 lanes");
    context.expect(run.lanes()).toEqual([]);
  });

  test("holds work that outlives its story's file", async (context) => {
    const run = createRun(context, { builds: ["work early; signal at-1; hang", "finish"] });
    await run.crash(await run.startUntil(["1"]));
    run.write(".git/ralph/stories/ralph%test/US-001.json", "{");
    expectExit(await run.cli("retry", "1"), 0);
    expectExit(await run.cli("run"), 0);
    context.expect(run.filesAtTip()).toEqual(["US-001.txt", "early"]);
  });

  test("keeps an uncommitted edit in a submodule, and does without one that the user has not checked out", async (context) => {
    const run = createRun(context, {
      builds: ["work lib/check.sh edit; work lib/new", 'git -C lib status -s >"$STAGE/seen"; mark blocked'],
    });
    run.commitAll("Scaffold");
    await run.sh(`git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib lib
      git config -f .gitmodules submodule.paid.path paid; git config -f .gitmodules submodule.paid.url ../no-access
      mkdir paid; git update-index --add --cacheinfo 160000,${"1".repeat(40)},paid`);
    run.commitAll("Submodules");
    expectExit(await run.cli("run"), 2);
    context.expect([run.staged("seen"), run.git("-C", "lib", "status", "-s")]).toEqual([" M check.sh\n?? new\n", ""]);
  });

  test("is cleaned and removed though the checks leave read-only folders", async (context) => {
    const run = createRun(context, {
      tools: ["setpriv"],
      checks: ["test ! -e mod && mkdir -p mod/a && touch mod/a/b && chmod -R a-w mod"],
    });
    // Root may delete anything, so it gives that right up.
    const asUser = process.getuid()
      ? ""
      : "setpriv --bounding-set=-dac_override,-dac_read_search,-fowner --inh-caps=-all";
    await run.sh(`${asUser} node ${BIN} run; ${asUser} node ${BIN} clean`);
    context.expect([run.landed(), run.lanes()]).toEqual([["US-001"], []]);
  });

  test("goes after thirty idle days, as do old logs, unless it holds unsaved work", async (context) => {
    const run = createRun(context, { builds: ["work; signal at-1; hang"] });
    await run.crash(await run.startUntil(["1"]));
    const other = createRun(context);
    other.env.RALPH_LANES_DIR = run.env.RALPH_LANES_DIR;
    const [oldLog, idle] = [".ralph/runs/20200101-000000-1-1-US-001.log", run.lanes()];
    other.write(oldLog, "");
    for (const path of [other.path(oldLog), ...idle, ...idle.map((lane) => `${lane}/.git`)]) fs.utimesSync(path, 0, 0);
    // As another repo's run leaves them for a moment: one is being made, and one gets its settings again.
    const [made, reused] = ["check-2", "check-3"].map((name) => join(idle[0], "..", name));
    for (const folder of [made, `${reused}/.git`]) fs.mkdirSync(folder, { recursive: true });
    fs.utimesSync(reused, 0, 0);
    expectExit(await other.cli("run"), 0);
    context
      .expect([other.exists(oldLog), [...idle, made, reused].filter(fs.existsSync)])
      .toEqual([false, [expect.stringContaining("build-1"), made, reused]]);
    expectExit(await run.cli("clean"), 0);
  });
});
