import { join, posix } from "node:path";
import { load } from "js-yaml";
import { detect } from "package-manager-detector/detect";
import { globSync } from "tinyglobby";
import { at, inFolder, nameAndDescription, type Reader, readPackageJson, readText, textAt } from "./read.ts";

/** For each kind of check, the names that its script goes by. */
const CHECK_SCRIPTS = [
  ["typecheck", "type-check", "check-types", "check:types", "tsc"],
  ["lint", "lint:check", "check:lint", "lint:ci"],
  ["test", "test:unit", "test:ci"],
];

/** Flags with which a linter, a formatter or a test runner changes files. */
const REWRITES =
  /\s--(fix|write|apply(-unsafe)?|update-?[sS]napshots?)(?![\w=-])|\b(prettier\b[^&|;]*\s-w|(jest|vitest)\b[^&|;]*\s-u)\b/;

/** How to run a script in every package of a workspace that has it. */
const IN_EVERY_PACKAGE: Record<string, (script: string) => string> = {
  pnpm: (script) => `pnpm -r run ${script}`,
  npm: (script) => `npm run ${script} --workspaces --if-present`,
};

export const readJavaScript: Reader = async (root, folder) => {
  const manifest = readPackageJson(root, folder);
  const members = workspaceMembers(root, folder, manifest);
  if (manifest === undefined && members.length === 0) return undefined;
  const packageJsonParser = (text: string) => JSON.parse(text.replace(/^\uFEFF/, ""));
  const manager = (await detect({ cwd: join(root, folder), stopDir: root, packageJsonParser }))?.name ?? "npm";

  const checks = CHECK_SCRIPTS.flatMap((names) => {
    const own = scriptAmong(names, manifest);
    if (own) return runScript(manager, own);
    return members.flatMap((member) => {
      const script = scriptAmong(names, readPackageJson(root, posix.join(folder, member)));
      if (!script) return [];
      return IN_EVERY_PACKAGE[manager]?.(script) ?? inFolder(member, runScript(manager, script));
    });
  });
  return { ...nameAndDescription(manifest), checks: [...new Set(checks)] };
};

function scriptAmong(names: string[], manifest: unknown): string | undefined {
  const isReal = (name: string): boolean => !/^$|no test specified/.test(textAt(manifest, "scripts", name) ?? "");
  return names.find((name) => isReal(name) && !rewritesFiles(name, manifest));
}

/** A check must pass on the files as they are committed. This follows the scripts that a script names. */
function rewritesFiles(name: string, manifest: unknown, seen = new Set<string>()): boolean {
  const script = textAt(manifest, "scripts", name);
  if (!script || seen.has(name)) return false;
  const called = [...script.matchAll(/\b(?:npm|pnpm|yarn|bun|run-[sp])(?: run)? ([\w:-]+)/g)].map(
    ([, other = ""]) => other,
  );
  const others = [`pre${name}`, `post${name}`, ...called];
  return REWRITES.test(script) || others.some((other) => rewritesFiles(other, manifest, seen.add(name)));
}

function runScript(manager: string, script: string): string {
  if (manager === "deno") return `deno task ${script}`;
  // `bun test` would run Bun's own test runner and not the script.
  return script === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${script}`;
}

/** The folders of a workspace's packages, relative to its own. */
function workspaceMembers(root: string, folder: string, manifest: unknown): string[] {
  const pnpmWorkspace = load(readText(root, folder, "pnpm-workspace.yaml") ?? "");
  const patterns =
    at(pnpmWorkspace, "packages") ?? at(manifest, "workspaces", "packages") ?? at(manifest, "workspaces");
  if (!Array.isArray(patterns)) return [];
  const manifests = patterns.map((pattern) => `${String(pattern).replace(/\/$/, "")}/package.json`);
  const found = globSync(manifests, { cwd: join(root, folder), ignore: ["**/node_modules"] });
  return found
    .map(posix.dirname)
    .filter((member) => member !== ".")
    .sort();
}
