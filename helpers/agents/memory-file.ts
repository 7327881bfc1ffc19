import type { MemoryFile } from "./presets.ts";

/** Agents that load only the first of these files that a repo has, by the name of their preset. */
const LOADS_FIRST_OF: Record<string, MemoryFile[]> = {
  claude: ["CLAUDE.md", "AGENTS.md"],
  opencode: ["AGENTS.md", "CLAUDE.md"],
  continue: ["AGENTS.md", "CLAUDE.md"],
  pi: ["AGENTS.md", "CLAUDE.md"],
};

/** The file that the agent loads here already. To create its usual one beside that would hide the repo's instructions. */
export function memoryFileFor(agent: { name: string; memoryFile: MemoryFile }, inRepo: readonly string[]): MemoryFile {
  return LOADS_FIRST_OF[agent.name]?.find((file) => inRepo.includes(file)) ?? agent.memoryFile;
}
