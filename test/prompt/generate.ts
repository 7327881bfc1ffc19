import { expect } from "vitest";
import { runGenerator } from "../../cli/generate.ts";
import { BIN } from "../support/run.ts";

export const NEW_PROJECT = [
  ...["--agent", "claude", "--runtime", "js", "--description", "A to-do list", "--check", "npm test"],
  ...["--story", "Add a task", "--criterion", "The task is listed"],
];

/** Runs the real generator in this process, with nobody at the terminal. */
export async function generate(repo, ...flags) {
  const lines = [];
  const print = (text) => lines.push(text);
  const code = await runGenerator("ralph", [...flags, "--yes", "--dest", repo.root], { print, printError: print });
  return { code, output: lines.join("\n") };
}

export async function mustGenerate(repo, ...flags) {
  const { code, output } = await generate(repo, ...flags);
  expect(code, output).toBe(0);
  return output;
}

/** Puts this checkout's bin on the sandbox's PATH. */
export function installBin(sandbox) {
  sandbox.addProgram("plop-ralph", `exec "${process.execPath}" "${BIN}" "$@"`);
}
