import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** Whether the loop could start `program` from `root`. It is only looked for, never run. */
export function canStart(program: string, root: string): boolean {
  const isWindows = process.platform === "win32";
  const folders = /[\\/]/.test(program) ? [root] : (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const endings = isWindows ? ["", ...(process.env.PATHEXT ?? ".COM;.EXE;.BAT;.CMD").split(";")] : [""];
  return folders.some((folder) => endings.some((ending) => isExecutable(resolve(root, folder, program + ending))));
}

export function isExecutable(file: string): boolean {
  try {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
