import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../helpers/core/user-error.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

export const INSTALL_FOLDER = join(PROJECT_ROOT, ".tools", "agent-clis");
const PINS = join(PROJECT_ROOT, "test", "real-agents", "clis");
const STAMP = join(INSTALL_FOLDER, "installed");

export function installClis(): void {
  const pins = ["package.json", "package-lock.json"].map((name) => readFileSync(join(PINS, name), "utf8")).join("");
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === pins) return;

  console.error("Installing the agent CLIs into .tools/agent-clis (about 1.5 GB).");
  rmSync(INSTALL_FOLDER, { recursive: true, force: true });
  cpSync(PINS, INSTALL_FOLDER, { recursive: true });
  // Another user runs them.
  chmodSync(INSTALL_FOLDER, 0o755);
  process.umask(0o022);
  // Not `npm ci`, which refuses a lockfile that lacks some of opencode's builds for other systems. This obeys it too.
  // No install scripts: opencode's would start the CLI here, outside the namespace.
  const flags = ["--no-save", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  const install = spawnSync("npm", ["install", ...flags, "--prefix", INSTALL_FOLDER], { stdio: ["ignore", 2, 2] });
  if (install.status !== 0) throw new UserError("npm could not install the agent CLIs. Its reason is above.");
  writeFileSync(STAMP, pins);
}
