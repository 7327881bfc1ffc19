import { basename, dirname, resolve, sep } from "node:path";
import { parseArgs } from "node:util";
import type { ActionType, NodePlopAPI } from "node-plop";
import which from "which";
import type { Commands } from "../helpers/interview/interviewer.ts";
import { processTerminal } from "../helpers/terminal/process-terminal.ts";
import type { InteractiveTerminal } from "../helpers/terminal/terminal.ts";
import type { PackConfig, RalphAnswers } from "./answers.ts";

/** A Plop generator whose prompts and actions are functions. */
export interface Generator {
  description: string;
  prompts(): Promise<RalphAnswers>;
  actions(answers?: RalphAnswers): ActionType[];
}

/** The program that runs the generators. */
export interface Host {
  /** Our own bin, Plop's command, or any other program, which has flags of its own. */
  kind: "bin" | "plop" | "program";
  argv: string[];
  terminal: InteractiveTerminal;
  commands: Commands;
  /** Stands in for the working directory. */
  folder?: string;
  /** Plop's own setting, which overwrites a scaffold when no answer says otherwise. */
  force?: boolean;
  setExitCode(code: number): void;
}

export function plopHost(plop: NodePlopAPI, config: PackConfig = {}): Host {
  const kind = /^plop(?:\.js)?$/.test(basename(process.argv[1] ?? "")) ? "plop" : "program";
  const base = plop.getDestBasePath();
  const folder = config.destBasePath ?? (base === plop.getPlopfilePath() ? undefined : base);
  return {
    kind,
    get argv() {
      return process.argv.slice(2);
    },
    terminal: config.terminal ?? processTerminal(),
    get commands() {
      return { ralph: "npx plop ralph", amend: "npx plop ralph-amend", next: "npx plop ralph --next", run: findRun() };
    },
    folder: folder && !isPlopfileFolder(resolve(folder), kind) ? resolve(folder) : undefined,
    force: config.force,
    setExitCode: setProcessExitCode,
  };
}

export function setProcessExitCode(code: number): void {
  process.exitCode = code;
}

/** npx puts the project's node_modules/.bin on our PATH, and the user's shell does not have that. */
function findRun(): string | undefined {
  const bin = which.sync("plop-ralph", { nothrow: true });
  if (!bin) return undefined;
  return basename(dirname(bin)) === ".bin" ? "npx plop-ralph run" : "plop-ralph run";
}

/** Where no host set a destBasePath, `plop.load` passes on the folder of the host's plopfile, which is no target. */
function isPlopfileFolder(folder: string, kind: Host["kind"]): boolean {
  if (kind === "program") return folder.split(sep).includes("node_modules");
  const { plopfile } = parseArgs({ options: { plopfile: { type: "string" } }, strict: false }).values;
  // Unless it is told where the plopfile is, Plop looks upward for one.
  return typeof plopfile === "string"
    ? folder === dirname(resolve(plopfile))
    : (process.cwd() + sep).startsWith(folder + sep);
}
