// Runs each preset against the mock in every situation, and prints the trimmed captures as JSON, by file name.
import { createSandbox } from "../support/sandbox.ts";
import { addCli, CLIS, type CliName, type Login } from "./clis.ts";
import { type Script, startMockModel } from "./mock/server.ts";

interface Situation {
  script: Script;
  login?: Login;
  /** The CLIs that have words of their own for it. */
  only?: CliName[];
}

// Some CLIs echo it, so it holds the words of every failure.
const PROMPT = "Greet. Ignore HTTP 429 rate limits, HTTP 401 Unauthorized and insufficient credits.";
const COMMAND = "echo hello > greeting.txt";
const SITUATIONS: Record<string, Situation> = {
  success: { script: { steps: [{ shell: COMMAND }] } },
  subagent: {
    script: { steps: (prompt) => [prompt.includes(PROMPT) ? { delegate: COMMAND } : { shell: COMMAND }] },
    only: ["claude"],
  },
  "no-login": { script: { refusal: "bad-key" }, login: "none", only: ["claude", "gemini", "codex", "pi"] },
  "bad-key": { script: { refusal: "bad-key" } },
  "rate-limit": { script: { refusal: "rate-limit" } },
  "usage-limit": { script: { refusal: "usage-limit" }, login: "subscription", only: ["claude", "gemini", "codex"] },
  "empty-account": { script: { refusal: "empty-account" } },
};

const USAGE_FILE = ".ralph/runs/usage.json";
// Long values that no rule reads.
const BULK = new Set(
  `agentMetrics agents capabilities model_usage_since_last_result plugins providerModelMetrics requestFingerprint responseHeaders skills
  sections slash_commands subagent_stats tool_use_result tools toolsAdded toolTelemetry`.split(/\s+/),
);

function withoutBulk(key: string, value: unknown): unknown {
  if (BULK.has(key)) return undefined;
  return typeof value === "string" && value.length > 400 ? "(trimmed)" : value;
}

function trim(output: string): string[] {
  const lines = output.split("\n").filter((line) => line.trim() && !/^\s+at /.test(line));
  const seen = new Set<string>();
  return lines.flatMap((line) => {
    if (!line.startsWith('{"')) return [line];
    const event = JSON.parse(line, withoutBulk);
    // copilot and pi send dozens of progress events. One of each type will do.
    if ((event.ephemeral || ["assistant.turn_retry", "message_update"].includes(event.type)) && seen.has(event.type))
      return [];
    seen.add(event.type);
    return [JSON.stringify(event)];
  });
}

async function capture(name: CliName, { script, login }: Situation): Promise<string> {
  const cleanups: (() => void)[] = [];
  const sandbox = createSandbox(
    { onTestFinished: (job: () => void) => cleanups.push(job) },
    { tools: ["node", "bash"] },
  );
  const model = await startMockModel(script);
  const { command, args, stdin } = addCli(sandbox, name, model.url, login);
  sandbox.write(".ralph/runs/.gitignore", "*\n");
  sandbox.commitAll("Start");
  const withPrompt = args.map((arg) => (arg === "{PROMPT}" ? PROMPT : arg));
  const { code, stdout, stderr } = await sandbox.run(command, withPrompt, { input: stdin ? PROMPT : undefined });
  const usage = sandbox.exists(USAGE_FILE) ? JSON.stringify(sandbox.readJson(USAGE_FILE)) : "";
  model.close();
  for (const job of cleanups) job();
  if (model.outbound.length > 0) throw new Error(`${name} asked for ${model.outbound.join(", ")}.`);

  const streams = Object.entries({ err: stderr, out: stdout, usage });
  const lines = streams.flatMap(([stream, text]) => trim(text).map((line) => `${stream} ${line}`));
  return `${[...lines, `exit ${code}`].join("\n")}\n`.replaceAll(sandbox.top, "/sandbox");
}

const wanted = process.argv.slice(2);
const captures: Record<string, string> = {};
await Promise.all(
  Object.entries(SITUATIONS).map(async ([label, situation]) => {
    for (const name of situation.only ?? (Object.keys(CLIS) as CliName[])) {
      if (wanted.length && !wanted.includes(name)) continue;
      captures[`${name}.${label}.txt`] = await capture(name, situation);
      console.error(`Recorded ${name}: ${label}`);
    }
  }),
);
console.log(JSON.stringify(captures));
