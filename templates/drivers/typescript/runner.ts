// The agent's command line, from prd.json's runner.
import path from "node:path";
import { refuse } from "./ending.ts";
import { readBytes } from "./files.ts";
import { PROMPT, WINDOWS } from "./paths.ts";
import type { Prd, Story } from "./prd.ts";
import { directly, findProgram, isShim, type Launch } from "./programs.ts";
import { run } from "./state.ts";
import { TABLE } from "./table.ts";
import { warn } from "./terminal.ts";

export interface Preset {
  install: string;
  login: string;
  traps?: { when: string; warning: string }[];
}

const SENTINELS = ["{PROMPT}", "{PROMPT_FILE}"];
const POINTER = "Read .ralph/prompt.md and do what it says.";

export function presetOf({ runner }: Prd): Preset | undefined {
  const name = path.basename(runner.command).replace(/\.(cmd|bat|exe)$/i, "");
  return Object.hasOwn(TABLE.presets, name) ? TABLE.presets[name] : undefined;
}

export function findRunner(prd: Prd): string {
  const install = presetOf(prd)?.install;
  const remedy = install ? `Install it: ${install}` : "Install it, or change runner.command in prd.json.";
  return findProgram(prd.runner.command, run.env) ?? refuse(`The runner ${prd.runner.command} is not on PATH.`, remedy);
}

export function readPrompt(): Buffer {
  return (
    readBytes(PROMPT) ?? refuse(`There is no ${PROMPT}.`, "Bring it back with git, or run plop-ralph --rebuild-meta.")
  );
}

function withoutModel(args: string[]): string[] {
  const isFlag = (arg?: string): boolean => arg === "--model" || arg === "-m";
  return args.filter((arg, index) => {
    const value = args[index + 1] ?? "-";
    if (isFlag(arg) && (value.startsWith("-") || SENTINELS.includes(value))) {
      refuse(`runner.args has a dangling ${arg} with no value.`, "Give it a value in prd.json, or remove it.");
    }
    return !isFlag(arg) && !isFlag(args[index - 1]) && !/^(--model|-m)=/.test(arg);
  });
}

/** The arguments for this story, with the sentinels still in place. */
export function runnerArgs(prd: Prd, story: Story): string[] {
  const model = run.model ?? story.model;
  const args = model ? withoutModel(prd.runner.args) : [...prd.runner.args];
  if (!prd.runner.stdin && !args.some((arg) => SENTINELS.includes(arg))) {
    warn("runner.args has no {PROMPT} sentinel, so the prompt is appended.");
    args.push("{PROMPT}");
  }
  const holds: Record<string, unknown> = {
    root: process.getuid?.() === 0,
    model,
    "model-without-provider": model && !model.includes("/"),
  };
  for (const trap of presetOf(prd)?.traps ?? []) if (holds[trap.when]) warn(trap.warning);
  return model ? [...args, "--model", model] : args;
}

/** The prompt, byte for byte, if it can travel as an argument. */
export function promptArgument(prompt: Buffer, file: string, windows = WINDOWS): string {
  const text = prompt.toString();
  const isFaithful = Buffer.from(text).equals(prompt) && !text.includes("\0");
  const fits = prompt.length <= (windows ? 24_000 : 120_000) && !isShim(file, windows);
  return isFaithful && fits && !text.startsWith("-") ? text : POINTER;
}

export function agentLaunch(prd: Prd, story: Story): Launch {
  const file = findRunner(prd);
  const values = new Map([
    ["{PROMPT}", promptArgument(readPrompt(), file)],
    ["{PROMPT_FILE}", path.resolve(PROMPT)],
  ]);
  const args = runnerArgs(prd, story).map((arg) => values.get(arg) ?? arg);
  return directly(file, args);
}
