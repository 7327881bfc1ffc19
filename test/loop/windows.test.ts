import { expect, test, vi } from "vitest";
import { endWindowsFamily } from "../../helpers/core/cleanup.ts";
import { directly, findProgram, throughShell } from "../../helpers/core/programs.ts";
import { promptArgument } from "../../helpers/core/runner.ts";
import { createSandbox } from "../support/sandbox.ts";

// These call the driver's Windows paths on any system. They do not show that Windows does as they expect.
const WINDOWS = true;

test("PATHEXT finds npm's .cmd shim, and not the POSIX script beside it", (context) => {
  const { root, path, write } = createSandbox(context, { init: false });
  for (const file of ["a/claude", "b/claude.cmd", "b/tool.cmd", "b/tool.exe"]) write(file, "");
  const workTree = { root, env: { Path: `${root}/a;${root}/b`, PATHEXT: ".EXE;.CMD" } };
  expect(findProgram(workTree, "claude", WINDOWS)).toBe(path("b/claude.cmd"));
  expect(findProgram(workTree, "tool", WINDOWS)).toBe(path("b/tool.exe"));
  expect(findProgram(workTree, "tool.cmd", WINDOWS)).toBe(path("b/tool.cmd"));
  expect(findProgram(workTree, path("b/claude"), WINDOWS)).toBe(path("b/claude.cmd"));
  expect(findProgram(workTree, "missing", WINDOWS)).toBeUndefined();
});

test("a shim starts through cmd.exe, with its arguments quoted to stay text", () => {
  const { args, verbatim } = directly("C:\\my npm\\claude.CMD", ["a & b", 'say "hi"', "%PATH%", "dir\\"], WINDOWS);
  const line = '""C:\\my npm\\claude.CMD" "a & b" "say ""hi""" "%%cd:~,%PATH%%cd:~,%" "dir\\\\""';
  expect({ args, verbatim }).toEqual({ args: ["/d", "/e:on", "/v:off", "/s", "/c", line], verbatim: true });
  expect(() => directly("claude.cmd", ["two\nlines"], WINDOWS)).toThrow("cannot take a line break");
  expect(directly("claude.exe", ["a & b"], WINDOWS)).toEqual({ file: "claude.exe", args: ["a & b"] });
});

test("a check goes to cmd.exe as it was written", () => {
  expect(throughShell('npm test && echo "ok"', WINDOWS).args.at(-1)).toBe('"npm test && echo "ok""');
});

test("the prompt becomes a pointer for a shim, and beyond what a Windows command line holds", () => {
  const long = "word ".repeat(7000);
  expect(promptArgument(Buffer.from("Go\n"), ".ralph/prompt.md", "claude.exe", WINDOWS)).toBe("Go\n");
  expect(promptArgument(Buffer.from("Go\n"), ".ralph/prompt.md", "claude.cmd", WINDOWS)).toContain(".ralph/prompt.md");
  expect(promptArgument(Buffer.from(long), ".ralph/prompt.md", "claude.exe", WINDOWS)).toContain(".ralph/prompt.md");
  expect(promptArgument(Buffer.from(long), ".ralph/prompt.md", "claude", !WINDOWS)).toBe(long);
});

test.skipIf(process.platform === "win32")(
  "what a dead shim started is ended, and what reused its pid is not",
  (context) => {
    const sandbox = createSandbox(context, { init: false });
    const seconds = (count) => 134_000_000_000_000_000n + BigInt(count) * 10_000_000n;
    const table = [`11 ${seconds(-60)}`, `22 ${seconds(1)}`, `4242 ${seconds(100)}`, `33 ${seconds(101)}`];
    sandbox.addProgram("powershell", `printf '%s\\r\\n' '${table.join("' '")}'`);
    sandbox.addProgram("taskkill", `echo "$@" >>"${sandbox.path("args")}"`);
    vi.stubEnv("PATH", sandbox.bin);
    context.onTestFinished(() => vi.unstubAllEnvs());
    endWindowsFamily({ pid: 4242, started: String(seconds(0)) });
    expect(sandbox.read("args")).toBe("/T /F /PID 22\n");
  },
);
