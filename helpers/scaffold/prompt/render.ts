import { listOf } from "../../text/wording.ts";
import { formatChecks } from "./checks.ts";
import { type Customization, OVERRIDES_FOLDER, ROLES_FILE } from "./customization.ts";
import { formatRoles } from "./roles.ts";
import { resolveRoles } from "./roles-file.ts";
import type { PromptSettings } from "./settings.ts";
import { addStamp } from "./stamp.ts";
import { bundledTemplate, fillTemplate, TEMPLATE_NAMES, type TemplateName, type Values } from "./template.ts";

export interface Documents {
  prompt: string;
  runbook: string;
  /** Choices and files of the user's that have no effect. */
  warnings: string[];
}

export function renderDocuments(settings: PromptSettings, customization: Customization): Documents {
  const values: Values = {
    RUN_COMMAND: settings.runCommand,
    MEMORY_FILE: settings.memoryFile,
    QUALITY_CHECKS: formatChecks([settings.validityCheck, ...settings.checks]),
    TDD: settings.method === "tdd",
    ROLES: settings.roles ? formatRoles(resolveRoles(customization.roles)) : "",
  };
  const fill = (name: TemplateName): ReturnType<typeof fillTemplate> =>
    fillTemplate(customization.overrides[name] ?? bundledTemplate(name), `${OVERRIDES_FOLDER}/${name}`, values);
  const prompt = fill("prompt.md.hbs");

  const warnings = customization.strays.map(
    (name) => `${OVERRIDES_FOLDER}/${name} is not used. The templates are ${listOf(TEMPLATE_NAMES)}.`,
  );
  if (customization.roles?.trim() && !settings.roles) warnings.push(`${ROLES_FILE} is not used without --roles.`);
  if (values.TDD && !prompt.used.includes("TDD")) warnings.push(ignored("--method tdd", "{{#if TDD}}"));
  if (values.ROLES && !prompt.used.includes("ROLES")) warnings.push(ignored("--roles", "{{ROLES}}"));

  return { prompt: addStamp(prompt.text, settings), runbook: fill("RUNBOOK.md.hbs").text, warnings };
}

function ignored(flag: string, tag: string): string {
  return `${flag} has no effect, because ${OVERRIDES_FOLDER}/prompt.md.hbs has no ${tag}.`;
}
