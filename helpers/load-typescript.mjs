// Imports this package's TypeScript, which Node 20 cannot do, and no Node will under node_modules.
// jiti compiles it. Once it is cached it runs without jiti, which would take longer to start than Node does.
import { createRequire } from "node:module";

// Required and not imported: an import first lists a module's exports, which loads all that it had put off.
const require = createRequire(import.meta.url);
const fs = require("node:fs");
const { dirname, join, relative, resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const { runInThisContext } = require("node:vm");

const PACKAGE_ROOT = fileURLToPath(new URL("..", import.meta.url));
const CACHE = cacheFolder();
/** @type {Map<string, Promise<any>>} */
const modules = new Map();
/** @type {import("jiti").Jiti | undefined} */
let started;

/** @param {URL} file */
export function loadTypeScript(file) {
  return load(fileURLToPath(file));
}

function jiti() {
  started ??= require("jiti").createJiti(import.meta.url, { fsCache: false });
  return started;
}

/** @param {string} file */
function load(file) {
  if (!modules.has(file)) modules.set(file, evaluate(file));
  return modules.get(file);
}

/** @param {string} file */
async function evaluate(file) {
  /** @param {string} name */
  const importFromFile = async (name) => {
    if (name.startsWith("node:")) return require(name);
    if (name.startsWith(".")) return load(resolve(dirname(file), name));
    // The flag tells the compiled code that `default` is already where it belongs.
    return { __esModule: true, ...(await import(name)) };
  };
  const exports = {};
  // jiti turns each import into a call of jitiImport.
  const body = `(async function (exports, jitiImport) { ${compile(file)}\n})`;
  await runInThisContext(body, { filename: file })(exports, importFromFile);
  return exports;
}

/** @param {string} file */
function compile(file) {
  const source = fs.readFileSync(file, "utf8");
  const entry = CACHE && join(CACHE, `${encodeURIComponent(relative(PACKAGE_ROOT, file))}.txt`);
  // An entry ends with what it was made from, so one that is stale or half written does not match.
  const origin = `\0${file}\0${source}`;
  const cached = entry ? attempt(() => fs.readFileSync(entry, "utf8")) : undefined;
  if (cached?.endsWith(origin)) return cached.slice(0, -origin.length);

  const code = jiti().transform({ source, filename: file, ts: true, async: true });
  if (code.includes("__JITI_ERROR__")) throw new SyntaxError(`${file} does not compile: ${code}`);
  if (entry) attempt(() => fs.writeFileSync(entry, code + origin));
  return code;
}

/** Code is run from here, so it is never under /tmp, where every user can write. */
function cacheFolder() {
  const besideJiti = () => join(require.resolve("jiti/package.json"), "..", "..", ".cache");
  const usersOwn = () => process.env.XDG_CACHE_HOME || join(require("node:os").homedir(), ".cache");
  /** @param {() => string} parent */
  const writable = (parent) =>
    attempt(() => {
      // Copies of this package that share a cache must not keep replacing each other's entries.
      const folder = join(parent(), "plop-ralph", require("node:zlib").crc32(PACKAGE_ROOT).toString(16));
      fs.mkdirSync(folder, { recursive: true });
      fs.accessSync(folder, fs.constants.W_OK);
      return folder;
    });
  return writable(besideJiti) ?? writable(usersOwn);
}

/**
 * The cache only saves time, so no failure of it is an error.
 * @template T
 * @param {() => T} action
 */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}
