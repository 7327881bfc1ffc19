// Finding a program and building its command line, on POSIX and on Windows.
import fs from "node:fs";
import path from "node:path";
import type { WorkTree } from "./context.ts";
import { WINDOWS } from "./paths.ts";
import { refuse } from "./user-error.ts";

export interface Launch {
  file: string;
  args: string[];
  /** The arguments are already quoted for cmd.exe. */
  verbatim?: boolean;
}

export function findProgram({ root, env }: WorkTree, command: string, windows = WINDOWS): string | undefined {
  const known = (env.PATHEXT ?? ".COM;.EXE;.BAT;.CMD").toLowerCase().split(";").filter(Boolean);
  // On Windows, npm puts a file with no extension beside each shim, and only a POSIX shell can run that one.
  const extensions = windows && !known.includes(path.extname(command).toLowerCase()) ? known : [""];
  const hasFolder = command.includes("/") || (windows && command.includes("\\"));
  const folders = hasFolder ? ["."] : (env.PATH ?? env.Path ?? "").split(windows ? ";" : ":");
  const candidates = folders.flatMap((folder) =>
    extensions.map((ending) => path.resolve(root, folder, command + ending)),
  );
  return candidates.find((file) => {
    const stats = fs.existsSync(file) ? fs.statSync(file) : undefined;
    return stats?.isFile() && (windows || stats.mode & 0o111);
  });
}

export function isShim(file: string, windows = WINDOWS): boolean {
  return windows && /\.(cmd|bat)$/i.test(file);
}

export function throughShell(command: string, windows = WINDOWS): Launch {
  if (!windows) return { file: "/bin/sh", args: ["-c", command] };
  const args = ["/d", "/e:on", "/v:off", "/s", "/c", `"${command}"`];
  return { file: process.env.ComSpec ?? "cmd.exe", args, verbatim: true };
}

/** Only cmd.exe can start a .cmd shim, so there each argument is quoted to stay text. */
export function directly(file: string, args: string[], windows = WINDOWS): Launch {
  if (!isShim(file, windows)) return { file, args };
  if (args.some((arg) => /[\r\n]/.test(arg)))
    refuse(`${file} cannot take a line break.`, "Remove it from runner.args.");
  // Quotes do not stop %NAME% from expanding. An empty substring of %cd% after each percent sign does.
  const quote = (arg: string): string => arg.replace(/(\\*)("|$)/g, "$1$1$2$2").replaceAll("%", "%%cd:~,%");
  return throughShell([file, ...args].map((arg) => `"${quote(arg)}"`).join(" "), windows);
}
