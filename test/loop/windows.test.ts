import { expect, test } from "vitest";
import { endGroup } from "../../templates/drivers/typescript/processes.ts";
import { directly, findProgram, throughShell } from "../../templates/drivers/typescript/programs.ts";
import { promptArgument } from "../../templates/drivers/typescript/runner.ts";
import { createSandbox } from "../support/sandbox.ts";

// These call the driver's Windows paths on any system. They do not show that Windows does as they expect.
const WINDOWS = true;

test("PATHEXT finds npm's .cmd shim, and not the POSIX script beside it", (context) => {
  const { root, path, write } = createSandbox(context, { init: false });
  for (const file of ["a/claude", "b/claude.cmd", "b/tool.cmd", "b/tool.exe"]) write(file, "");
  const env = { Path: `${root}/a;${root}/b`, PATHEXT: ".EXE;.CMD" };
  expect(findProgram("claude", env, WINDOWS)).toBe(path("b/claude.cmd"));
  expect(findProgram("tool", env, WINDOWS)).toBe(path("b/tool.exe"));
  expect(findProgram("tool.cmd", env, WINDOWS)).toBe(path("b/tool.cmd"));
  expect(findProgram(path("b/claude"), env, WINDOWS)).toBe(path("b/claude.cmd"));
  expect(findProgram("missing", env, WINDOWS)).toBeUndefined();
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
  expect(promptArgument(Buffer.from("Go\n"), "claude.exe", WINDOWS)).toBe("Go\n");
  expect(promptArgument(Buffer.from("Go\n"), "claude.cmd", WINDOWS)).toContain(".ralph/prompt.md");
  expect(promptArgument(Buffer.from(long), "claude.exe", WINDOWS)).toContain(".ralph/prompt.md");
  expect(promptArgument(Buffer.from(long), "claude", !WINDOWS)).toBe(long);
});

test.skipIf(process.platform === "win32")("a process tree is ended by taskkill", async (context) => {
  const sandbox = createSandbox(context, { init: false });
  sandbox.addProgram("taskkill", `echo "$@" >"${sandbox.path("args")}"`);
  const { PATH } = process.env;
  process.env.PATH = sandbox.bin;
  await endGroup(4242, WINDOWS).finally(() => Object.assign(process.env, { PATH }));
  expect(sandbox.read("args")).toBe("/T /F /PID 4242\n");
});
