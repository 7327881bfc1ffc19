// Node 20 cannot import TypeScript, and no Node will under node_modules.
import { accessSync, constants } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";

export const jiti = createJiti(import.meta.url, { fsCache: cacheFolder() });

/** Code is run from here, so it is never jiti's default under /tmp, where every user can write. */
function cacheFolder() {
  const packageRoot = fileURLToPath(new URL("..", import.meta.url));
  try {
    accessSync(packageRoot, constants.W_OK);
    return join(packageRoot, "node_modules", ".cache", "jiti");
  } catch {
    return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "plop-ralph");
  }
}
