import { NOTICE, readModules, withHeading } from "./sources.ts";
import { tableJson } from "./table.ts";

export function assembleBash(): string {
  const [first, ...rest] = readModules("bash", ".sh").map((source) => withHeading(source, "#"));
  // The first module copies the environment, so nothing may be assigned before it.
  return `#!/usr/bin/env bash
${NOTICE.map((line) => `# ${line}`).join("\n")}
# shellcheck disable=SC2016,SC2317,SC2329 # A $name in single quotes is jq's, and some functions are called by name.

${first}

# ---- Data: the shape of prd.json, the agent presets, and how to read what agents print.

TABLE='${tableJson().replaceAll("'", "\\u0027")}'

${rest.join("\n\n")}
`;
}
