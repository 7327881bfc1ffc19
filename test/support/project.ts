import * as fs from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { runGenerator } from "../../cli/generate.ts";
import { main } from "../../cli/main.ts";
import { StandardStreams } from "../../helpers/core/terminal.ts";
import { startTimeOf } from "../../helpers/history/lock.ts";
import { createSandbox } from "./sandbox.ts";
import { scriptedPrompter } from "./scripted-prompter.ts";
import { PROJECT_ROOT } from "./tools.ts";

export { BIN } from "./run.ts";
export const PLOP = join(PROJECT_ROOT, "node_modules", "plop", "bin", "plop.js");

/** The least that scaffolds with no questions, and the least that amends. */
export const SCAFFOLD = [
  "--yes",
  "--description",
  "A todo list",
  "--story",
  "Add a task",
  "--criterion",
  "It is saved",
];
export const AMEND = ["--yes", "--story", "Delete a task", "--criterion", "It is gone"];

/** A sandbox in which the generators run in this process, with its folder and its environment. Not for concurrent tests. */
export function createProject(context, options) {
  const sandbox = createSandbox(context, options);
  const before = process.cwd();
  process.chdir(sandbox.root);
  for (const [name, value] of Object.entries(sandbox.env)) vi.stubEnv(name, value);
  context.onTestFinished(() => {
    process.chdir(before);
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  });

  /** With a `script` there is a terminal, and every answer in it must be used. */
  const generate = (name) => async (args, script?) => {
    const text = { stdout: "", stderr: "", output: "" };
    const writer = (stream) => (line) => {
      text[stream] += `${line}\n`;
      text.output += `${line}\n`;
    };
    const prompter = script && scriptedPrompter(script, writer("stdout"));
    const code = await runGenerator(name, args, { print: writer("stdout"), printError: writer("stderr"), prompter });
    expect(prompter?.left ?? [], text.output).toEqual([]);
    return { code, ...text };
  };

  const project = Object.assign(sandbox, {
    ralph: generate("ralph"),
    amend: generate("ralph-amend"),
    prd: () => sandbox.readJson("prd.json"),
    tree: () => treeOf(sandbox.root),
    remove: (file) => fs.rmSync(sandbox.path(file), { recursive: true }),
    async scaffold(...flags) {
      const result = await project.ralph([...SCAFFOLD, ...flags]);
      expect(result.code, result.output).toBe(0);
      return result;
    },
    editPrd(edit) {
      const prd = project.prd();
      edit(prd);
      sandbox.write("prd.json", `${JSON.stringify(prd, null, 2)}\n`);
    },
    /** Writes a lock that this process owns, unless `fields` say otherwise. */
    lock(fields = {}) {
      const owner = { host: hostname(), pid: process.pid, started: startTimeOf(process.pid) };
      sandbox.write(".ralph/.lock", JSON.stringify({ ...owner, ...fields }));
    },
    /** Asserts that `run` exits 1 with this error and changes nothing. */
    async refuses(run, error) {
      const tree = project.tree();
      const result = await run();
      expect(result.stderr).toMatch(error);
      expect(result.code).toBe(1);
      expect(project.tree()).toEqual(tree);
      return result;
    },
  });
  return project;
}

/** Runs the bin in this process, in a sandbox's folder and environment, which is quicker than starting it. */
export async function runBin({ root, env }, args) {
  const before = { cwd: process.cwd(), env: { ...process.env } };
  const text = { stdout: "", stderr: "", output: "" };
  const spies = ["stdout", "stderr"].map((stream) =>
    vi.spyOn(process[stream], "write").mockImplementation((chunk) => {
      text[stream] += chunk;
      text.output += chunk;
      return true;
    }),
  );
  const printTo = (stream) => (line) => void process[stream].write(`${line}\n`);
  spies.push(
    vi.spyOn(console, "log").mockImplementation(printTo("stdout")),
    vi.spyOn(console, "error").mockImplementation(printTo("stderr")),
    vi.spyOn(StandardStreams.prototype, "print").mockImplementation(printTo("stdout")),
    vi.spyOn(StandardStreams.prototype, "printError").mockImplementation(printTo("stderr")),
  );
  const setEnvironment = (variables) => {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, variables);
  };
  process.chdir(root);
  setEnvironment(env);
  try {
    await main(args);
    return { code: process.exitCode ?? 0, ...text };
  } finally {
    process.exitCode = undefined;
    process.chdir(before.cwd);
    setEnvironment(before.env);
    for (const spy of spies) spy.mockRestore();
  }
}

/** The mode and the bytes of everything outside .git. */
export function treeOf(root, folder = "") {
  const tree = {};
  for (const name of fs.readdirSync(join(root, folder))) {
    if (name === ".git") continue;
    const path = folder + name;
    const entry = fs.lstatSync(join(root, path));
    tree[path] = `${entry.mode.toString(8)} ${entry.isFile() ? fs.readFileSync(join(root, path), "latin1") : ""}`;
    if (entry.isDirectory()) Object.assign(tree, treeOf(root, `${path}/`));
  }
  return tree;
}
