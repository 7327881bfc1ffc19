import { readFileSync } from "node:fs";
import { safeText } from "../helpers/terminal/text.ts";
import { UserError } from "../helpers/user-error.ts";

type Command = (argv: string[]) => Promise<number>;

// Each is loaded when it is called, so that none pays for another's imports.
const scaffold: Command = async (argv) => (await import("./generate.ts")).runGenerator("ralph", argv);
const COMMANDS = new Map<string, Command>([
  ["amend", async (argv) => (await import("./generate.ts")).runGenerator("ralph-amend", argv)],
  ["status", async (argv) => (await import("./status/index.ts")).run(argv)],
  ["report", async (argv) => (await import("./report/index.ts")).run(argv)],
  ["stop", async (argv) => (await import("./stop.ts")).run(argv)],
  ["templates", async (argv) => (await import("./templates.ts")).run(argv)],
]);

const USAGE = `Scaffold a ralph loop in this git repo, then see what it did.

Commands
  plop-ralph [flags]     Write prd.json and .ralph/, asking what the flags omit
  plop-ralph amend       Add stories to the backlog
  plop-ralph status      Show what is running, done, next and blocked
  plop-ralph report      Write up the work as Markdown, JSON or an HTML page
  plop-ralph stop        Stop the loop after this iteration, or now
  plop-ralph templates   Copy the prompt and runbook templates, to edit them

Each command takes --help. --version prints the version.

`;

/** Runs the command that `argv` names, and gives its exit code. */
export async function main(argv: string[]): Promise<number> {
  try {
    return await dispatch(argv);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    process.stderr.write(`${safeText(error.message)}\n`);
    return 1;
  }
}

async function dispatch(argv: string[]): Promise<number> {
  const [first = "", ...rest] = argv;
  const command = COMMANDS.get(first);
  if (command) return command(rest);
  if (["--version", "-v", "-V"].includes(first)) {
    const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
    process.stdout.write(`${version}\n`);
    return 0;
  }
  if (["--help", "-h", "help"].includes(first)) {
    const topic = COMMANDS.get(rest[0] ?? "");
    if (!topic) process.stdout.write(USAGE);
    return (topic ?? scaffold)(["--help"]);
  }
  (await import("./unknown-command.ts")).refuseUnknownCommand(argv, [...COMMANDS.keys()]);
  return scaffold(argv);
}
