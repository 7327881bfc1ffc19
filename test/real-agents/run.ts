// npm run test:agents [-- VITEST_ARGUMENTS]    runs the real CLIs under the generated drivers
// npm run test:agents -- --mode thorough       also has each CLI follow the prompt under every driver
// npm run test:agents -- --record [NAME...]    writes test/agent-output/captures afresh, or only these CLIs'
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../helpers/core/user-error.ts";
import { PROJECT_ROOT } from "../support/tools.ts";
import { installClis } from "./install.ts";
import { requireNamespaces, runIsolated } from "./isolation.ts";

function test(args: string[]): number {
  const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/real-agents/vitest.config.ts"];
  return runIsolated([...vitest, ...args], "inherit").status ?? 1;
}

function record(names: string[]): number {
  const recorder = runIsolated(["node_modules/jiti/lib/jiti-cli.mjs", "test/real-agents/record.ts", ...names], "pipe");
  if (recorder.status !== 0) return 1;
  const folder = join(PROJECT_ROOT, "test", "agent-output", "captures");
  if (!names.length) rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const captures: Record<string, string> = JSON.parse(recorder.stdout);
  for (const [file, text] of Object.entries(captures)) writeFileSync(join(folder, file), text);
  return 0;
}

try {
  requireNamespaces();
  installClis();
  const args = process.argv.slice(2);
  if (args.includes("--record")) process.exitCode = record(args.filter((arg) => arg !== "--record"));
  else process.exitCode = test(args);
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
