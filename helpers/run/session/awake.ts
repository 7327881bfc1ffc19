// Keeping the machine awake for the run, with the system's own tool.

import { execa } from "execa";
import type { ProgressTerminal } from "../../core/terminal.ts";

const KEEP_WINDOWS_AWAKE = [
  `$s = Add-Type -PassThru -Name S -MemberDefinition '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint f);'`,
  "$null = $s::SetThreadExecutionState(2147483649)",
  "$null = [Console]::In.ReadToEnd()",
].join("; ");

/** Each holds on until its input closes, so it ends with the run, however that ends. */
const TOOLS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ["systemd-inhibit", "--what=sleep:idle", "--who=plop-ralph", "--why=A ralph loop is running", "cat"],
  darwin: ["caffeinate", "-i", "cat"],
  win32: ["powershell", "-NoProfile", "-EncodedCommand", Buffer.from(KEEP_WINDOWS_AWAKE, "utf16le").toString("base64")],
};

/** Gives a function that lets the machine sleep again. */
export function stayAwake(terminal: ProgressTerminal, env: NodeJS.ProcessEnv): () => void {
  const [tool = "a tool for that", ...args] = TOOLS[process.platform] ?? [];
  // With no terminal of its own, it cannot ask for a password.
  const detached = process.platform !== "win32";
  const child = execa(tool, args, {
    env,
    extendEnv: false,
    stdout: "ignore",
    stderr: "ignore",
    detached,
    reject: false,
  });
  child.then(({ exitCode, isTerminated, failed }) => {
    if (!failed || isTerminated) return;
    const why = exitCode === undefined ? "is not installed" : `exited ${exitCode}`;
    terminal.print(`The run cannot keep this machine awake: ${tool} ${why}. See that it does not sleep.`, "dim");
  });
  return () => {
    child.stdin.end();
    // Killing a child that never started would signal this process's whole group.
    if (child.pid) child.kill();
  };
}
