import { MODULES, NOTICE, readModules, withHeading } from "./sources.ts";
import { tableJson } from "./table.ts";

export function assembleBash(): string {
  const modules = readModules("bash", ".sh").map((source) => withHeading(source, "#"));
  // The context copies the environment, so it moves to the front: nothing may be assigned before it.
  const [context] = modules.splice(MODULES.indexOf("core/context"), 1);
  return `#!/usr/bin/env bash
${NOTICE.map((line) => `# ${line}`).join("\n")}
# shellcheck disable=SC2016,SC2317,SC2329 # A $name in single quotes is jq's or awk's, and some functions are called by name.

${context}

# ---- Data: the shape of prd.json, the agent presets, and how to read what agents print.

TABLE='${tableJson().replaceAll("'", "\\u0027")}'

${modules.join("\n\n")}
`;
}
