import { join } from "node:path";
import fs from "fs-extra";
import { UserError } from "../core/user-error.ts";

const STAGING_NAME = /^\.ralph-(\d+)\.tmp$/;

/** The folder for this process's temporary files. It is in the repo, since a rename cannot cross file systems. */
export const STAGING = `.ralph-${process.pid}.tmp`;

/**
 * Makes the staging folder, which is also a claim on the scaffold. Each run makes its own before it looks for others,
 * so of two that overlap at least one gives way. What a killed run left is cleared away.
 */
export function claimStaging(root: string): void {
  releaseStaging(root);
  fs.mkdirSync(join(root, STAGING));
  // If this run is killed, the loop must not take what is left for uncommitted work.
  fs.writeFileSync(join(root, STAGING, ".gitignore"), "*\n");
  for (const name of fs.readdirSync(root)) {
    const owner = Number(STAGING_NAME.exec(name)?.[1]);
    if (!owner || name === STAGING) continue;
    if (isAlive(owner)) {
      throw new UserError(`Another generator (pid ${owner}) is writing here. Try again, or remove ${name} if none is.`);
    }
    fs.removeSync(join(root, name));
  }
}

export function releaseStaging(root: string): void {
  fs.removeSync(join(root, STAGING));
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
