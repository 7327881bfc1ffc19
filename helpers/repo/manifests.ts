import { existsSync } from "node:fs";
import { join } from "node:path";
import { readIfFile } from "../files/read.ts";
import { isRecord } from "../prd/foreign.ts";

/** What a project's own files suggest as answers. */
export interface ProjectFacts {
  name?: string;
  description?: string;
  checks: string[];
}

type Has = (file: string) => boolean;
type Reader = (text: string, has: Has) => ProjectFacts | Promise<ProjectFacts>;

const MANIFESTS: Record<string, Reader> = {
  "package.json": readPackageJson,
  "pyproject.toml": readPyproject,
  "Cargo.toml": readCargo,
  "go.mod": readGoMod,
};
const LOCKFILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };
const CHECK_SCRIPTS = [["typecheck", "type-check", "check-types", "check:types", "tsc"], ["lint"], ["test"]];
const PYTHON_TOOLS = { mypy: "mypy .", pyright: "pyright", ruff: "ruff check .", pytest: "pytest" };

/** The first name and description found, and the checks of every manifest. One that cannot be read costs a warning. */
export async function readManifests(root: string, warn: (warning: string) => void): Promise<ProjectFacts> {
  const facts: ProjectFacts = { checks: [] };
  for (const [file, read] of Object.entries(MANIFESTS)) {
    try {
      const bytes = readIfFile(root, file);
      if (!bytes) continue;
      const found = await read(new TextDecoder().decode(bytes), (other) => existsSync(join(root, other)));
      facts.name ??= found.name;
      facts.description ??= found.description;
      facts.checks.push(...found.checks);
    } catch (error) {
      warn(`${file} could not be read, so it suggests no answers: ${(error as Error).message.split("\n")[0]}`);
    }
  }
  return facts;
}

function readPackageJson(text: string, has: Has): ProjectFacts {
  const manifest: unknown = JSON.parse(text);
  const declared = /^(?:npm|pnpm|yarn|bun)(?=@|$)/.exec(textAt(manifest, "packageManager") ?? "")?.[0];
  const manager = declared ?? Object.entries(LOCKFILES).find(([file]) => has(file))?.[1] ?? "npm";
  const isReal = (name: string): boolean => !/^$|no test specified/.test(textAt(manifest, "scripts", name) ?? "");
  // `bun test` would run Bun's own test runner and not the script.
  const command = (name: string): string =>
    name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`;
  return { ...naming(manifest), checks: CHECK_SCRIPTS.flatMap((names) => names.find(isReal) ?? []).map(command) };
}

async function readPyproject(text: string, has: Has): Promise<ProjectFacts> {
  const manifest = await parseToml(text);
  const poetry = at(manifest, "tool", "poetry");
  const prefix = has("uv.lock") ? "uv run " : poetry || has("poetry.lock") ? "poetry run " : "";
  const tools = Object.entries(PYTHON_TOOLS).filter(([tool]) => at(manifest, "tool", tool));
  return { ...naming(at(manifest, "project") ?? poetry), checks: tools.map(([, command]) => prefix + command) };
}

async function readCargo(text: string): Promise<ProjectFacts> {
  return { ...naming(at(await parseToml(text), "package")), checks: ["cargo check", "cargo clippy", "cargo test"] };
}

function readGoMod(text: string): ProjectFacts {
  const path = /^module[ \t]+"?([^\s"]+)/m.exec(text)?.[1];
  if (!path) throw new Error("it has no module line");
  const name = path.split("/").findLast((part) => !/^v\d+$/.test(part));
  return { name, checks: ["go vet ./...", "go test ./..."] };
}

async function parseToml(text: string): Promise<unknown> {
  return (await import("smol-toml")).parse(text);
}

function naming(table: unknown): Omit<ProjectFacts, "checks"> {
  return { name: textAt(table, "name"), description: textAt(table, "description") };
}

function at(value: unknown, ...path: string[]): unknown {
  return path.reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), value);
}

function textAt(value: unknown, ...path: string[]): string | undefined {
  const found = at(value, ...path);
  return (typeof found === "string" && found.replace(/\s+/g, " ").trim()) || undefined;
}
