import type { Runner, Story } from "../backlog/types.ts";
import { UserError } from "../core/user-error.ts";
import { parseAgentCommand } from "./command-line.ts";
import { AGENTS, type Agent, type Trap } from "./presets.ts";

/** A preset, or a command of the user's own. */
export type ChosenAgent = Pick<Agent, "name" | "runner" | "memoryFile" | "traps"> & Partial<Agent>;

export function presetNamed(name: string | undefined): ChosenAgent | undefined {
  return AGENTS.find((agent) => agent.name === name);
}

/** The agent that a runner starts. A preset's program keeps its memory file and its traps, whatever its arguments. */
export function agentOfRunner(runner: Runner): ChosenAgent {
  const program = runner.command.replace(/^.*[\\/]/, "").replace(/\.(?:exe|cmd|bat)$/i, "");
  const preset = AGENTS.find((agent) => agent.runner.command === program);
  return { name: "custom", memoryFile: "AGENTS.md", ...preset, runner };
}

export function customAgent(commandLine: string): ChosenAgent {
  const parsed = parseAgentCommand(commandLine);
  if ("fault" in parsed) throw new UserError(`The agent command ${parsed.fault}.`);
  return agentOfRunner(parsed.runner);
}

export function nameOf({ name, runner }: ChosenAgent): string {
  return name === "custom" ? `custom (${runner.command})` : name;
}

export function trapWarnings({ traps = [], runner }: ChosenAgent, stories: readonly Story[]): string[] {
  const pinned = runner.args.flatMap((word, index) => {
    const [, flag, inline] = /^(--model|-m)(?:=(.*))?$/.exec(word) ?? [];
    return flag ? (inline ?? runner.args[index + 1] ?? "") : [];
  });
  const models = [...pinned, ...stories.flatMap(({ model }) => model ?? [])];
  const holds: Record<Trap["when"], boolean> = {
    always: true,
    root: process.getuid?.() === 0,
    model: models.length > 0,
    "model-without-provider": models.some((model) => !model.includes("/")),
  };
  return traps.filter(({ when }) => holds[when]).map(({ warning }) => warning);
}

/** An agent, as it is to be started. */
export interface AgentChoice {
  /** The preset's, or else the program's. */
  name: string;
  runner: Runner;
  model?: string;
}
