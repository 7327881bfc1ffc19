import { NOTICE, readModules, TABLE_HEADING, withHeading, withTable } from "./sources.ts";
import { tableJson } from "./table.ts";

const IMPORT = /^(?:import (\S+)|from (\S+) import (\([^)]*\)|.*))\n/gm;
/** What only Windows has is imported where it is used. */
const INNER_IMPORT_OF_OURS = /^ +from \.\S* import .*\n+/gm;
const DEFINITION = /^(?:def |class )?(\w+)(?=[(:]| =)/gm;
const OPT_OUTS = `# ruff: noqa: PGH004
# ruff: noqa
# flake8: noqa
# pylint: skip-file
# isort: skip_file
# mypy: ignore-errors
# type: ignore
# fmt: off`;

/** Bandit reports every use of these, and has no comment for a whole file. */
const STARTS_PROGRAMS = /^import subprocess$|^.*\b(?:subprocess\.(?:run|Popen)|os\.execv)\(.*/gm;

/** What the modules import from the standard library, each name once. */
function importsOf(modules: string[]): string[] {
  const imports = modules.flatMap((source) => [...source.matchAll(IMPORT)]);
  const sorted = (names: (string | undefined)[]): string[] =>
    [...new Set(names.filter((name): name is string => !!name && !name.startsWith(".")))].sort();
  const namesFrom = (module: string): string[] =>
    sorted(imports.flatMap(([, , from, names]) => (from === module && names?.match(/\w+/g)) || []));
  return [
    ...sorted(imports.map(([, module]) => module)).map((module) => `import ${module}`),
    ...sorted(imports.map(([, , from]) => from)).map((from) => `from ${from} import ${namesFrom(from).join(", ")}`),
  ];
}

/** In one file, a second definition would silently replace the first. */
function refuseClashes(imports: string[], code: string): void {
  const imported = imports.flatMap((line) => line.replace(/.*import /, "").split(", "));
  const names = [...imported, ...[...code.matchAll(DEFINITION)].map(([, name]) => name)];
  const clashes = names.filter((name, index) => names.indexOf(name) !== index);
  if (clashes.length) throw new Error(`Two of the Python driver's modules define: ${clashes.join(", ")}`);
}

export function assemblePython(): string {
  const modules = readModules("python", ".py");
  const imports = importsOf(modules);
  const bodies = modules.map((source) => source.replace(IMPORT, "").replace(INNER_IMPORT_OF_OURS, ""));
  const table = `# ${TABLE_HEADING}\n\nTABLE = json.loads(r"""${tableJson()}""")`;
  const code = withTable(
    bodies.map((body) => withHeading(body, "#")),
    table,
  ).join("\n\n\n");
  refuseClashes(imports, code);
  return `#!/usr/bin/env python3
${NOTICE.map((line) => `# ${line}`).join("\n")}
${OPT_OUTS}

# With this block, \`uv run\` leaves the project's own environment and lock file alone.

# /// script
# requires-python = ">=3.11"
# dependencies = []
# ///

from __future__ import annotations

import sys

if sys.version_info < (3, 11):
    sys.exit("Error: This needs Python 3.11 or later.\\nNext: Install one, or use: uv run .ralph/ralph.py")

${imports.filter((line) => line !== "import sys").join("\n")}


${code}
`.replace(STARTS_PROGRAMS, "$&  # nosec");
}
