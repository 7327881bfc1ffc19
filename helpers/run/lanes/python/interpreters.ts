// The user's Python environments: where each one is, and what it has installed from their checkout.

import { existsSync, readdirSync } from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import type { WorkTree } from "../../../core/context.ts";
import { at } from "../../../core/context.ts";
import { parseJson, readText } from "../../../core/files.ts";
import { WINDOWS } from "../../../core/paths.ts";
import { findProgram } from "../../../core/programs.ts";
import { isInside } from "../../../files/is-inside.ts";
import { projectFolders } from "../kept-folders.ts";

export interface Python {
  executable: string;
  prefix: string;
  isVirtual: boolean;
  /** Its folders of installed packages, in the order in which it reads them. */
  sites: string[];
  /** Its folders of installed programs. */
  scripts: string[];
}

export interface UsersPython extends Python {
  /** It is the one that `python` starts. */
  isActive: boolean;
  /** Set if it lies in the checkout. */
  path?: string;
}

export const BIN = WINDOWS ? "Scripts" : "bin";

const DESCRIBE = `
import json, os, site, sys, sysconfig
user = site.ENABLE_USER_SITE
sites = site.getsitepackages() + ([site.getusersitepackages()] if user else [])
print(json.dumps({
    "executable": sys.executable,
    "prefix": sys.prefix,
    "isVirtual": sys.prefix != sys.base_prefix,
    "sites": [path for path in sys.path if path in sites],
    "scripts": ([os.path.join(site.getuserbase(), "bin")] if user else [])
        + [sysconfig.get_path("scripts"), os.path.dirname(sys.executable)],
}))`;

/** Nothing if it does not start. */
async function describePython({ root, env }: WorkTree, executable: string): Promise<Python | undefined> {
  const { PYTHONPATH, ...rest } = env;
  const options = {
    cwd: root,
    env: { ...rest, PYTHONSAFEPATH: "1" },
    extendEnv: false,
    reject: false,
    timeout: 60_000,
  };
  const { stdout } = await execa(executable, ["-B", "-c", DESCRIBE], options);
  return parseJson<Python>(stdout?.split("\n").at(-1) ?? "");
}

function isPythonManifest(file: string): boolean {
  return /^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|Pipfile)$/.test(posix.basename(file));
}

/** The active one, and any that lies beside a manifest. */
export async function findUsersPythons(home: WorkTree, manifests: string[]): Promise<UsersPython[]> {
  const inCheckout = projectFolders(manifests)
    .flatMap((folder) => [".venv", "venv", "env"].map((name) => at(home, folder + name)))
    .filter((folder) => existsSync(join(folder, "pyvenv.cfg")));
  const usesPython = home.env.VIRTUAL_ENV || manifests.some(isPythonManifest);
  const onPath = usesPython && (findProgram(home, "python") ?? findProgram(home, "python3"));
  const active = onPath ? await describePython(home, onPath) : undefined;
  const others = await Promise.all(
    inCheckout
      .filter((folder) => folder !== active?.prefix)
      .map((folder) => describePython(home, join(folder, BIN, "python"))),
  );
  return [active, ...others]
    .filter((python) => python !== undefined)
    .map((python) => ({
      ...python,
      isActive: python === active,
      path: isInside(home.root, python.prefix) ? relative(home.root, python.prefix) : undefined,
    }));
}

export interface LocalInstall {
  name: string;
  /** The project's folder. */
  folder: string;
  isEditable: boolean;
}

/** The packages in these folders that were installed from somewhere under `root`. */
export function localInstalls(sites: string[], root: string): LocalInstall[] {
  const records = sites
    .filter(existsSync)
    .flatMap((site) => readdirSync(site).map((name) => join(site, name, "direct_url.json")))
    .filter((file) => dirname(file).endsWith(".dist-info"));
  return records.flatMap((file) => {
    const { url = "", dir_info } = parseJson<{ url?: string; dir_info?: { editable?: boolean } }>(readText(file)) ?? {};
    if (!dir_info || !url.startsWith("file:") || !isInside(root, fileURLToPath(url))) return [];
    const name = relative(dirname(dirname(file)), file).replace(/-.*/s, "");
    return [{ name, folder: fileURLToPath(url), isEditable: dir_info.editable === true }];
  });
}

/** The folders of packages in a virtual environment. */
export function sitesOf(environment: string): string[] {
  const lib = join(environment, WINDOWS ? "Lib" : "lib");
  if (!existsSync(lib)) return [];
  return (WINDOWS ? [""] : readdirSync(lib)).map((name) => join(lib, name, "site-packages")).filter(existsSync);
}
