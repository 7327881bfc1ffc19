// Scratch repos for the benchmark.
import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Prd, Story } from "../helpers/backlog/types.ts";
import { formatPrd } from "../helpers/core/prd.ts";
import type { RuntimeName } from "../helpers/runtimes/index.ts";

export const PROJECT = fileURLToPath(new URL("..", import.meta.url));
export const BIN = join(PROJECT, "cli/plop-ralph.mjs");
export const SCRATCH = mkdtempSync(join(tmpdir(), "ralph-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

const ENV: NodeJS.ProcessEnv = {
  PATH: [join(PROJECT, "node_modules", ".bin"), process.env.PATH].join(delimiter),
  HOME: SCRATCH,
  LANG: "C.UTF-8",
};
write(SCRATCH, ".gitconfig", "[user]\nname = Bench\nemail = bench@example.com\n[maintenance]\nauto = false\n");

/** Runs a command to its end and gives its stdout. Any exit code but `expected` is an error. */
export function run(cwd: string, [file = "", ...args]: string[], options: SpawnSyncOptions = {}, expected = 0): string {
  const result = spawnSync(file, args, { cwd, env: ENV, maxBuffer: 2 ** 30, ...options });
  if (result.status !== expected) throw new Error(`${file} ${args.join(" ")}: ${result.error ?? result.stderr}`);
  return String(result.stdout ?? "").trim();
}

export function write(root: string, file: string, content: string): void {
  mkdirSync(dirname(join(root, file)), { recursive: true });
  writeFileSync(join(root, file), content, { mode: file.endsWith(".sh") ? 0o755 : 0o644 });
}

export function newRepo(): string {
  const root = mkdtempSync(join(SCRATCH, "repo-"));
  run(root, ["git", "init", "--quiet", "--initial-branch=main"]);
  return root;
}

export function stories(count: number): Story[] {
  return Array.from({ length: count }, (_, index) => ({
    id: `US-${String(index + 1).padStart(3, "0")}`,
    title: `A customer can manage item ${index + 1}`,
    description: `As a customer, I want to manage item ${index + 1}, so that my list stays as I expect it to be.`,
    acceptanceCriteria: ["The item is saved and shown in the list", "An empty name is refused", "A test covers both"],
    priority: index + 1,
    status: "todo",
  }));
}

export interface LoopRepo {
  runtime: RuntimeName;
  storyCount: number;
  /** The agent, as a bash script. */
  agent: string;
  checks?: string[];
  adapt?(story: Story, index: number): Story;
}

export function loopRepo({ runtime, storyCount, agent, checks = [], adapt = (story) => story }: LoopRepo): string {
  const root = newRepo();
  const runner = { command: "bash", args: ["agent.sh", "{PROMPT}"] };
  const prd: Prd = {
    project: "bench",
    branchName: "main",
    description: "A list",
    runner,
    userStories: stories(storyCount).map(adapt),
  };
  write(root, "prd.json", formatPrd(prd));
  write(root, "agent.sh", agent);
  write(
    root,
    ".ralph/prompt.md",
    `AGENTS.md\n\n## Quality Requirements\n\n${checks.map((check) => `- \`${check}\`\n`).join("")}`,
  );
  write(root, ".ralph/RUNBOOK.md", "# Runbook\n");
  copyFileSync(join(PROJECT, `templates/ralph/ralph.${runtime}`), join(root, `.ralph/ralph.${runtime}`));
  run(root, ["git", "add", "--all"]);
  run(root, ["git", "commit", "--quiet", "--message", "Start"]);
  write(root, ".ralph/progress.txt", "## Codebase Patterns\n");
  return root;
}

/** An agent notes the time with this as it starts, and again as it ends. */
export const STAMP = 'echo "$EPOCHREALTIME" >>"$HOME/stamps"';

/** Milliseconds from each agent's last line to the next one's first. */
export function gapsBetweenAgents(count: number): number[] {
  const stamps = readFileSync(join(SCRATCH, "stamps"), "utf8").trim().split("\n").map(Number);
  rmSync(join(SCRATCH, "stamps"));
  if (stamps.length !== 2 * count) throw new Error(`The agent ran ${stamps.length / 2} times.`);
  return stamps.flatMap((stamp, index) => (index % 2 || !index ? [] : (stamp - (stamps[index - 1] as number)) * 1000));
}
