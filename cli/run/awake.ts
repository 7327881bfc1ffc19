// Keeping the machine awake for the run, with the system's own tool.
import { spawn } from "node:child_process";
import type { Terminal } from "#core/terminal.ts";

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
export function stayAwake(terminal: Terminal, env: NodeJS.ProcessEnv): () => void {
  const [tool = "a tool for that", ...args] = TOOLS[process.platform] ?? [];
  // With no terminal of its own, it cannot ask for a password.
  const child = spawn(tool, args, { env, stdio: ["pipe", "ignore", "ignore"], detached: process.platform !== "win32" });
  const tell = (why: string): void =>
    terminal.say(`The run cannot keep this machine awake: ${tool} ${why}. See that it does not sleep.`, "dim");
  child.on("error", () => tell("is not installed"));
  child.on("exit", (code) => code && tell(`exited ${code}`));
  child.stdin.on("error", () => {});
  child.unref();
  return () => {
    child.removeAllListeners("exit").stdin.end();
    // Killing a child that never started would signal this process's whole group.
    if (child.pid) child.kill();
  };
}
