import { AGENTS, type MemoryFile } from "../../agents/presets.ts";
import { VALIDITY_CHECKS } from "../../runtimes/index.ts";
import { commandIn, readChecks } from "./checks.ts";
import { ROLES_HEADING } from "./roles.ts";
import type { WayOfWorking } from "./settings.ts";
import { readStamp } from "./stamp.ts";
import { normalizeText, splitSection } from "./text.ts";

const MEMORY_FILES = [...new Set(AGENTS.map((agent) => agent.memoryFile))];

export interface PromptFacts extends WayOfWorking {
  /** The project's own checks, without the prd.json validity check. */
  checks: string[];
  memoryFiles: MemoryFile[];
  /** The text is not what a generator wrote, so replacing it would lose something. */
  edited: boolean;
}

/** Reads a prompt.md, whether this package wrote it or meta-ralph did. */
export function readPrompt(text: string): PromptFacts {
  const prompt = normalizeText(text);
  const wording = withoutUserText(prompt);
  return {
    checks: readChecks(prompt).filter((command) => !VALIDITY_CHECKS.includes(command)),
    memoryFiles: MEMORY_FILES.filter((file) => wording.includes(file)),
    ...readStamp(prompt),
  };
}

/** What the template itself says. A check or a role may name a memory file or look like a placeholder. */
export function withoutUserText(document: string): string {
  const { outside } = splitSection(document, ROLES_HEADING);
  return outside.filter((line) => commandIn(line) === undefined).join("\n");
}
