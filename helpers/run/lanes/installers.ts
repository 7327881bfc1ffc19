// The commands that install a project's dependencies, and that build again what an install builds from source. This is pure.

import { posix } from "node:path";
import { quote } from "shlex";
import { parseJson } from "../../core/files.ts";
import { projectFolders } from "./kept-folders.ts";

export interface Project {
  manifests: string[];
  read(file: string): string;
  /** Whether a folder below the top is used here. One of examples or fixtures mostly is not. */
  isInUse(folder: string): boolean;
}

export interface Install {
  /** Empty, or with a slash at the end. */
  folder: string;
  command: string;
  /** It runs the project's own install scripts again, and downloads nothing. */
  rebuild?: string;
}

interface PackageJson {
  name?: string;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

/** In each folder, the first of each group whose lockfile is there is run. Cargo, Go and Maven fetch what they need. */
const INSTALLERS: [lockfile: string, command: string, rebuild?: string][][] = [
  [
    [
      "pnpm-lock.yaml",
      "pnpm install --frozen-lockfile",
      "pnpm install --frozen-lockfile --offline --config.optimistic-repeat-install=false",
    ],
    ["yarn.lock", "yarn install --frozen-lockfile", "yarn install --frozen-lockfile --offline"],
    ["bun.lock", "bun install --frozen-lockfile", "bun install --frozen-lockfile"],
    ["bun.lockb", "bun install --frozen-lockfile", "bun install --frozen-lockfile"],
    ["package-lock.json", "npm ci", "npm install --no-save --offline --no-audit --no-fund"],
    ["npm-shrinkwrap.json", "npm ci", "npm install --no-save --offline --no-audit --no-fund"],
  ],
  [
    ["uv.lock", "uv sync --frozen"],
    ["poetry.lock", "poetry install"],
    ["Pipfile.lock", "pipenv sync --dev"],
  ],
  [["Gemfile.lock", "bundle install"]],
  [["composer.lock", "composer install"]],
  [["mix.lock", "mix deps.get"]],
];

const INSTALL_SCRIPTS = /^((pre|post)?(install|prepare)|prepublish)$/;

function packagesUnder({ manifests, read }: Project, folder: string): [file: string, PackageJson][] {
  return manifests
    .filter((file) => file.startsWith(folder) && posix.basename(file) === "package.json")
    .map((file) => [file, parseJson<PackageJson>(read(file)) ?? {}]);
}

export function packagesWithInstallScripts(project: Project, folder = ""): [file: string, PackageJson][] {
  return packagesUnder(project, folder).filter(([, { scripts }]) =>
    Object.keys(scripts ?? {}).some((name) => INSTALL_SCRIPTS.test(name)),
  );
}

/** The folders and archives that packages depend on by path. pnpm and Yarn install a copy of each. */
export function localDependencies(project: Project): string[] {
  return packagesUnder(project, "").flatMap(([file, { dependencies, devDependencies }]) =>
    Object.values({ ...dependencies, ...devDependencies })
      .filter((version) => String(version).startsWith("file:"))
      .map((version) => posix.join(posix.dirname(file), version.slice("file:".length)))
      .filter((path) => !path.startsWith("..") && path !== "."),
  );
}

function forYarn(project: Project, install: Install): Install {
  const scripted = packagesWithInstallScripts(project, install.folder);
  if (project.read(`${install.folder}yarn.lock`).includes("__metadata:")) {
    const names = scripted.map(([, { name }]) => quote(name ?? "")).join(" ");
    return {
      ...install,
      command: "yarn install --immutable",
      rebuild: names.includes("''") ? "yarn rebuild" : `yarn rebuild ${names}`,
    };
  }
  // Yarn 1 runs a workspace's scripts only when it links that again.
  const hasMembers = scripted.some(([file]) => file !== `${install.folder}package.json`);
  return hasMembers ? { ...install, rebuild: `${install.rebuild} --force` } : install;
}

function installsIn(project: Project, folder: string): Install[] {
  const found = INSTALLERS.map((group) => group.find(([lockfile]) => project.manifests.includes(folder + lockfile)));
  if (
    !folder &&
    !found[0] &&
    packagesUnder(project, "").some(([file]) => file === "package.json") &&
    /"((devD|d)ependencies"\s*:\s*\{\s*"|workspaces")/.test(project.read("package.json"))
  )
    found[0] = ["", "npm install --no-package-lock", "npm install --no-package-lock --offline --no-audit --no-fund"];
  return found
    .filter((installer) => installer !== undefined)
    .map(([, command, rebuild]): Install => ({ folder, command, rebuild }))
    .map((install) => (install.command.startsWith("yarn") ? forYarn(project, install) : install))
    .map((install) =>
      packagesWithInstallScripts(project, folder).length ? install : { ...install, rebuild: undefined },
    );
}

export function defaultInstalls(project: Project): Install[] {
  return projectFolders(project.manifests)
    .filter((folder) => !folder || project.isInUse(folder))
    .flatMap((folder) => installsIn(project, folder));
}

/** Runs these dependencies' install scripts again, and downloads no package. For npm, pnpm, Yarn and Bun. */
export function rerunScripts({ command }: Pick<Install, "command">, names: string[]): string {
  const list = names.map(quote).join(" ");
  if (command.startsWith("npm ")) return `npm rebuild --offline ${list}`;
  if (command.startsWith("pnpm ")) return `pnpm --recursive --include-workspace-root rebuild ${list}`;
  if (command.endsWith("--immutable")) return `yarn rebuild ${list}`;
  // Yarn 1 and Bun run a script only when they link its package again.
  return command.startsWith("yarn ") ? `${command} --offline --force` : `${command} --force`;
}

const KNOWN_INSTALL = new RegExp(
  `^(${[
    "(p?npm|yarn|bun) (ci|i|install)( .*)?|yarn( -\\S+)*|corepack enable",
    "(\\S*/)?(pip3?|python[\\d.]* -m pip|uv pip) install .*|python[\\d.]* -m venv .*|(\\.|source) \\S+/activate",
    "(uv (sync|venv)|poetry install|pipenv (sync|install)|bundle install|mix deps.get|go mod download|cargo fetch)( .*)?",
    "cd \\S+",
  ].join("|")})$`,
);

/** It changes where or how the later steps run. */
const SETS_CONTEXT = /^(cd|\.|source) /;
const NODE_INSTALL = /^(p?npm|yarn|bun)\b/;
/** It installs at the top, with scripts, and so takes the command that runs those again. */
const PLAIN_INSTALL = /^p?npm \w+( --(frozen-lockfile|prefer-offline|no-audit|no-fund|legacy-peer-deps))*$/;

/**
 * What of the user's set-up must run for each commit: all that follows the installs, since it may read any file, and
 * the install scripts of the `generators`.
 */
export function stepsForEachCommit(setup: string, generators: string[]): string {
  const steps = setup.split("&&");
  const firstOther = steps.findIndex((step) => /[;|&<>`$\n]/.test(step) || !KNOWN_INSTALL.test(step.trim()));
  const installs = (firstOther < 0 ? steps : steps.slice(0, firstOther)).map((step) => step.trim());
  const others = steps.slice(installs.length).join("&&").trim();
  const repeated = installs.flatMap((command) => {
    if (SETS_CONTEXT.test(command)) return command;
    if (!generators.length || !NODE_INSTALL.test(command)) return [];
    const isPlain = PLAIN_INSTALL.test(command) && !installs.some((step) => step.startsWith("cd "));
    return isPlain ? rerunScripts({ command }, generators) : command;
  });
  if (!others && repeated.every((step) => SETS_CONTEXT.test(step))) return "";
  return [...repeated, others].filter(Boolean).join(" && ");
}

/** One command line. Empty for none. */
export function joinCommands(commands: { folder: string; command?: string }[]): string {
  return commands
    .flatMap(({ folder, command }) =>
      command ? (folder ? `(cd ${quote(folder.slice(0, -1))} && ${command})` : command) : [],
    )
    .join(" && ");
}
