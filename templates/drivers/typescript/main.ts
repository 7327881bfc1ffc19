// The command line.
import fs from "node:fs";
import path from "node:path";
import { readChecks } from "./checks.ts";
import { refuse } from "./ending.ts";
import { mark } from "./mark.ts";
import { asEnding, runNight } from "./night.ts";
import { RUNTIME, SELF, STOP } from "./paths.ts";
import { loadPrd, pickStory, settingsOf } from "./prd.ts";
import { findProgram } from "./programs.ts";
import { runnerArgs } from "./runner.ts";
import { run } from "./state.ts";
import { indented, say, warn } from "./terminal.ts";

const USAGE = `Usage: ${SELF} [N] [--model X] [--dry-run]
       ${SELF} mark ID STATUS [--note TEXT]

Runs a coding agent on the stories in prd.json, one at a time, and checks its work.

  N           The most iterations to run. The default is loop.maxIterations, or 10.
  --model X   Use this model for every story.
  --dry-run   Show the next story, the agent's command, the checks and the limits.
  mark        Set a story's status: todo, in_progress, passed or blocked.

To stop after the iteration in hand: touch ${STOP}
Exit 0: all passed, or stopped on request. 1: an error or a limit. 2: a person is needed.
More is in .ralph/RUNBOOK.md.`;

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

function dryRun(maxIterations?: number): void {
  const prd = loadPrd();
  const story = pickStory(prd);
  const settings = { ...settingsOf(prd), ...(maxIterations && { maxIterations }) };
  if (story?.timeoutSeconds) settings.timeoutSeconds = story.timeoutSeconds;
  const words = [prd.runner.command, ...(story ? runnerArgs(prd, story) : prd.runner.args)];
  const checks = [...readChecks(), ...(story?.checks ?? [])];
  if (!findProgram(prd.runner.command, run.env)) warn(`The runner ${prd.runner.command} is not on PATH.`);
  say(`Branch: ${prd.branchName}`);
  say(`Next story: ${story ? `${story.id} ${story.title}` : "none"}`);
  say(`Agent: ${words.map((word) => (/[\s"']/.test(word) ? JSON.stringify(word) : word)).join(" ")}`);
  say(`Checks:\n${indented(checks.length ? checks : ["none"], Infinity)}`);
  say(`Limits:\n${indented(Object.entries(settings).map(([name, value]) => `${name} ${value}`))}`);
}

/** Bun adds the project's .env to its own environment, where a key could change whose account the agent bills. */
function startingEnvironment(): NodeJS.ProcessEnv {
  if (RUNTIME !== "ts" || process.platform !== "linux") return process.env;
  const pairs = fs.readFileSync("/proc/self/environ", "utf8").split("\0").filter(Boolean);
  return Object.fromEntries(pairs.map((pair) => [pair.split("=", 1)[0], pair.slice(pair.indexOf("=") + 1)]));
}

async function main(): Promise<number> {
  const { words, flags } = parseArguments(process.argv.slice(2));
  const [first, id, status] = words;
  if (flags.has("--help")) {
    say(USAGE);
    return 0;
  }
  process.chdir(path.dirname(path.dirname(path.resolve(process.argv[1] as string))));
  run.env = { ...startingEnvironment(), PWD: process.cwd() };
  if (first === "mark") {
    if (!id || !status || words.length > 3) misuse("mark needs a story's id and a status.");
    mark(id, status, flags.get("--note"));
    return 0;
  }
  if (words.length > 1 || (first !== undefined && !/^[1-9][0-9]{0,8}$/.test(first))) {
    misuse(`N must be one whole number from 1, not: ${words.join(" ")}`);
  }
  const maxIterations = first ? Number(first) : undefined;
  run.model = flags.get("--model");
  if (!flags.has("--dry-run")) return runNight(maxIterations);
  dryRun(maxIterations);
  return 0;
}

main()
  .catch((error) => {
    const { message, next, exitCode } = asEnding(error);
    say(`Error: ${message}`, "red", 2);
    say(`Next: ${next}`, undefined, 2);
    return exitCode;
  })
  .then((exitCode) => {
    process.exitCode = exitCode;
  });
