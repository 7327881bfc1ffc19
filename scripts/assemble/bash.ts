import { MODULES, NOTICE, readModules, TABLE_HEADING, withHeading, withTable } from "./sources.ts";
import { tableJson } from "./table.ts";

export function assembleBash(): string {
  const table = `# ${TABLE_HEADING}\n\nTABLE='${tableJson().replaceAll("'", "\\u0027")}'`;
  const modules = readModules("bash", ".sh").map((source) => withHeading(source, "#"));
  // The context copies the environment, so nothing may be assigned before it. The first module has only functions.
  const context = modules.splice(MODULES.indexOf("core/context"), 1);
  const [loop, ...rest] = withTable(modules, table);
  return `#!/usr/bin/env bash
${NOTICE.map((line) => `# ${line}`).join("\n")}
# shellcheck disable=SC2016,SC2317,SC2329 # A $name in single quotes is jq's or awk's, and some functions are called by name.

${[loop, ...context, ...rest].join("\n\n")}
`;
}
