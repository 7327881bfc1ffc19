import { join } from "node:path";
import { createLoop } from "../support/loop.ts";
import { runBin } from "../support/project.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

export const BIN = join(PROJECT_ROOT, "cli", "plop-ralph.mjs");
export const JOURNAL = ".ralph/runs/journal.jsonl";

/** Gives a sandbox the bin: `cli` runs it, as a process if given options. `text` expects success, and `json` adds --json and parses. */
export function withBin(sandbox) {
  const cli = (args, options) =>
    options ? sandbox.run(process.execPath, [BIN, ...args], options) : runBin(sandbox, args);
  const text = async (...args) => {
    const { code, stdout, stderr } = await cli(args);
    if (code !== 0 || stderr) throw new Error(`plop-ralph ${args.join(" ")} exited ${code}:\n${stderr}`);
    return stdout;
  };
  return Object.assign(sandbox, { cli, text, json: async (...args) => JSON.parse(await text(...args, "--json")) });
}

export const createNight = (context, options, host = "js") => withBin(createLoop(context, host, options));

/** A move that reports usage as claude does. */
export const spend = (costUsd, input = 1000, output = 200) =>
  `echo '${JSON.stringify({ type: "result", total_cost_usd: costUsd, usage: { input_tokens: input, output_tokens: output } })}'`;

export const event = (...content) => JSON.stringify({ type: "assistant", message: { content } });

/** Two milestones: a pass, a pass at the second attempt, a story that is blocked and one that waits on it. */
export const MIXED_NIGHT = {
  stories: [
    { title: "Save a note", milestone: "Storage" },
    { title: "List notes", milestone: "Storage" },
    { title: "Search", milestone: "Finding" },
    { title: "Rank results", milestone: "Finding", dependsOn: ["US-003"] },
  ],
  loop: { stuckThreshold: 2 },
  moves: [
    `${spend(0.1)}; finish`,
    `${spend(0.2)}; work broken; finish`,
    `${spend(0.4)}; rm broken; finish`,
    `${spend(1)}; work broken; finish`,
  ],
};

export const HOSTILE =
  '<img src=//example.invalid/x> </style><script>alert(1)</script> "q" | `a` *b* [c](d) @octocat #12 \x1b[2J\x9b\u202e 日本';

/** One story, blocked, with HOSTILE as every text that a user or an agent supplies. */
export async function hostileNight(context) {
  const night = createNight(context, {
    stories: [{ title: HOSTILE, milestone: HOSTILE }],
    prd: { project: HOSTILE },
    moves: [`echo '\`\`\`'; echo "$WORDS"; work '<b>|\`.txt'; mark blocked --note "$WORDS"`],
  });
  await night.launch([], { env: { WORDS: HOSTILE } }).finished;
  return night;
}
