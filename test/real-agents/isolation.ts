import { type SpawnSyncReturns, type StdioOptions, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../helpers/core/user-error.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

const NAMESPACES = ["--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];
// A kernel with these modules loaded puts an unconnected device of each in every new namespace.
const LOOPBACK_OR_PLACEHOLDER = /^(lo|(tunl|sit|gre|gretap|erspan|ip_vti|ip6_vti|ip6tnl|ip6gre)0)$/;

function unshare(args: string[], stdio: StdioOptions): SpawnSyncReturns<string> {
  const options = { stdio, encoding: "utf8", maxBuffer: 2 ** 26 } as const;
  return process.getuid?.() === 0
    ? spawnSync("unshare", [...NAMESPACES, ...args], options)
    : spawnSync("sudo", ["--non-interactive", "unshare", ...NAMESPACES, ...args], options);
}

export function requireNamespaces(): void {
  if (process.platform !== "linux")
    throw new UserError("The real agent CLIs run only in a network namespace, which needs Linux.");
  const trial = unshare(["sh", "-c", "ip link set lo up && setpriv --dump"], "pipe");
  if (trial.status === 0) return;
  throw new UserError(
    `Could not make a network namespace: ${trial.error?.message ?? trial.stderr.trim()}\n` +
      "This needs util-linux, iproute2, and root or a sudo that asks for no password (run `sudo -v` first).",
  );
}

/** Runs a Node script, named from the project's root, in a copy of the project that has no network. */
export function runIsolated(args: string[], stdout: "inherit" | "pipe"): SpawnSyncReturns<string> {
  const script = join(PROJECT_ROOT, "test", "real-agents", "isolate.sh");
  const settings = [PROJECT_ROOT, process.execPath, process.env.CI ?? ""];
  return unshare(["sh", script, ...settings, ...args], ["ignore", stdout, "inherit"]);
}

/** Every start of a real CLI comes after this. */
export function assertIsolated(
  uid: number | undefined = process.getuid?.(),
  deviceTable: string = readFileSync("/proc/self/net/dev", "utf8"),
): void {
  const devices = deviceTable.match(/[^\s:]+(?=:)/g) ?? [];
  const faults = devices.filter((name) => !LOOPBACK_OR_PLACEHOLDER.test(name)).map((name) => `with ${name} in reach`);
  if (!uid) faults.unshift("as root");
  if (faults.length > 0)
    throw new UserError(`Refusing to start a real agent CLI ${faults.join(" and ")}. Use: npm run test:agents`);
}
