import { describe, expect, test } from "vitest";
import { withDriver } from "./python.ts";

// These call the driver's Windows paths on any system. They do not show that Windows does as they expect.
describe.concurrent("the Python driver's Windows paths", () => {
  test("PATHEXT finds npm's .cmd shim, and not the POSIX script beside it", async (context) => {
    const { root, path, write, evaluate } = withDriver(context);
    for (const file of ["a/claude", "b/claude.cmd", "b/tool.cmd", "b/tool.exe"]) write(file, "");
    const env = { PATH: `${root}/a;${root}/b`, PATHEXT: ".EXE;.CMD" };
    const names = ["claude", "tool", "tool.cmd", path("b/claude"), "missing"];
    expect(
      await evaluate("[find_program(WorkTree(*given[:2]), name, True) for name in given[2]]", [root, env, names]),
    ).toEqual([...["b/claude.cmd", "b/tool.exe", "b/tool.cmd", "b/claude.cmd"].map(path), null]);
  });

  test("a shim starts through cmd.exe, with its arguments quoted to stay text", async (context) => {
    const { evaluate } = withDriver(context);
    const start = (...given) => evaluate("popen_args(directly(*given, True))", given);
    const line = '""C:\\my npm\\claude.CMD" "a & b" "say ""hi""" "%%cd:~,%PATH%%cd:~,%" "dir\\\\""';
    const started = await start("C:\\my npm\\claude.CMD", ["a & b", 'say "hi"', "%PATH%", "dir\\"]);
    expect(started.split('cmd.exe" ')[1]).toBe(`/d /e:on /v:off /s /c ${line}`);
    await expect(start("claude.cmd", ["two\nlines"])).rejects.toThrow("cannot take a line break");
    expect(await start("claude.exe", ["a & b"])).toEqual(["claude.exe", "a & b"]);
  });

  test("a check goes to cmd.exe as it was written", async (context) => {
    const line = await withDriver(context).evaluate("popen_args(through_shell(given, True))", 'npm t && echo "ok"');
    expect(line.split(" /c ")[1]).toBe('"npm t && echo "ok""');
  });

  test("the prompt becomes a pointer for a shim, and beyond what a Windows command line holds", async (context) => {
    const [long, pointer] = ["word ".repeat(7000), expect.stringContaining(".ralph/prompt.md")];
    const each = "[prompt_argument(text.encode(), PROMPT, file, windows) for text, file, windows in given]";
    const cases = [
      ["Go\n", "claude.exe", true],
      ["Go\n", "claude.cmd", true],
      [long, "claude.exe", true],
      [long, "claude", false],
    ];
    expect(await withDriver(context).evaluate(each, cases)).toEqual(["Go\n", pointer, pointer, long]);
  });

  test("PowerShell knows a process, and its silence leaves the start time unknown", async (context) => {
    if (process.platform === "win32") context.skip("the stand-ins are shell scripts");
    const { addProgram, evaluate } = withDriver(context);
    addProgram("powershell", `case "$3" in *"-Id 4242 "*) printf '1337\\r\\n' ;; *) exit 1 ;; esac`);
    expect(await evaluate('[start_time_of(4242, "win32"), start_time_of(7, "win32")]')).toEqual(["1337", ""]);
  });

  test("what a dead shim started is ended, and what reused its pid is not", async (context) => {
    if (process.platform === "win32") context.skip("the stand-ins are shell scripts");
    const { addProgram, evaluate, read } = withDriver(context);
    const seconds = (count) => 134_000_000_000_000_000n + BigInt(count) * 10_000_000n;
    const table = [`11 ${seconds(-60)}`, `22 ${seconds(1)}`, `4242 ${seconds(100)}`, `33 ${seconds(101)}`];
    addProgram("powershell", `printf '%s\\r\\n' '${table.join("' '")}'`);
    addProgram("taskkill", 'echo "$@" >>args');
    await evaluate("end_windows_family(given)", { pid: 4242, started: String(seconds(0)) });
    expect(read("args")).toBe("/T /F /PID 22\n");
  });

  test("a rename is tried again while another program has the file open", async (context) => {
    const { write, read, execute } = withDriver(context);
    write("new", "content");
    await execute(`from unittest import mock
with mock.patch("os.replace", side_effect=[PermissionError, PermissionError, mock.DEFAULT], wraps=os.replace):
    rename("new", "prd.json", True)`);
    expect(read("prd.json")).toBe("content");
  });
});
