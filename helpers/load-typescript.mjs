import { accessSync, constants, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

// Required and not imported: to import jiti, Node would first scan its whole bundle for exports.
const require = createRequire(import.meta.url);

/**
 * Imports one of this package's TypeScript files. Node 20 cannot, and no Node will under node_modules.
 * @param {URL} file
 */
export function loadTypeScript(file) {
  const { createJiti } = require("jiti");
  return createJiti(import.meta.url, { fsCache: cacheFolder() }).import(fileURLToPath(file));
}

/** Compiled code is run from here, so it is never jiti's default: a folder in /tmp that every user can write to. */
function cacheFolder() {
  const besideJiti = join(require.resolve("jiti/package.json"), "..", "..", ".cache");
  const usersOwn = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return [besideJiti, usersOwn].map((cache) => join(cache, "plop-ralph")).find(canWriteIn) ?? false;
}

/** @param {string} folder */
function canWriteIn(folder) {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
