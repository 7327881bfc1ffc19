// Lets `npm test` and `npm run demo` work as the first command in a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

const root = new URL("..", import.meta.url);

if (!existsSync(new URL("node_modules/.package-lock.json", root))) {
  const install = spawnSync("npm ci", { cwd: root, shell: true, stdio: "inherit" });
  process.exitCode = install.status ?? 1;
}
