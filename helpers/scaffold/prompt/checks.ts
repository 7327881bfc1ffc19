// The prompt is the only place where the checks are stored, so the drivers read these bullets too.
import { splitSection } from "./text.ts";

export const CHECKS_HEADING = "## Quality Requirements";

export function formatChecks(commands: string[]): string {
  return commands.map((command) => `- ${codeSpan(command)}`).join("\n");
}

export function readChecks(prompt: string): string[] {
  return splitSection(prompt, CHECKS_HEADING).inside.flatMap((line) => commandIn(line) ?? []);
}

/** The command in a bullet that is one code span and nothing else. */
export function commandIn(line: string): string | undefined {
  const [, fence, content] = /^[-*] +(`+)([^`](?:.*[^`])?)\1$/s.exec(line.trimEnd()) ?? [];
  if (!fence || !content?.trim() || backtickRuns(content).includes(fence)) return undefined;
  return /^ (.+) $/s.exec(content)?.[1] ?? content;
}

function codeSpan(command: string): string {
  const runs = backtickRuns(command);
  let fence = "`";
  while (runs.includes(fence)) fence += "`";
  const padding = /^`|`$|^ .* $/s.test(command) ? " " : "";
  return `${fence}${padding}${command}${padding}${fence}`;
}

function backtickRuns(text: string): string[] {
  return text.match(/`+/g) ?? [];
}
