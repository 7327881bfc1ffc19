// @module-tag slow
import * as fs from "node:fs";
import { join } from "node:path";
import { spawn } from "node-pty";
import { describe, expect, test } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { GITIGNORE } from "../../support/loop.ts";
import { BIN, createRun } from "../../support/run.ts";
import { until } from "../../support/sandbox.ts";
import { PROJECT_ROOT } from "../../support/tools.ts";

describe.concurrent("lanes", () => {
  test("they hold the whole commit, hide only the set-up's own files, and clean keeps an agent's ignored ones", async (context) => {
    const run = createRun(context, {
      checks: ["test -e far/away"],
      loop: { setup: "mkdir -p config; : >config/local" },
      builds: ["work config/defaults; work seed.data; mark passed; commit"],
    });
    run.write("far/away", "");
    run.write(".gitignore", `${GITIGNORE}*.data\n`);
    run.commitAll("Scaffold");
    run.git("sparse-checkout", "set", "--cone", ".ralph", "config");
    expectExit(await run.cli("run"), 0);
    context.expect(run.filesAtTip()).toEqual(["config/defaults", "far/away"]);
    run.write("config/local", "mine");
    context.expect([run.git("status", "--porcelain"), run.exists("far")]).toEqual(["?? config/local", false]);
    expectExit(await run.cli("clean"), 0, "ignored/ralph%test-US-001");
    const kept = fs.readdirSync(run.env.RALPH_LANES_DIR, { recursive: true });
    context.expect(kept.filter((path) => /seed|local/.test(path))).toEqual([expect.stringContaining("seed.data")]);
  });

  test("they live in the state folder, get a copy of .env, and run a set-up of the user's for each commit", async (context) => {
    const { expect } = context;
    const run = createRun(context, {
      stories: 3,
      checks: ["test -e deps/ready && test ! -L .env && grep -q KEY .env && test ! -e .env.production"],
      loop: { setup: 'mkdir -p deps; : >deps/ready; echo "$RALPH_LANE" >>"$STAGE/setups"' },
      builds: { any: ["echo changed >>.env; finish"], "US-002": ["echo {} >package.json; finish"] },
    });
    delete run.env.RALPH_LANES_DIR;
    run.write(".gitignore", `${GITIGNORE}.env*\ndeps\n`);
    run.write(".worktreeinclude", ".env\n");
    for (const file of [".env", ".env.production"]) run.write(file, "KEY=1\n");
    run.commitAll("Scaffold");
    const result = await run.cli("run");
    expectExit(result, 0, "git ignores .env.production");
    // Two lanes start afresh at first and for the new manifest, and so does the new lane that ends the run.
    expect(result.output.match(/setting up: /g)).toHaveLength(5);
    // Before each of the three builds, and once for the new manifest.
    expect(run.staged("setups").match(/^1$/gm)).toHaveLength(4);
    expect([run.read(".env"), run.exists("deps")]).toEqual(["KEY=1\n", false]);
    expect(run.envGiven("build-US-001-1").PWD).toContain(`${run.home}/.local/state/plop-ralph/lanes/repo-`);
  });

  test("a failed set-up, a folder inside the repo and a full disk are told before any agent", async (context) => {
    const run = createRun(context, { tools: ["unshare", "mount"], loop: { setup: "echo No such package; exit 3" } });
    expectExit(await run.cli("run"), 1, "exited 3", "No such package", "loop.setup");
    expectExit(await run.startBin(["run"], { env: { RALPH_LANES_DIR: "lanes" } }).finished, 1, "inside this repo");
    run.editPrd((prd) => delete prd.loop.setup);
    const onFullDisk = `mount -t tmpfs -o size=64k none "$RALPH_LANES_DIR" && node ${BIN} run`;
    expectExit(await run.run("unshare", ["-rm", "sh", "-c", onFullDisk]), 1, "is full", "Free some space");
    context.expect(run.log()).toEqual([]);
    expectExit(await run.cli("run"), 0);
  });

  test("lanes that were wiped come back, and clean saves what is only in one", async (context) => {
    const { expect } = context;
    const run = createRun(context, {
      stories: 2,
      builds: {
        "US-001": ["mark blocked; work"],
        "US-002": ["work first; commit; signal at-1; hang", "work second; signal at-2; hang", "finish"],
      },
    });
    const first = await run.startUntil(["1"]);
    await until(() => run.refs("keep").some((ref) => run.git("ls-tree", ref, "first")), "the agent's commit");
    await run.crash(first);
    fs.rmSync(run.env.RALPH_LANES_DIR, { recursive: true });
    await run.crash(await run.startUntil(["2"]));
    expectExit(
      await run.cli("clean"),
      0,
      "Removed 2 lanes",
      "refs/ralph/parked/US-001-",
      "US-002  (a run will go on with it)",
    );
    expect([run.lanes(), run.survivors(), run.refs("work").length]).toEqual([[], [], 1]);
    expectExit(await run.cli("clean", "--delete-refs"), 0, "Deleted refs/ralph/parked/US-001-");
    expectExit(await run.cli("run"), 2);
    expect(run.filesAtTip()).toEqual(["US-002.txt", "first", "second"]);
  });

  test("submodules are there, with no network, and an agent's commit in one is kept", async (context) => {
    const run = createRun(context, {
      checks: ["test -e lib/check.sh"],
      builds: ["(cd lib; work new; commit); finish"],
    });
    run.git("clone", "-q", ".", "../lib");
    run.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../lib", "lib");
    run.commitAll("Add a submodule");
    fs.rmSync(run.path("../lib"), { recursive: true });
    expectExit(await run.cli("run"), 0, "moves the submodule lib");
    run.git("submodule", "update", "-q");
    context.expect(run.read("lib/new")).toBe("work of call 1\n");
  });

  // The packages come from tarballs of the installed husky and of a small library, so no registry is needed.
  for (const manager of ["npm", "pnpm"]) {
    test(`a real ${manager} project has its dependencies installed, and husky's hook runs`, async (context) => {
      const run = createRun(context, {
        tools: ["npm", "pnpm", "tar", "gzip"],
        checks: [`node -e 'require("greet")'`],
        builds: ["work bad; finish 2>&1", "rm bad; finish"],
      });
      Object.assign(run.env, {
        npm_config_offline: "true",
        npm_config_audit: "false",
        npm_config_update_notifier: "false",
      });
      run.write("../greet/package.json", '{ "name": "greet", "version": "1.0.0" }');
      run.write("../greet/index.js", "");
      for (const [name, parent] of [
        ["greet", run.top],
        ["husky", join(PROJECT_ROOT, "node_modules")],
      ]) {
        expectExit(await run.run("tar", ["-czf", `${name}.tgz`, "-C", parent, name]), 0);
      }
      const devDependencies = { greet: "file:greet.tgz", husky: "file:husky.tgz" };
      run.write("package.json", JSON.stringify({ private: true, scripts: { prepare: "husky" }, devDependencies }));
      run.write(".husky/pre-commit", "test ! -e bad || { echo 'The hook says no'; exit 1; }\n");
      run.write(".gitignore", `${GITIGNORE}node_modules\n`);
      expectExit(await run.run(manager, ["install"]), 0);
      run.commitAll("Scaffold");
      expectExit(await run.cli("run"), 0, `setting up: ${manager} `, "The hook says no");
      context.expect(run.outcomes()).toEqual(["uncommitted", "passed"]);
    });
  }

  test("a terminal shows a line for each lane under the finished stories, and Ctrl-C leaves it clean", async (context) => {
    const run = createRun(context, {
      stories: 3,
      loop: { jobs: 3 },
      builds: { any: ["printf '\\033[2JEditing %s\\n' $ID; hang"], "US-001": ["finish"] },
    });
    const terminal = spawn(join(run.bin, "node"), [BIN, "run"], {
      name: "xterm",
      cols: 100,
      cwd: run.root,
      env: run.env,
    });
    const exited = new Promise((resolve) => terminal.onExit(resolve));
    context.onTestFinished(() => terminal.kill("SIGKILL"));
    let screen = "";
    terminal.onData((text) => {
      screen += text;
    });
    const frame =
      /US-001 passed.* 2 {2}US-002 {2}building +\d+s {2}Editing US-002\r\n 3 {2}US-003 {2}building +\d+s {2}Editing US-003/s;
    await until(() => frame.test(screen), "the lanes");
    terminal.write("\x03");
    context.expect((await exited).exitCode).toBe(130);
    context.expect(screen).not.toContain("\x1b[2J");
    context.expect([run.survivors(), run.exists(".ralph/.lock")]).toEqual([[], false]);
  });
});
