import { spawnSync } from "node:child_process";

/** What git printed, or nothing if it failed. Every use only reads, so it is safe beside a running loop. */
export function askGit(root: string, args: string[], inputLines: string[] = []): Buffer | undefined {
  const input = inputLines.map((line) => `${line}\n`).join("");
  const { status, stdout } = spawnSync("git", args, { cwd: root, input, maxBuffer: 2 ** 30 });
  return status === 0 ? stdout : undefined;
}
