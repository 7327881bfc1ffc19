import { execFileSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const PROJECT_ROOT = fileURLToPath(new URL("../..", import.meta.url));

const SEARCH_PATH = [
  join(PROJECT_ROOT, "node_modules", ".bin"),
  ...(process.env.PATH ?? "").split(delimiter),
  // scripts/install-tools.sh puts these here. They come last, so that the machine's own Python is the one tested.
  join(PROJECT_ROOT, ".tools", "lint", "bin"),
];
const found = new Map();

/** The real path of a program. A name with a slash is one of the pinned versions in .tools, such as node18/node. */
export function findTool(name) {
  if (!found.has(name)) found.set(name, locate(name));
  return found.get(name);
}

function locate(name) {
  if (name === "node") return process.execPath;
  const [folder, program] = name.split("/");
  const file = process.platform === "win32" ? `${name}.exe` : name;
  const candidates = program
    ? [join(PROJECT_ROOT, ".tools", folder, "bin", program)]
    : SEARCH_PATH.map((directory) => join(directory, file));
  const path = candidates.find((candidate) => existsSync(candidate));
  if (!path) return undefined;
  if (["cargo", "rustc"].includes(name) && existsSync(join(path, "../rustup"))) {
    return execFileSync(join(path, "../rustup"), ["which", name], { encoding: "utf8" }).trim();
  }
  if (name !== "python3") return realpathSync(path);
  // A version manager's shim does not work under a built PATH.
  const query = "import sys; print(sys.executable if sys.version_info >= (3, 11) else '')";
  return execFileSync(path, ["-c", query], { encoding: "utf8" }).trim() || undefined;
}

/** Skips the test, naming what is missing. In CI a missing tool is a failure. */
export function requireTools(context, ...names) {
  const missing = names.filter((name) => !findTool(name)).join(", ");
  if (!missing) return;
  if (process.env.CI) throw new Error(`CI needs ${missing}. See scripts/install-tools.sh.`);
  console.warn(`Skipped "${context.task.name}": ${missing} is not installed.`);
  context.skip(`${missing} is not installed`);
}
