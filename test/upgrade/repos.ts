// Repos as the first release left them. record.ts made them, and says what happened in each.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { createLoop, HOSTS } from "../support/loop.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

/** `ended`: at the iteration limit, in mid-story. `killed`: by kill -9, in the next attempt at that story. */
export const SITUATIONS = ["ended", "killed"];
export const LOCKS = [".ralph/.lock", ".git/ralph/lock"];

export function archiveOf(runtime, situation) {
  return join(PROJECT_ROOT, "test", "upgrade", "repos", `${runtime}-${situation}.tar.br`);
}

export function setLockHost(sandbox, host) {
  for (const file of LOCKS.filter(sandbox.exists)) {
    sandbox.write(file, `${JSON.stringify({ ...sandbox.readJson(file), host }).padEnd(511)}\n`);
  }
}

/** Replaces a sandbox's repo, and makes its lock, if it has one, this machine's. Its runner is `agent {PROMPT}`. */
export function unpackRepo(sandbox, runtime, situation) {
  for (const name of fs.readdirSync(sandbox.root)) fs.rmSync(sandbox.path(name), { recursive: true });
  const input = brotliDecompressSync(fs.readFileSync(archiveOf(runtime, situation)));
  execFileSync("tar", ["-x", "-f", "-", "--no-same-owner"], { cwd: sandbox.root, input });
  setLockHost(sandbox, hostname());
}

/** A night with the scripted agent, in such a repo. The driver in it is still the released one. */
export function createReleasedLoop(context, host, situation, options = {}) {
  const night = createLoop(context, host, options);
  unpackRepo(night, HOSTS[host].driver, situation);
  return night;
}
