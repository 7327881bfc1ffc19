import { CHECKS_HEADING, readChecks } from "./checks.ts";
import { readPrompt, withoutUserText } from "./read.ts";
import type { PromptSettings } from "./settings.ts";
import { VARIABLES } from "./template.ts";

/** The placeholders that are left in a rendered prompt or runbook. */
export function unfilledPlaceholders(document: string): string[] {
  const wording = withoutUserText(document);
  return VARIABLES.map((name) => `{{${name}}}`).filter((placeholder) => wording.includes(placeholder));
}

/** What would keep the loop from working with this prompt. Only a user's own template can cause these. */
export function promptProblems(prompt: string, settings: PromptSettings): string[] {
  const found = readChecks(prompt);
  const wanted = [settings.validityCheck, ...settings.checks];
  const missing = wanted.filter((command) => !found.includes(command));
  const added = found.find((command) => !wanted.includes(command));
  const { memoryFiles } = readPrompt(prompt);
  const problems: string[] = [];
  if (missing.length > 0) {
    const remedy = `Put {{QUALITY_CHECKS}} on a line of its own under "${CHECKS_HEADING}".`;
    problems.push(`The prompt template drops the checks, so the loop would not run ${missing.at(-1)}. ${remedy}`);
  }
  if (added) problems.push(`The prompt template has a check of its own, ${added}. Give it with --check instead.`);
  if (memoryFiles.join() !== settings.memoryFile) {
    const named = memoryFiles.join(" and ") || "no memory file";
    problems.push(`The prompt template names ${named}. It must name one, as {{MEMORY_FILE}}.`);
  }
  if (prompt.startsWith("-")) {
    problems.push('The prompt template starts with "-", which an agent would take for a flag. Start with a heading.');
  }
  return problems;
}
