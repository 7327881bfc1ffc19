// A lane's own virtual environment, laid over one of the user's. It borrows their packages, so it needs no network.
// What they installed as editable is found in the lane, and what is installed in the lane stays there.

import { existsSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { quote } from "shlex";
import type { Repo } from "../../../core/context.ts";
import { readText } from "../../../core/files.ts";
import { WINDOWS } from "../../../core/paths.ts";
import { refuse } from "../../../core/user-error.ts";
import { removeTree } from "../../../files/remove-tree.ts";
import { otherWorktrees } from "../../../git/checkout.ts";
import type { Python } from "./interpreters.ts";
import { BIN, sitesOf } from "./interpreters.ts";

/** Python reads the .pth files in the order of their names, and the others may import from the folders in this one. */
const BORROWED = "!borrowed.pth";

/** Each of the repository's work trees becomes the lane, but for the environment that may lie in one. */
function pathsToLane(text: string, home: Repo, laneRoot: string, { prefix }: Python): string {
  const roots = [home, ...otherWorktrees(home)].map(({ root }) => root).sort((one, other) => other.length - one.length);
  const alternatives = [prefix, ...roots].map((path) => path.replace(/[^\w/]/g, "\\$&"));
  const pattern = new RegExp(`(${alternatives.join("|")})(?=[/'"\\r\\n]|$)`, "g");
  return text.replace(pattern, (path) => (path === prefix ? path : laneRoot));
}

/** An editable install is a .pth file, and sometimes a module that it imports. */
function copyPathFiles(python: Python, site: string, translate: (text: string) => string): void {
  for (const theirs of python.sites.toReversed()) {
    for (const name of readdirSync(theirs).filter((name) => /\.pth$|editable.*\.py$/.test(name))) {
      const isPath = (line: string): boolean => name.endsWith(".pth") && !/^(#|import\s|\s*$)/.test(line);
      const lines = readText(join(theirs, name)).split("\n");
      writeFileSync(
        join(site, name),
        translate(lines.map((line) => (isPath(line) ? resolve(theirs, line) : line)).join("\n")),
      );
    }
  }
}

async function firstBytes(file: string): Promise<string> {
  const handle = await open(file);
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(512)).finally(() => handle.close());
  return buffer.toString("utf8", 0, bytesRead);
}

/** A script such as pytest names its interpreter, so the lane gets one that names its own. */
async function addPrograms(python: Python, bin: string): Promise<void> {
  for (const folder of new Set(python.scripts.filter(existsSync))) {
    for (const name of readdirSync(folder).filter((name) => !existsSync(join(bin, name)))) {
      const theirs = join(folder, name);
      if (!existsSync(theirs) || !statSync(theirs).isFile()) continue;
      const start = await firstBytes(theirs).catch(() => "");
      if (start.startsWith("#!") && start.includes(`${dirname(python.executable)}/python`)) {
        const script = `#!/bin/sh\nexec ${quote(join(bin, "python"))} ${quote(theirs)} "$@"\n`;
        writeFileSync(join(bin, name), script, { mode: 0o755 });
      } else if (python.isVirtual) symlinkSync(theirs, join(bin, name));
    }
  }
}

export async function makeOverlay(python: Python, folder: string, home: Repo, laneRoot: string): Promise<void> {
  await removeTree(folder);
  const options = { cwd: dirname(python.executable), env: home.env, extendEnv: false, reject: false };
  const made = await execa(python.executable, ["-B", "-m", "venv", "--without-pip", folder], options);
  const [site] = sitesOf(folder);
  if (made.failed || !site) {
    refuse(
      `A lane needs a virtual environment of its own, and ${python.executable} could not make one: ${made.stderr || made.stdout}`,
      "Install Python's venv module, then run this again.",
    );
  }
  writeFileSync(join(site, BORROWED), python.sites.map((path) => `${path}\n`).join(""));
  copyPathFiles(python, site, (text) => pathsToLane(text, home, laneRoot, python));
  if (!WINDOWS) await addPrograms(python, join(folder, BIN));
}
