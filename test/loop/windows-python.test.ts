import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { serializePrd } from "../../helpers/prd/serialize.ts";
import { createLoop } from "../support/loop.ts";
import { createSandbox, until } from "../support/sandbox.ts";
import { findTool, PROJECT_ROOT, requireTools } from "../support/tools.ts";
import { expectExit } from "./scenario.ts";

const EVALUATE = `import json, runpy, sys
driver = runpy.run_path(sys.argv[1])
expression, given = json.loads(sys.stdin.buffer.read())
print(json.dumps(eval(expression, {**driver, "given": given})))`;

/** A sandbox whose `evaluate` gives the value of a Python expression over the driver's names and `given`. */
function withDriver(context) {
  requireTools(context, "python3");
  const sandbox = createSandbox(context, { init: false, tools: [] });
  const evaluate = async (expression, given) => {
    const args = ["-c", EVALUATE, join(PROJECT_ROOT, "templates/ralph/ralph.py")];
    const result = await sandbox.run(findTool("python3"), args, { input: JSON.stringify([expression, given]) });
    if (result.code) throw new Error(result.stderr);
    return JSON.parse(result.stdout);
  };
  return { ...sandbox, evaluate };
}

// These call the driver's Windows paths on any system. They do not show that Windows does as they expect.
describe.concurrent("the Python driver's Windows paths", () => {
  test("PATHEXT finds npm's .cmd shim, and not the POSIX script beside it", async (context) => {
    const { root, path, write, evaluate } = withDriver(context);
    for (const file of ["a/claude", "b/claude.cmd", "b/tool.cmd", "b/tool.exe"]) write(file, "");
    const env = { PATH: `${root}/a;${root}/b`, PATHEXT: ".EXE;.CMD" };
    const names = ["claude", "tool", "tool.cmd", path("b/claude"), "missing"];
    expect(await evaluate("[find_program(name, given[0], True) for name in given[1]]", [env, names])).toEqual([
      ...["b/claude.cmd", "b/tool.exe", "b/tool.cmd", "b/claude.cmd"].map(path),
      null,
    ]);
  });

  test("a shim starts through cmd.exe, with its arguments quoted to stay text", async (context) => {
    const { evaluate } = withDriver(context);
    const start = (...given) => evaluate("command_line(directly(*given, True))", given);
    const line = '""C:\\my npm\\claude.CMD" "a & b" "say ""hi""" "%%cd:~,%PATH%%cd:~,%" "dir\\\\""';
    const started = await start("C:\\my npm\\claude.CMD", ["a & b", 'say "hi"', "%PATH%", "dir\\"]);
    expect(started.split('cmd.exe" ')[1]).toBe(`/d /e:on /v:off /s /c ${line}`);
    await expect(start("claude.cmd", ["two\nlines"])).rejects.toThrow("cannot take a line break");
    expect(await start("claude.exe", ["a & b"])).toEqual(["claude.exe", "a & b"]);
  });

  test("a check goes to cmd.exe as it was written", async (context) => {
    const line = await withDriver(context).evaluate("command_line(through_shell(given, True))", 'npm t && echo "ok"');
    expect(line.split(" /c ")[1]).toBe('"npm t && echo "ok""');
  });

  test("the prompt becomes a pointer for a shim, and beyond what a Windows command line holds", async (context) => {
    const [long, pointer] = ["word ".repeat(7000), expect.stringContaining(".ralph/prompt.md")];
    const each = "[prompt_argument(text.encode(), file, windows) for text, file, windows in given]";
    const cases = [
      ["Go\n", "claude.exe", true],
      ["Go\n", "claude.cmd", true],
      [long, "claude.exe", true],
      [long, "claude", false],
    ];
    expect(await withDriver(context).evaluate(each, cases)).toEqual(["Go\n", pointer, pointer, long]);
  });

  test.skipIf(process.platform === "win32")("taskkill ends a tree, and PowerShell knows a process", async (context) => {
    const { addProgram, evaluate, read } = withDriver(context);
    addProgram("taskkill", 'echo "$@" >args');
    addProgram("powershell", `case "$3" in *"-Id 4242 "*) printf '1337\\r\\n' ;; *) exit 1 ;; esac`);
    const calls = '[end_group(4242, True), start_time_of(4242, "win32"), start_time_of(7, "win32")]';
    expect(await evaluate(calls)).toEqual([null, "1337", ""]);
    expect(read("args")).toBe("/T /F /PID 4242\n");
  });
});

describe.concurrent("where Python's own habits differ from the other drivers'", () => {
  test("any JSON is laid out as the scaffolder lays it out", async (context) => {
    const numbers = [1e-7, 1e-6, 0.00001234, 1e16, 123456789012345680000, 1e21, 1.5e300];
    const widths = [66, 67, 68, 69].map((length) => ({ a: ["😀日", "x".repeat(length - 4)], b: 0 }));
    const known = [numbers, ...widths, { b: ["\ud83d", "\udc80"], 10: [], 9: {}, "01": [[]], 4294967295: null }];
    const documents = [...known, ...fc.sample(fc.jsonValue({ stringUnit: "binary" }), { seed: 11, numRuns: 500 })];
    const texts = documents.map((value) => JSON.stringify({ value }));
    const written = await withDriver(context).evaluate('[laid_out(parse_json(text)) + "\\n" for text in given]', [
      ...texts,
      "[1.0, 1e2, -0.0, 1.50]",
    ]);
    expect(written).toEqual([...texts.map((text) => serializePrd(JSON.parse(text))), "[1, 100, 0, 1.5]\n"]);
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

  test("an ignored HUP stays ignored, and a stdout that was never open is no error", async (context) => {
    const move = ': >"$STAGE/waiting"; until [ -e "$STAGE/go" ]; do sleep 0.1; done; echo talk; finish';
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
