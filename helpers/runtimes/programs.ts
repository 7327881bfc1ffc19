import { resolve } from "node:path";
import { execaSync } from "execa";
import which from "which";

/** Whether the loop could start `program` from `root`. It is only looked for, never run. */
export function canStart(program: string, root: string): boolean {
  return which.sync(/[\\/]/.test(program) ? resolve(root, program) : program, { nothrow: true }) !== null;
}

/** What `program --version` gives, such as 3.9.6, or nothing if it does not say. */
export function versionOf(program: string): string | undefined {
  const { stdout, stderr } = execaSync(program, ["--version"], { reject: false, timeout: 5000 });
  return /\d+(?:\.\d+)+/.exec(`${stdout} ${stderr}`)?.[0];
}
