import type { MemoryFile } from "../../agents/presets.ts";

export const METHODS = ["plain", "tdd"] as const;
export type Method = (typeof METHODS)[number];

/** How the prompt tells the agent to work. */
export interface WayOfWorking {
  method: Method;
  roles: boolean;
}

export interface PromptSettings extends WayOfWorking {
  runCommand: string;
  /** The command that shows that prd.json parses. It always comes first among the checks. */
  validityCheck: string;
  /** The project's own checks, one line each. */
  checks: string[];
  memoryFile: MemoryFile;
}
