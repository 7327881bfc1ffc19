// The parts of the checks that run tests. A linter's complaint about an experiment says nothing of them. This is pure.

import { parsedManifest, tableOf } from "./manifest-text.ts";

type Scripts = Record<string, unknown>;
/** Whatever is not known is taken to run tests. */
type Role = "inspects" | "builds" | "tests";

export interface TestCommand {
  /** As the user wrote it. */
  check: string;
  /** Without the parts that only inspect. */
  command: string;
}

/** What comes before the program that does the work. */
const LAUNCHERS =
  /^((\w+=\S*|cross-env|env|npx|bunx|uvx|(pnpm|npm|yarn|bundle) (exec|dlx)|(uv|poetry|pipenv|pdm) run|python[\d.]* -m)( +-\S+)* +|\S*\/\.?bin\/)+/;
const INSPECTORS = [
  // Most say what they are, as eslint, gofmt, clang-format and `deno lint` do.
  /^([\w-]*(lint|fmt|format)(-cli2?)?|(deno|next|ng|go|cargo) (lint|fmt))( |$)|^\S+ .*--noEmit/,
  /^(biome|prettier|dprint|standard|xo|knip|cspell|svelte-check|deno check|(npm|pnpm|yarn) audit)( |$)/,
  /^(ruff|black|isort|flake8|pycodestyle|mypy|(based)?pyright|pyrefly|ty|bandit|pre-commit|coverage report)( |$)/,
  /^(go vet|gofumpt|staticcheck|cargo (clippy|check|audit|deny|doc))( |$)/,
  /^(rubocop|shellcheck|codespell|typos|phpstan|phpcs|git (log|diff|status|show|grep|rev-\w+))( |$)/,
];
const BUILDERS = /^((vue-)?tsc|tsgo|tsup|esbuild|rollup|webpack|(vite|next|go|cargo) build|cd|export|source|\.)( |$)/;
/** These judge what comes down a pipe, and test nothing by themselves. */
const FILTERS = /^(grep|head|tail|wc|sort|tee|cat)( |$)/;
const RUNS_A_SCRIPT = /^(npm|pnpm|yarn|bun|turbo|make|just)(?: +-\S+)*(?: +run)?(?: +-\S+)* +([\w:.-]+)(?: +-\S*)*$/;
/** Such a name is believed, since the script may run a program that is not known here. */
const INSPECTING_NAME = /^(lint|format|fmt|type-?check|check-types)(:|$)/;
const QUOTED = /"(?:[^"\\]|\\.)*"|'[^']*'/g;

/** The parts of `a && b`. Any other shell syntax is left whole. */
function partsOf(command: string): string[] {
  const masked = command.replace(QUOTED, (quoted) => "_".repeat(quoted.length));
  if (/\|\||[;(){}`\n#]/.test(masked)) return [command];
  let start = 0;
  return masked.split("&&").map(({ length }) => {
    const part = command.slice(start, start + length);
    start += length + "&&".length;
    return part.trim();
  });
}

function strongest(roles: Role[]): Role {
  return roles.includes("tests") ? "tests" : roles.includes("builds") ? "builds" : "inspects";
}

function roleOfProgram(text: string, scripts: Scripts): Role {
  const program = text.replace(LAUNCHERS, "");
  const [, runner, name = ""] = RUNS_A_SCRIPT.exec(program) ?? [];
  if (INSPECTING_NAME.test(name)) return "inspects";
  const { [name]: script, ...others } = scripts;
  if (typeof script === "string" && runner !== "make" && runner !== "just") return roleOf(script, others);
  const direct = program.replace(/^(pnpm|yarn) +(?!audit)/, "");
  if (INSPECTORS.some((pattern) => pattern.test(direct))) return "inspects";
  return BUILDERS.test(direct) ? "builds" : "tests";
}

function roleOf(command: string, scripts: Scripts): Role {
  const programs = command
    .replace(QUOTED, "_")
    .split(/&&|\|\||[;\n]/)
    .flatMap((pipeline) =>
      pipeline
        .split("|")
        .map((program) => program.trim())
        .filter((program, place) => program && !(place > 0 && FILTERS.test(program))),
    );
  // What runs inside a substitution is out of sight.
  return /\$\(|`/.test(command) ? "tests" : strongest(programs.map((program) => roleOfProgram(program, scripts)));
}

function withoutInspectors(command: string, scripts: Scripts): string {
  const parts = partsOf(command);
  // After a `cd`, the scripts are another package's.
  const known = parts.some((part) => part.startsWith("cd ")) ? {} : scripts;
  const kept = parts
    .filter((part) => roleOf(part, known) !== "inspects")
    // tsc may be the build, and writes its files whatever it finds. `cd .` is a success in every shell.
    .map((part) => (/^(tsc|tsgo)\b[^&|;]*$/.test(part.replace(LAUNCHERS, "")) ? `(${part} || cd .)` : part));
  return String(kept) === String(parts) ? command : kept.join(" && ");
}

function scriptsIn(packageJson: string): Scripts {
  return tableOf(parsedManifest("package.json", packageJson).scripts);
}

/** The checks that run tests, and the builds before them. `packageJson` is the text of the one at the top. */
export function testCommands(checks: string[], packageJson: string): TestCommand[] {
  const scripts = scriptsIn(packageJson);
  const last = checks.findLastIndex((check) => roleOf(check, /(^|\W)cd /.test(check) ? {} : scripts) === "tests");
  return checks
    .slice(0, last + 1)
    .map((check) => ({ check, command: withoutInspectors(check, scripts) }))
    .filter(({ command }) => command);
}

/** For `"test": "eslint . && vitest"`, a `pretest` that lints, and the like. Only scripts in `reached` are changed. */
export function withoutInspectingScripts(packageJson: string, reached: Set<string>): string {
  const scripts = scriptsIn(packageJson);
  let text = packageJson;
  for (const [name, script] of Object.entries(scripts)) {
    if (!reached.has(name) || typeof script !== "string") continue;
    const lean = withoutInspectors(script, scripts) || "cd .";
    text = text.replace(/("(?:[^"\\]|\\.)*")(\s*:\s*)("(?:[^"\\]|\\.)*")/g, (entry, key, colon, value) =>
      key === JSON.stringify(name) && value === JSON.stringify(script) ? key + colon + JSON.stringify(lean) : entry,
    );
  }
  return text;
}
