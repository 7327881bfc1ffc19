// The command line.
import fs from "node:fs";
import path from "node:path";
import { readChecks } from "../../../helpers/core/checks.ts";
import type { WorkTree } from "../../../helpers/core/context.ts";
import { readyStories } from "../../../helpers/core/decide.ts";
import { errorEnding } from "../../../helpers/core/ending.ts";
import { STOP } from "../../../helpers/core/paths.ts";
import { settingsOf } from "../../../helpers/core/prd.ts";
import { findProgram } from "../../../helpers/core/programs.ts";
import { commandLine, runnerArgs } from "../../../helpers/core/runner.ts";
import type { ProgressTerminal } from "../../../helpers/core/terminal.ts";
import { StandardStreams } from "../../../helpers/core/terminal.ts";
import { indented } from "../../../helpers/core/text.ts";
import { refuse } from "../../../helpers/core/user-error.ts";
import { mark } from "./checkout/mark.ts";
import { type RunOptions, runDriver } from "./checkout/run.ts";
import { RUNTIME, SELF } from "./checkout/self.ts";
import { Backlog } from "./core/backlog.ts";

const USAGE = `Usage: ${SELF} [N] [--model X] [--dry-run]
       ${SELF} mark ID STATUS [--note TEXT]

Runs a coding agent on the stories in prd.json, one at a time, and checks its work.

  N           The most iterations to run. The default is loop.maxIterations, or 10.
  --model X   Use this model for every story.
  --dry-run   Show the next story, the agent's command, the checks and the limits.
  mark        Set a story's status: todo, in_progress, passed or blocked.

To stop after the current iteration, create the file ${STOP}
Exit 0: all passed, or stopped on request. 1: an error or a limit. 2: a person is needed.
More is in .ralph/RUNBOOK.md.`;

const C_LIBRARIES: Record<string, string> = { darwin: "libSystem.B.dylib", win32: "msvcrt.dll" };

interface Arguments {
  words: string[];
  flags: Map<string, string>;
}

function misuse(cause: string): never {
  refuse(cause, `See: ${SELF} --help`);
}

function parseArguments(argv: string[]): Arguments {
  const parsed: Arguments = { words: [], flags: new Map() };
  const [valued, switches] =
    argv[0] === "mark" ? ["--note", ["--help", "-h"]] : ["--model", ["--help", "-h", "--dry-run"]];
  for (let arg = argv.shift(); arg !== undefined; arg = argv.shift()) {
    if (arg === valued || arg.startsWith(`${valued}=`)) {
      const value = arg === valued ? argv.shift() : arg.slice(valued.length + 1);
      if (value === undefined || (valued === "--model" && /^(-|$)/.test(value))) misuse(`${valued} needs a value.`);
      parsed.flags.set(valued, value);
    } else if (switches.includes(arg)) parsed.flags.set(arg === "-h" ? "--help" : arg, "");
    else if (arg.startsWith("-")) misuse(`Unknown argument: ${arg}`);
    else parsed.words.push(arg);
  }
  return parsed;
}

function dryRun(workTree: WorkTree, terminal: ProgressTerminal, options: RunOptions): void {
  const prd = new Backlog(workTree.root).load();
  const [story] = readyStories(prd.userStories);
  const { maxIterations, timeoutSeconds, stuckThreshold, retrySeconds, maxWaitSeconds, budgetUsd, budgetTokens } =
    settingsOf(prd);
  const limits = {
    maxIterations: options.maxIterations ?? maxIterations,
    timeoutSeconds: story?.timeoutSeconds ?? timeoutSeconds,
    stuckThreshold,
    retrySeconds,
    maxWaitSeconds,
    budgetUsd,
    budgetTokens,
  };
  const args = story ? runnerArgs(terminal, prd.runner, options.model ?? story.model) : prd.runner.args;
  const checks = [...readChecks({ ...workTree, terminal }), ...(story?.checks ?? [])];
  if (!findProgram(workTree, prd.runner.command)) terminal.warn(`The runner ${prd.runner.command} is not on PATH.`);
  terminal.print(`Branch: ${prd.branchName}`);
  terminal.print(`Next story: ${story ? `${story.id} ${story.title}` : "none"}`);
  terminal.print(`Agent: ${commandLine([prd.runner.command, ...args])}`);
  terminal.print(`Checks:\n${indented(checks.length ? checks : ["none"], Infinity)}`);
  const set = Object.entries(limits).filter(([, value]) => value !== undefined);
  terminal.print(`Limits:\n${indented(set.map(([name, value]) => `${name} ${value}`))}`);
}

/**
 * Bun adds the project's .env to process.env, where a key could change whose account the agent bills. The C library
 * still has the variables that the process was started with.
 */
function startingEnvironment(terminal: ProgressTerminal): NodeJS.ProcessEnv {
  if (RUNTIME !== "ts") return process.env;
  try {
    const library = C_LIBRARIES[process.platform] ?? "libc.so.6";
    const { symbols } = require("bun:ffi").dlopen(library, { getenv: { args: ["ptr"], returns: "ptr" } });
    return Object.fromEntries(Object.entries(process.env).filter(([name]) => symbols.getenv(Buffer.from(`${name}\0`))));
  } catch {
    terminal.warn("This Bun cannot keep a .env file from the agent, unless you start it as: bun --no-env-file run");
    return process.env;
  }
}

async function dispatch(terminal: ProgressTerminal): Promise<number> {
  const { words, flags } = parseArguments(process.argv.slice(2));
  const [first, id, status] = words;
  if (flags.has("--help")) {
    terminal.print(USAGE);
    return 0;
  }
  const root = fs.realpathSync(path.resolve(process.argv[1] as string, "..", ".."));
  const workTree = { root, env: { ...startingEnvironment(terminal), PWD: root } };
  if (first === "mark") {
    if (!id || !status || words.length > 3) misuse("mark needs a story's id and a status.");
    mark(workTree, terminal, id, status, flags.get("--note"));
    return 0;
  }
  if (words.length > 1 || (first !== undefined && !/^[1-9][0-9]{0,8}$/.test(first))) {
    misuse(`N must be one whole number from 1, not: ${words.join(" ")}`);
  }
  const options = { maxIterations: first ? Number(first) : undefined, model: flags.get("--model") };
  if (!flags.has("--dry-run")) return runDriver(workTree, terminal, options);
  dryRun(workTree, terminal, options);
  return 0;
}

async function main(): Promise<void> {
  const terminal = new StandardStreams();
  try {
    process.exitCode = await dispatch(terminal);
  } catch (error) {
    const { message, next, exitCode } = errorEnding(error);
    terminal.printError(`Error: ${message}`, "red");
    terminal.printError(`Next: ${next}`);
    process.exitCode = exitCode;
  }
}

void main();
