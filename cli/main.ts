import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { scaffoldUsage } from "../generators/ralph/messages.ts";
import { describeError, UserError } from "../helpers/core/user-error.ts";
import { refuseMissingValues } from "../helpers/terminal/flags.ts";
import { safeText } from "../helpers/terminal/text.ts";
import { addAccept } from "./accept.ts";
import { addAmend } from "./amend.ts";
import { addClean } from "./clean.ts";
import { addDoctor } from "./doctor.ts";
import { addEdit } from "./edit.ts";
import { addFollowUp } from "./follow-up.ts";
import { COMMANDS, runGenerator } from "./generate.ts";
import { addNext } from "./next.ts";
import { addPlan } from "./plan/index.ts";
import { addRemove } from "./remove.ts";
import { addReport } from "./report.ts";
import { addRetry } from "./retry.ts";
import { addRun } from "./run.ts";
import { addShow } from "./show.ts";
import { addSkip } from "./skip.ts";
import { addStatus } from "./status.ts";
import { addStop } from "./stop.ts";
import { addSync } from "./sync.ts";
import { addTemplates } from "./templates.ts";
import { refuseUnknownCommand } from "./unknown-command.ts";
import { addVerify } from "./verify.ts";
import { addWorkflow } from "./workflow.ts";

/** In the order of the help. */
const ADD_COMMANDS = [
  addPlan,
  addRun,
  addAccept,
  addStatus,
  addReport,
  addVerify,
  addStop,
  addAmend,
  addFollowUp,
  addEdit,
  addRetry,
  addSkip,
  addRemove,
  addShow,
  addSync,
  addNext,
  addDoctor,
  addClean,
  addWorkflow,
  addTemplates,
];

// A reader such as `head` may close the pipe early, and a terminal may be closed. The current work still finishes.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
});

/** Runs the command that `argv` names, or else the scaffold. A command that ends badly sets `process.exitCode`. */
export async function main(argv: string[]): Promise<void> {
  const program = createProgram(argv);
  const commands = program.commands.map((command) => command.name());
  try {
    if ([...commands, "help", "--help", "-h", "--version", "-v"].includes(argv[0] ?? "")) {
      await program.parseAsync(argv, { from: "user" });
    } else {
      refuseUnknownCommand(argv, commands);
      process.exitCode = await runGenerator("ralph", argv);
    }
  } catch (error) {
    // Commander has printed its help, version or error by now.
    if (error instanceof CommanderError) process.exitCode = error.exitCode;
    else if (error instanceof UserError) {
      process.stderr.write(`${safeText(describeError(error))}\n`);
      process.exitCode = 1;
    } else throw error;
  }
}

function createProgram(argv: string[]): Command {
  const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  const program = new Command("plop-ralph")
    .usage("[command] [flags]")
    .description("With no command, it scaffolds a ralph loop in this git repo.")
    .version(version, "-v, --version", "Print the version")
    .helpOption("-h, --help", "Print this")
    .helpCommand("help [command]", "Print a command's help")
    .configureHelp({ subcommandTerm: (command) => `plop-ralph ${command.name()}` })
    .configureOutput({ outputError: (text, write) => write(safeText(text)) })
    .addHelpText("after", () => `\n${scaffoldUsage(COMMANDS)}`)
    .enablePositionalOptions()
    .exitOverride()
    .hook("preSubcommand", (_, command) => refuseMissingValues(command, argv));
  for (const addCommand of ADD_COMMANDS) addCommand(program);
  for (const command of program.commands) {
    command.showHelpAfterError(`Usage: plop-ralph ${command.name()} ${command.usage()}`);
  }
  return program;
}
