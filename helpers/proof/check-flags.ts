// Changes to what the checks run, and to the settings that steer them.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { stringify as stringifyToml } from "smol-toml";
import type { Change } from "./changes.ts";
import type { Finding } from "./finding.ts";
import { parsedManifest, type Table, tableOf } from "./manifest-text.ts";

/** The files that tell a program what to run or to leave out. `[tool.<program>]` in pyproject.toml counts too. */
const SETTINGS: Record<string, RegExp> = {
  vitest: /^vite(st)?\.(config|workspace)\./,
  jest: /^jest\.config\./,
  mocha: /^\.mocharc/,
  playwright: /^playwright\.config\./,
  eslint: /^(eslint\.config\.|\.eslint(rc|ignore))/,
  biome: /^biome\.jsonc?$/,
  prettier: /^(prettier\.config\.|\.prettier(rc|ignore))/,
  tsc: /^tsconfig.*\.json$/,
  npm: /^\.npmrc$/,
  turbo: /^turbo\.json$/,
  bun: /^bunfig\.toml$/,
  deno: /^deno\.jsonc?$/,
  pytest: /^(pytest\.ini|conftest\.py|tox\.ini|setup\.cfg)$/,
  ruff: /^\.?ruff\.toml$/,
  mypy: /^(\.?mypy\.ini|setup\.cfg)$/,
  pyright: /^pyrightconfig\.json$/,
  tox: /^tox\.(ini|toml)$/,
  make: /^(GNUm|M|m)akefile$/,
  just: /^\.?[Jj]ustfile$/,
  clippy: /^\.?clippy\.toml$/,
  "golangci-lint": /^\.golangci\./,
  rspec: /^\.rspec$/,
  rubocop: /^\.rubocop.*\.yml$/,
};
const SCRIPT_RUNNERS = ["npm", "pnpm", "yarn", "bun", "turbo", "nx", "lerna", "run-s", "run-p", "npm-run-all"];
/** The word after one of these, flags aside, is a file that it runs or obeys. */
const RUNS_A_FILE = /^(sh|bash|zsh|node|bun|deno|tsx|jiti|python3?|ruby|perl|run|--config)$/;

const CARGO_TESTS_OFF = /^\s*(autotests|test|doctest|harness)\s*=\s*false.*$/gm;

interface Step {
  words: string[];
  /** Where it may run. A `cd` before it may have been in a subshell. */
  folders: string[];
}

export function isManifest(path: string): boolean {
  return /(^|\/)(package\.json|pyproject\.toml|Cargo\.toml)$/.test(path);
}

export function steersAProgram(fileName: string): boolean {
  return Object.values(SETTINGS).some((pattern) => pattern.test(fileName));
}

/** The names of the scripts that these commands may run, given the text of the package.json at the top. */
export function scriptsReached(commands: string[], packageJson: string): Set<string> {
  return follow(commands, new Map([[".", packageJson]])).scripts;
}

/** `packages` are the texts of package.json files, by their folders. The commands are followed through their scripts. */
export function checkFlags(
  changes: Change[],
  textOf: (blob?: string) => string,
  commands: string[],
  packages: Map<string, string>,
): Finding[] {
  const { steps, scripts } = follow(commands, packages);
  const words = new Set(steps.flatMap((step) => step.words).map(baseName));
  const programs = Object.keys(SETTINGS).filter((program) => words.has(program));
  const filesRun = new Set(steps.flatMap(filesRunBy));

  return changes.flatMap(({ path, oldPath, before, after }) => {
    const flag = (detail: string): Finding => ({ kind: "changed-checks", file: oldPath, detail });
    if (baseName(path) === "Cargo.toml") {
      const [was = 0, is = 0] = [before, after].map((blob) => textOf(blob).match(CARGO_TESTS_OFF)?.length);
      return before && is > was ? [flag("turns tests off")] : [];
    }
    if (isManifest(path)) {
      const [old, now] = [parsedManifest(path, textOf(before)), parsedManifest(path, textOf(after))];
      return manifestChanges(old, now, scripts, programs).map(flag);
    }
    const verb = !before ? "added" : !after ? "deleted" : path === oldPath ? "changed" : "renamed";
    if (before && filesRun.has(oldPath)) return [flag(`was ${verb}, and a check runs it`)];
    const program = programs.find((name) => SETTINGS[name]?.test(baseName(oldPath)));
    return program ? [flag(`was ${verb}, and it steers ${program}`)] : [];
  });
}

/** The newer manifest, so with the dependencies that the new code needs, but with the older one's scripts and settings. */
export function withOldCheckSettings(path: string, oldText: string, newText: string): string {
  if (baseName(path) === "Cargo.toml") return newText.replace(CARGO_TESTS_OFF, "");
  const [old, now] = [parsedManifest(path, oldText), parsedManifest(path, newText)];
  const restored = (from: Table, to: Table, keys: string[]): Table => {
    const entries = Object.entries({ ...to, ...Object.fromEntries(keys.map((key) => [key, from[key]])) });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  };
  const programs = Object.keys(SETTINGS);
  if (path.endsWith(".toml"))
    return stringifyToml({ ...now, tool: restored(tableOf(old.tool), tableOf(now.tool), programs) });
  const indent = /^[ \t]+/m.exec(newText)?.[0];
  return `${JSON.stringify(restored(old, now, ["scripts", ...programs]), null, indent)}\n`;
}

/** Each simple command that the checks run, and the names of the package scripts on the way. */
function follow(commands: string[], packages: Map<string, string>): { steps: Step[]; scripts: Set<string> } {
  const steps: Step[] = [];
  const scripts = new Set<string>();
  const defined = [...packages].map(
    ([folder, text]) => [folder, tableOf(parsedManifest("package.json", text).scripts)] as const,
  );
  const pending = commands.map((command) => ({ command, folder: "." }));
  for (const { command, folder } of pending) {
    for (const step of stepsOf(command, folder)) {
      steps.push(step);
      if (!step.words.some((word) => SCRIPT_RUNNERS.includes(word))) continue;
      for (const name of step.words.flatMap((word) => [`pre${word}`, word, `post${word}`])) {
        if (scripts.has(name)) continue;
        scripts.add(name);
        for (const [home, table] of defined)
          if (typeof table[name] === "string") pending.push({ command: table[name], folder: home });
      }
    }
  }
  return { steps, scripts };
}

function stepsOf(command: string, start: string): Step[] {
  const folders = [start];
  return command.split(/[;&|()\n]+/).map((text) => {
    const words = text
      .replace(/^\s*(\w+=\S*\s+)+/, "")
      .split(/[\s"'=]+/)
      .filter(Boolean);
    if (words[0] === "cd") folders.push(...folders.map((folder) => posix.join(folder, words[1] ?? "")));
    return { words, folders: [...folders] };
  });
}

function filesRunBy({ words, folders }: Step): string[] {
  // What a test runner is given are tests, which a story is expected to change.
  const plain = words.includes("--test") ? [] : words.filter((word) => word === "--config" || !word.startsWith("-"));
  const run = plain.filter((_, index) => index === 0 || RUNS_A_FILE.test(plain[index - 1] ?? ""));
  return folders.flatMap((folder) => run.map((word) => posix.join(folder, word)));
}

function manifestChanges(old: Table, now: Table, scripts: Set<string>, programs: string[]): string[] {
  const [oldScripts, newScripts] = [tableOf(old.scripts), tableOf(now.scripts)];
  const scriptChanges = Object.keys({ ...oldScripts, ...newScripts })
    .filter((name) => scripts.has(name) && oldScripts[name] !== newScripts[name])
    .map((name) => {
      const [was, is] = [oldScripts[name], newScripts[name]].map((script) => JSON.stringify(script));
      if (was && is) return `has its ${name} script changed from ${was} to ${is}`;
      return is ? `gained the ${name} script ${is}` : `lost the ${name} script ${was}`;
    });
  const settingsIn = (manifest: Table, program: string): unknown =>
    manifest[program] ?? tableOf(manifest.tool)[program];
  const reconfigured = programs.filter((name) => !isDeepStrictEqual(settingsIn(old, name), settingsIn(now, name)));
  return [...scriptChanges, ...reconfigured.map((program) => `has new settings for ${program}`)];
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
