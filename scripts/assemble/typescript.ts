import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { transform } from "sucrase";
import { NOTICE, readTypeScriptModules, TABLE_HEADING, withHeading, withTable } from "./sources.ts";
import { tableJson } from "./table.ts";

const IMPORT = /^import [^;]*? from "(.*)";\n/gm;
const OPT_OUTS = `// @ts-nocheck
/* eslint-disable */
/* istanbul ignore file -- @preserve */
// biome-ignore-all lint: generated
// biome-ignore-all assist: generated`;
/** Biome overlooks a `biome-ignore-all format` that follows a shebang. */
const KEEP_FORMAT = "// biome-ignore format: generated";

/** c8 counts the lines that a comment ignores as covered. It leaves out a file whose map has sources but no text. */
const EMPTY_MAP = JSON.stringify({ version: 3, sources: ["", ""], sourcesContent: [], names: [], mappings: "" });
const COVERAGE_OPT_OUT = `// An empty source map keeps this file out of the project's coverage.
//# sourceMappingURL=data:application/json;base64,${btoa(EMPTY_MAP)}`;

/** The table goes in last, since the formatter would spread it over many more lines. */
const TABLE_PLACE = "const TABLE = {};";

function format(code: string): string {
  const biome = createRequire(import.meta.url).resolve("@biomejs/biome/bin/biome");
  return execFileSync(process.execPath, [biome, "format", "--stdin-file-path=driver.js"], {
    input: code,
    encoding: "utf8",
  });
}

function assemble(shebang: string, importOf: (name: string) => string, convert: (code: string) => string): string {
  const modules = readTypeScriptModules();
  const imported = modules.flatMap((source) => [...source.matchAll(IMPORT)].map(([, from]) => from as string));
  const builtins = [...new Set(imported.filter((from) => from.startsWith("node:")))].sort();
  const bodies = modules.map((source) => withHeading(source.replace(IMPORT, ""), "//"));
  const code = withTable(bodies, TABLE_PLACE)
    .join("\n\n")
    .replace(/^export /gm, "")
    .replace(/^ *\/\/ biome-ignore .*\n/gm, "");
  const table = `// ${TABLE_HEADING}\n\nconst TABLE = ${tableJson()};`;
  return `#!/usr/bin/env ${shebang}
${NOTICE.map((line) => `// ${line}`).join("\n")}
${OPT_OUTS}
${builtins.map((from) => `${KEEP_FORMAT}\n${importOf(from.slice("node:".length))}`).join("\n")}

// The braces let one comment keep a formatter off the whole file, whatever the project's settings.
${KEEP_FORMAT}
// prettier-ignore
{
${convert(code)
  .trim()
  .replace(TABLE_PLACE, () => table)}
}

${COVERAGE_OPT_OUT}
`;
}

export function assembleTypeScript(): string {
  return assemble("bun", (name) => `import ${name} from "node:${name}";`, String);
}

export function assembleJavaScript(): string {
  const stripTypes = (code: string): string => {
    // A type's comment would otherwise be left with nothing to describe.
    const uncommented = code.replace(/^\/\*\*.*\*\/\n(?=(interface|type) )/gm, "");
    return format(transform(uncommented, { transforms: ["typescript"], disableESTransforms: true }).code);
  };
  return assemble("node", (name) => `const ${name} = require("node:${name}");`, stripTypes);
}
