import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { at, foldersUpFrom, nameAndDescription, type Reader, readText, textAt } from "./read.ts";

/** A tool is in use if it has a table in pyproject.toml, one of these files, or a place among the dependency groups. */
const TOOLS = [
  { name: "mypy", check: "mypy .", files: ["mypy.ini", ".mypy.ini"] },
  { name: "pyright", check: "pyright", files: ["pyrightconfig.json"] },
  { name: "ruff", check: "ruff check .", files: ["ruff.toml", ".ruff.toml"] },
  { name: "pytest", check: "pytest", files: ["pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py"] },
];

/** In the order in which their signs count. */
const MANAGERS = [
  { name: "uv", files: ["uv.lock", "uv.toml"] },
  { name: "poetry", files: ["poetry.lock"] },
  { name: "pdm", files: ["pdm.lock"] },
];

export const readPython: Reader = (root, folder) => {
  const text = readText(root, folder, "pyproject.toml");
  const manifest = parse(text ?? "");
  const sharedSettings = ["setup.cfg", "tox.ini"].map((file) => readText(root, folder, file)).join("\n");
  const groups = Object.values(at(manifest, "dependency-groups") ?? {}).flat();
  const tools = TOOLS.filter(
    ({ name, files }) =>
      at(manifest, "tool", name) ||
      files.some((file) => existsSync(join(root, folder, file))) ||
      new RegExp(`^\\[(?:tool:)?${name}\\]`, "m").test(sharedSettings) ||
      groups.some((requirement) => /^[\w.-]+/.exec(String(requirement))?.[0] === name),
  );
  if (text === undefined && tools.length === 0) return undefined;

  // A check must pass on the files as they are committed.
  const ruffSettings = ["ruff.toml", ".ruff.toml"].map((file) => readText(root, folder, file)).join("\n");
  const ruffFixes = at(manifest, "tool", "ruff", "fix") === true || /^fix\s*=\s*true/m.test(ruffSettings);
  const checks = tools.map(({ name, check }) => (name === "ruff" && ruffFixes ? "ruff check --no-fix ." : check));

  const manager = managerOf(root, folder, manifest);
  return {
    ...nameAndDescription(at(manifest, "project") ?? at(manifest, "tool", "poetry")),
    checks: checks.map((check) => (manager ? `${manager} run ${check}` : check)),
  };
};

/** A workspace has one lockfile, at its top. */
function managerOf(root: string, folder: string, manifest: unknown): string | undefined {
  const isHereOrAbove = (file: string): boolean => foldersUpFrom(folder).some((up) => existsSync(join(root, up, file)));
  const manager =
    MANAGERS.find(({ files }) => files.some(isHereOrAbove)) ?? MANAGERS.find(({ name }) => at(manifest, "tool", name));
  if (manager) return manager.name;
  // What `uv init` and `uv add --dev` leave in a project that does not commit its lockfile.
  const looksLikeUv =
    textAt(manifest, "build-system", "build-backend") === "uv_build" || at(manifest, "dependency-groups");
  return looksLikeUv ? "uv" : undefined;
}
