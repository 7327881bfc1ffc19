// The agent's command line, from a runner in prd.json.
import path from "node:path";
import { at, type Context, type WorkTree } from "./context.ts";
import { readBytes } from "./files.ts";
import { PROMPT, WINDOWS } from "./paths.ts";
import { directly, findProgram, isShim, type Launch } from "./programs.ts";
import { TABLE } from "./table.ts";
import type { ProgressTerminal } from "./terminal.ts";
import type { Runner } from "./types.ts";
import { refuse } from "./user-error.ts";

export interface Preset {
  install: string;
  login: string;
  /** The flags that name a model, where they are not the usual two. */
  modelFlags?: string[];
  traps?: { when: string; warning: string }[];
}

const SENTINELS = ["{PROMPT}", "{PROMPT_FILE}"];
const MODEL_FLAGS = ["--model", "-m"];

export function presetOf(runner: Runner): Preset | undefined {
  const name = path.basename(runner.command).replace(/\.(cmd|bat|exe)$/i, "");
  return Object.hasOwn(TABLE.presets, name) ? TABLE.presets[name] : undefined;
}

export function findRunner(workTree: WorkTree, runner: Runner): string {
  const install = presetOf(runner)?.install;
  const remedy = install ? `Install it: ${install}` : "Install it, or change runner.command in prd.json.";
  return findProgram(workTree, runner.command) ?? refuse(`The runner ${runner.command} is not on PATH.`, remedy);
}

export function readPrompt(workTree: WorkTree, file = PROMPT): Buffer {
  const remedy = "Bring it back with git, or run plop-ralph --rebuild-meta.";
  return readBytes(at(workTree, file)) ?? refuse(`There is no ${file}.`, remedy);
}

function withoutModel(runner: Runner): string[] {
  const flags = presetOf(runner)?.modelFlags ?? MODEL_FLAGS;
  return runner.args.filter((arg, index) => {
    const [before = "", value = "-"] = [runner.args[index - 1], runner.args[index + 1]];
    if (flags.includes(arg) && (value.startsWith("-") || SENTINELS.includes(value))) {
      refuse(`runner.args has a dangling ${arg} with no value.`, "Give it a value in prd.json, or remove it.");
    }
    return !flags.some((flag) => arg === flag || before === flag || arg.startsWith(`${flag}=`));
  });
}

/** The arguments for this model, with the sentinels still in place. */
export function runnerArgs(terminal: ProgressTerminal, runner: Runner, model?: string): string[] {
  const args = model ? withoutModel(runner) : [...runner.args];
  if (!runner.stdin && !args.some((arg) => SENTINELS.includes(arg))) {
    terminal.warn("runner.args has no {PROMPT} sentinel, so the prompt is appended.");
    args.push("{PROMPT}");
  }
  const holds: Record<string, unknown> = {
    root: process.getuid?.() === 0,
    model,
    "model-without-provider": model && !model.includes("/"),
  };
  for (const trap of presetOf(runner)?.traps ?? []) if (holds[trap.when]) terminal.warn(trap.warning);
  return model ? [...args, "--model", model] : args;
}

/** For showing only. */
export function commandLine(words: string[]): string {
  return words.map((word) => (/[\s"']/.test(word) ? JSON.stringify(word) : word)).join(" ");
}

/** The prompt, byte for byte, if it can travel as an argument of `program`. If not, a sentence that points at it. */
export function promptArgument(prompt: Buffer, promptFile: string, program: string, windows = WINDOWS): string {
  const text = prompt.toString();
  const isFaithful = Buffer.from(text).equals(prompt) && !text.includes("\0");
  const fits = prompt.length <= (windows ? 24_000 : 120_000) && !isShim(program, windows);
  return isFaithful && fits && !text.startsWith("-") ? text : `Read ${promptFile} and do what it says.`;
}

export function agentLaunch(context: Context, runner: Runner, model: string | undefined, promptFile: string): Launch {
  // A wrapper, such as a container, has a PATH of its own.
  const program = context.wrapper?.length ? runner.command : findRunner(context, runner);
  const values = new Map([
    ["{PROMPT}", promptArgument(readPrompt(context, promptFile), promptFile, program)],
    ["{PROMPT_FILE}", at(context, promptFile)],
  ]);
  const args = runnerArgs(context.terminal, runner, model).map((arg) => values.get(arg) ?? arg);
  return directly(program, args);
}
