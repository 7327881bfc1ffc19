// @module-tag slow
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatPrd } from "../../helpers/core/prd.ts";
import { createLoop } from "../support/loop.ts";
import { until } from "../support/sandbox.ts";
import { withDriver } from "./python.ts";
import { expectExit } from "./scenario.ts";

describe.concurrent("where Python's own habits differ from the other drivers'", () => {
  test("any JSON is laid out as the scaffolder lays it out", async (context) => {
    const numbers = [1e-7, 1e-6, 0.00001234, 1e16, 123456789012345680000, 1e21, 1.5e300];
    const widths = [66, 67, 68, 69].map((length) => ({ a: ["😀日", "x".repeat(length - 4)], b: 0 }));
    const known = [numbers, ...widths, { b: ["\ud83d", "\udc80"], 10: [], 9: {}, "01": [[]], 4294967295: null }];
    const documents = [...known, ...fc.sample(fc.jsonValue({ stringUnit: "binary" }), { seed: 11, numRuns: 500 })];
    const texts = documents.map((value) => JSON.stringify({ value }));
    const layOut = '[laid_out(json.loads(text, parse_float=NumberText)) + "\\n" for text in given]';
    expect(await withDriver(context).evaluate(layOut, texts)).toEqual(texts.map((text) => formatPrd(JSON.parse(text))));
  });

  test("NaN, Infinity and an id that ends in a line break are refused", async (context) => {
    const night = createLoop(context, "py", { prd: { extra: 0 } });
    const valid = night.read("prd.json");
    for (const number of ["NaN", "-Infinity", "1e999"]) {
      night.write("prd.json", valid.replace('"extra": 0', `"extra": ${number}`));
      expectExit(await night.drive("--dry-run"), 1, "not valid JSON");
    }
    night.write("prd.json", valid.replace("US-001", "US-001\\n"));
    expectExit(await night.drive("--dry-run"), 1, "three or more digits");
  });

  test("the guard tells true from 1, and disregards the order of keys", async (context) => {
    const pairs = [
      ['{"a": [1]}', '{"a": [true]}'],
      ['{"a": 0, "b": false}', '{"b": 0, "a": false}'],
      ['{"a": 1, "b": true}', '{"b": true, "a": 1.0}'],
    ];
    const same = await withDriver(context).evaluate("[is_same_json(*map(parse_json, pair)) for pair in given]", pairs);
    expect(same).toEqual([false, false, true]);
  });

  test("lone surrogates, and a file name that is not UTF-8, are kept", async (context) => {
    if (process.platform !== "linux") context.skip("only Linux allows such a name");
    const night = createLoop(context, "py", {
      stories: [{ title: "Half \ud83d", model: "\ud83d", checks: [": \ud83d"] }, {}],
      moves: ["finish", `work "$(printf 'caf\\351')"; mark blocked --note "$(printf 'caf\\351')"`],
    });
    expectExit(await night.drive(), 2, "Half \ufffd", "caf\ufffd");
    expect(night.prd().userStories).toMatchObject([{ title: "Half \ud83d", status: "passed" }, { status: "blocked" }]);
    expect(night.git("ls-tree", "--name-only", night.refs("parked")[0])).toContain("caf\\351");
    expect(night.git("status", "--porcelain")).toBe("");
  });

  test.for([{ LANG: "C" }, { LC_ALL: "C", PYTHONUTF8: "0" }])("text is UTF-8 under %o", async (env, context) => {
    const night = createLoop(context, "py", { prompt: "é 😀\n", moves: ['env >"$STAGE/env"; mark blocked --note é'] });
    Object.assign(night.env, env);
    expectExit(await night.drive(), 2, "Story 1: é");
    expect(night.argsOf(1)).toEqual(["-p", "é 😀\n"]);
    expect(night.staged("env")).not.toContain("LC_CTYPE");
  });

  test("under uv, the environment that the user activated serves the agent", async (context) => {
    const night = createLoop(context, "uv", { stories: 2, moves: ['env >"$STAGE/env"; finish'] });
    const venv = join(night.top, "venv");
    expectExit(await night.run("uv", ["venv", venv]), 0);
    Object.assign(night.env, { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${night.bin}` });
    night.write("pyproject.toml", '[project]\nname = "host"\nversion = "1"\ndependencies = ["not-to-be-synced"]\n');
    night.commitAll("Scaffold");
    expectExit(await night.drive("1"), 1, "Carry on with: uv run .ralph/ralph.py");
    const env = night.staged("env").split("\n");
    expect(env).toEqual(expect.arrayContaining([`VIRTUAL_ENV=${venv}`, `PATH=${night.env.PATH}`]));
    expect(env.filter((line) => line.startsWith("UV"))).toEqual(["UV_OFFLINE=1"]);
    expect(["uv.lock", ".venv"].map(night.exists)).toEqual([false, false]);
    expectExit(await night.run("python", [".ralph/ralph.py", "--help"]), 0, "Usage: python .ralph/ralph.py");
    expectExit(await night.run("python3", [".ralph/ralph.py", "--help"]), 0, "Usage: python3 .ralph/ralph.py");
  });

  test("with no uv, the brief's mark command works, and names the Python that is running", async (context) => {
    const night = createLoop(context, "py", { moves: ["work; $(sed -n 's/^When .* run: //p' $RALPH_BRIEF); commit"] });
    renameSync(join(night.bin, "python3"), join(night.bin, "python3.99"));
    expectExit(await night.run("python3.99", [".ralph/ralph.py"]), 0);
    expect(night.briefOf(1)).toContain("run: python3.99 .ralph/ralph.py mark US-001 passed");
  });

  test("an ignored HUP stays ignored, and a stdout that was never open is no error", async (context) => {
    const move = "signal waiting; await go; echo talk; finish";
    const night = createLoop(context, "py", { moves: [move] });
    const { child, finished } = night.start("sh", ["-c", "trap '' HUP; exec $RALPH <&- >&-"]);
    await until(() => existsSync(join(night.stage, "waiting")), "the agent");
    child.kill("SIGHUP");
    night.write("../stage/go", "");
    expectExit(await finished, 0);
    expect(night.read(night.events("iteration")[0].log)).toBe("talk\n\n$ sh check.sh\n");
  });

  test("a runner with no #! line goes to the shell", async (context) => {
    const night = createLoop(context, "py", { prd: { runner: { command: "bare", args: ["{PROMPT}"] } } });
    night.write("../bin/bare", 'exec agent "$@"\n', 0o755);
    expectExit(await night.drive(), 0);
  });
});
