import { relative } from "node:path";
import { shellWord } from "../terminal/shell-words.ts";
import { firstAvailable, type Runtime } from "./index.ts";
import { canStart } from "./programs.ts";

/** What starts the driver on this machine, from the repo's root. It is for printing: no file may depend on PATH. */
export function runCommandOf(runtime: Runtime, root: string): string {
  return firstAvailable(runtime.runCommands, (program) => canStart(program, root));
}

/** The same command for the working directory. A driver finds the repo from its own path. */
export function fromHere(command: string, root: string): string {
  const way = relative(process.cwd(), root).replaceAll("\\", "/");
  if (way === "") return command;
  const folder = /^[./]+$/.test(way) ? way : root;
  return command.replace(/\.ralph\/\S+/, (driver) => shellWord(`${folder}/${driver}`));
}
