import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findTool } from "./tools.ts";

// POSIX tools only, so a driver that reaches for anything else fails here as it would on macOS.
const BASIC_TOOLS =
  `git sh env awk basename cat chmod cksum cmp cp cut date dd dirname find fold grep head id kill ln ls
  mkdir mkfifo mv ps rm rmdir sed sleep sort tail tee touch tr uname wc`.split(/\s+/);

/**
 * A real git repo in a temporary folder, with its own HOME, a built PATH and an environment of listed variables.
 * It is removed, and what it started is ended, when the test finishes.
 */
export function createSandbox(context, { tools = ["node"], folder = "repo", init = true, identity = true } = {}) {
  const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "ralph-test-")));
  const [root, home, bin, temp] = [folder, "home", "bin", "tmp"].map((name) => join(top, name));
  for (const directory of [root, home, bin, temp]) fs.mkdirSync(directory, { recursive: true });
  const user = identity ? "name = Test\nemail = test@example.com" : "useConfigOnly = true";
  fs.writeFileSync(
    join(home, ".gitconfig"),
    `[user]\n${user}\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n`,
  );
  const env = { PATH: buildPath(bin, tools), HOME: home, TMPDIR: temp, LANG: "C.UTF-8", GIT_CONFIG_NOSYSTEM: "1" };
  if (process.platform === "win32")
    for (const name of ["SystemRoot", "ComSpec", "PATHEXT"]) env[name] = process.env[name];
  const running = new Set();

  const sandbox = {
    top,
    root,
    home,
    bin,
    env,
    path: (file) => join(sandbox.root, file),
    exists: (file) => fs.existsSync(sandbox.path(file)),
    read: (file) => fs.readFileSync(sandbox.path(file), "utf8"),
    readJson: (file) => JSON.parse(sandbox.read(file)),
    write(file, content, mode) {
      fs.mkdirSync(dirname(sandbox.path(file)), { recursive: true });
      fs.writeFileSync(sandbox.path(file), content, { mode });
    },
    /** Puts a shell script on the sandbox's PATH. */
    addProgram(name, script) {
      fs.rmSync(join(bin, name), { force: true });
      fs.writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    },
    git: (...args) =>
      execFileSync(findTool("git"), args, { cwd: sandbox.root, env, encoding: "utf8", stdio: "pipe" }).trimEnd(),
    commitAll(message) {
      sandbox.git("add", "--all");
      sandbox.git("commit", "--quiet", "--allow-empty", "--message", message);
    },
    /** Starts a program. `finished` gives { code, signal, stdout, stderr, output }; `seen()` is the output so far. */
    start(command, args = [], { cwd = sandbox.root, env: extraEnv = {}, input, ...options } = {}) {
      const stdio = [input === undefined ? "ignore" : "pipe", "pipe", "pipe"];
      const child = spawn(command, args, { cwd, env: { ...env, ...extraEnv }, stdio, ...options });
      child.stdin?.end(input);
      const text = { stdout: "", stderr: "", output: "" };
      for (const stream of ["stdout", "stderr"]) {
        child[stream]?.setEncoding("utf8").on("data", (chunk) => {
          text[stream] += chunk;
          text.output += chunk;
        });
      }
      const finished = new Promise((resolve, reject) => {
        child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...text }));
      });
      running.add(child);
      child.on("exit", () => running.delete(child));
      return { child, finished, seen: () => text.output };
    },
    run: (command, args, options) => sandbox.start(command, args, options).finished,
  };

  context.onTestFinished(async () => {
    const endings = await Promise.allSettled([...running].map(end));
    fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 });
    for (const { reason } of endings) if (reason) throw reason;
  });
  if (init) sandbox.git("init", "--quiet");
  return sandbox;
}

async function end(child) {
  if (!child.kill("SIGTERM")) return;
  await once(child, "exit", { signal: AbortSignal.timeout(30_000) }).catch(() => {
    child.kill("SIGKILL");
    throw new Error(`Gave up waiting for the end of ${child.spawnargs.join(" ")}.`);
  });
}

function buildPath(bin, tools) {
  const wanted = [...BASIC_TOOLS, ...tools].filter((name) => findTool(name));
  // Links need privileges on Windows, so there the PATH lists the tools' own folders.
  if (process.platform === "win32")
    return [bin, ...new Set(wanted.map((name) => dirname(findTool(name))))].join(delimiter);
  for (const name of new Set(wanted)) fs.symlinkSync(findTool(name), join(bin, basename(name)));
  return bin;
}

/** Waits for something that another process does. */
export async function until(condition, what) {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; ) {
    const began = Date.now();
    if (await condition()) return;
    // A condition that starts a process must leave the others some time.
    await sleep(Math.max(20, Date.now() - began));
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
