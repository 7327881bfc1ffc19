// Finding the installed packages whose install script makes code from the project's own files, as Prisma's does.

import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseJson, readText } from "../../core/files.ts";
import { isInside } from "../../files/is-inside.ts";

export interface ScriptedPackage {
  name: string;
  /** Its install scripts, with the text of the files that they run. */
  code: string;
  /** It compiles or picks a binary for this machine, as esbuild does. */
  isNative: boolean;
}

interface PackageJson {
  name?: string;
  scripts?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
}

/** A script runs in its package's folder. It finds the project through one of these variables, or by going up. */
const NAMES_PROJECT = /\b(INIT_CWD|PROJECT_CWD|npm_config_local_prefix)\b/;
const GOES_UP = /(?<!(require\(|import\(|from )["'][./]*)\.\.(\/|["'],\s*["'])\.\./;

/** pnpm, Bun and Yarn keep each package in a node_modules of its own under one of these. */
const STORES = [".pnpm", ".bun", ".store"];
const MANAGERS_OWN = /^(@|\.(bin|cache|package-lock\.json|modules\.yaml|pnpm.*|yarn.*|bun.*|store|ignored.*)$)/;

/** With `hasLeftovers`, some script has written outside its own package. This is pure. */
export function isGenerator({ code, isNative }: ScriptedPackage, hasLeftovers: boolean): boolean {
  return NAMES_PROJECT.test(code) || (!isNative && (hasLeftovers || GOES_UP.test(code)));
}

/** No links, since those lead to a store or to the project's own packages. */
function foldersIn(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}

function packagesIn(modules: string): string[] {
  return foldersIn(modules).flatMap((name) => {
    const folder = join(modules, name);
    if (STORES.includes(name)) return packagesInStore(folder);
    if (name.startsWith("@")) return packagesIn(folder);
    return name.startsWith(".") ? [] : [folder, ...packagesIn(join(folder, "node_modules"))];
  });
}

function packagesInStore(store: string): string[] {
  return foldersIn(store).flatMap((name) => packagesIn(join(store, name, "node_modules")));
}

/** A command, the package's files that it names, and those that they load. */
function codeOf(folder: string, command: string): string {
  const texts = new Map<string, string>();
  const follow = (path: string): void => {
    const file = [path, `${path}.js`, join(path, "index.js")].find((one) => existsSync(one) && statSync(one).isFile());
    if (!file || texts.has(file) || !isInside(folder, file) || /\.(json|node)$/.test(file)) return;
    const text = readText(file);
    texts.set(file, text);
    for (const [, loaded = ""] of text.matchAll(/(?:require\(|import\(|import |from )["'](\.[\w./-]+)["']/g))
      follow(join(dirname(file), loaded));
  };
  for (const word of command.match(/[\w./-]+/g) ?? []) follow(join(folder, word));
  return [command, ...texts.values()].join("\n");
}

function readPackage(folder: string): ScriptedPackage[] {
  const manifest = parseJson<PackageJson>(readText(join(folder, "package.json")));
  const command = ["preinstall", "install", "postinstall"]
    .flatMap((name) => manifest?.scripts?.[name] ?? [])
    .join("\n");
  if (!manifest?.name || !command) return [];
  const isNative =
    existsSync(join(folder, "binding.gyp")) ||
    Object.keys(manifest.optionalDependencies ?? {}).some((name) => /linux|darwin|win32/.test(name));
  return [{ name: manifest.name, code: codeOf(folder, command), isNative }];
}

/** Such as `.prisma`, which is no package. */
function holdsMoreThanPackages(modules: string): boolean {
  const names = existsSync(modules) ? readdirSync(modules).filter((name) => !MANAGERS_OWN.test(name)) : [];
  return names.some((name) => name.startsWith(".") || !existsSync(join(modules, name, "package.json")));
}

/** `folders` each hold a package.json. With `wroteInProject`, a dependency's script has left files among the project's. */
export function findGenerators(folders: string[], wroteInProject: boolean): string[] {
  const modules = folders.map((folder) => join(folder, "node_modules"));
  const unplugged = folders.flatMap((folder) => packagesInStore(join(folder, ".yarn", "unplugged")));
  const hasLeftovers = wroteInProject || modules.some(holdsMoreThanPackages);
  const scripted = [...modules.flatMap(packagesIn), ...unplugged].flatMap(readPackage);
  return [...new Set(scripted.filter((one) => isGenerator(one, hasLeftovers)).map(({ name }) => name))];
}
