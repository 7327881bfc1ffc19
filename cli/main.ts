import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { describeError, UserError } from "../helpers/core/user-error.ts";
import { refuseMissingValues } from "../helpers/terminal/flags.ts";
import { safeText } from "../helpers/terminal/text.ts";
import { addAccept } from "./accept.ts";
import { addAmend } from "./amend.ts";
import { addClean } from "./clean.ts";
import { addDoctor } from "./doctor.ts";
import { addEdit } from "./edit.ts";
import { addFollowUp } from "./follow-up.ts";
import { addNext } from "./next.ts";
import { addPlan } from "./plan/index.ts";
import { addRemove } from "./remove.ts";
import { addReport } from "./report.ts";
import { addRetry } from "./retry.ts";
import { addRun } from "./run.ts";
import { addScaffold, scaffold } from "./scaffold.ts";
import { addShow } from "./show.ts";
import { addSkip } from "./skip.ts";
import { addStatus } from "./status.ts";
import { addStop } from "./stop.ts";
import { addSync } from "./sync.ts";
import { addTemplates } from "./templates.ts";
import { refuseUnknownCommand } from "./unknown-command.ts";
import { addVerify } from "./verify.ts";
import { addWorkflow } from "./workflow.ts";

/** In the order of the help. A command is listed under the heading above it. */
const ADD_COMMANDS = [
  heading("Start a feature:"),
  addPlan,
  addScaffold,
  addNext,

  heading("Build it:"),
  addRun,
  addStatus,
  addStop,

  heading("Change the backlog, also during a run:"),
  addAmend,
  addFollowUp,
  addEdit,
  addRetry,
  addSkip,
  addRemove,
  addShow,

  heading("Review it, and get it merged:"),
  addReport,
  addAccept,
  addVerify,
  addSync,

  heading("Set up and maintain:"),
  addDoctor,
  addClean,
  addWorkflow,
  addTemplates,
];

function heading(text: string): (program: Command) => void {
  return (program) => void program.commandsGroup(text);
}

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
      await scaffold(argv);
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
    .description(
      'Has coding agents build a feature, and lands only proven work.\nStart with: plop-ralph plan "add due dates"',
    )
    .version(version, "-v, --version", "Print the version")
    .helpOption("-h, --help", "Print this")
    .configureHelp({ subcommandTerm: (command) => `plop-ralph ${command.name()}` })
    .configureOutput({ outputError: (text, write) => write(safeText(text)) })
    .enablePositionalOptions()
    .exitOverride()
    .hook("preSubcommand", (_, command) => refuseMissingValues(command, argv));
  for (const addCommand of ADD_COMMANDS) addCommand(program);
  program.helpCommand("help [command]", "Print a command's flags");
  for (const command of program.commands) {
    command.showHelpAfterError(`Usage: plop-ralph ${command.name()} ${command.usage()}`);
  }
  return program;
}
