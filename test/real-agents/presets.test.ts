import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { AGENTS } from "../../helpers/agents.ts";
import { RUNTIMES } from "../../helpers/runtimes.ts";
import { createSandbox, until } from "../support/sandbox.ts";
import { PROJECT_ROOT, requireTools } from "../support/tools.ts";
import { addCli, CLIS } from "./clis.ts";
import { BILL, INPUT_TOKENS, OUTPUT_TOKENS } from "./mock/protocol.ts";
import { startMockModel, WORDS } from "./mock/server.ts";

const NAMES = Object.keys(CLIS);
const TOOLS = { js: [], ts: ["bun"], py: ["python3"], sh: ["jq"] };
const JOURNAL = ".ralph/runs/journal.jsonl";
// opencode's is from the prices in its settings, and claude's from its own list.
const COSTS = { claude: 0.00868, opencode: 0.0264 };

/** Scaffolds a repo for a real CLI, whose model follows the script that is made from the generated prompt. */
async function scaffold(context, agent, runtime, scriptFor) {
  requireTools(context, ...TOOLS[runtime]);
  const repo = createSandbox(context, { tools: ["node", "bash", ...TOOLS[runtime]] });
  repo.write("README.md", "A greeter.\n");
  repo.commitAll("Start");
  const generator = await repo.run("node", [
    join(PROJECT_ROOT, "cli", "plop-ralph.mjs"),
    ...["--agent", agent, "--runtime", runtime, "--description", "A greeter", "--yes"],
    // A story about these must hide neither a real limit nor a real failed login, where the CLI reports them as events.
    ...["--story", agent === "continue" ? "Greet" : "Greet after a 401 login failure or a 429 rate limit"],
    ...["--check", "grep -q hello greeting.txt"],
  ]);
  expect(generator.code, generator.output).toBe(0);

  const prompt = repo.read(".ralph/prompt.md");
  const runCommand = prompt.match(/`([^`]+) mark <id> passed`/)[1];
  const model = await startMockModel(scriptFor(runCommand));
  context.onTestFinished(model.close);
  addCli(repo, agent, model.url);
  const events = (name) =>
    (repo.exists(JOURNAL) ? repo.read(JOURNAL).split("\n").slice(0, -1) : [])
      .map((line) => JSON.parse(line))
      .filter(({ event }) => event === name);
  const [program, ...args] = runCommand.split(" ");
  return { repo, model, prompt, events, startLoop: () => repo.start(program, args) };
}

describe.for(NAMES)("%s", { concurrent: true }, (agent) => {
  // Each CLI meets three of the four drivers.
  const [first, second, third] = [0, 1, 2].map(
    (turn) => RUNTIMES[(NAMES.indexOf(agent) + turn) % RUNTIMES.length].name,
  );

  test(`takes a story to passed under ralph.${first}`, async (context) => {
    const { repo, model, prompt, events, startLoop } = await scaffold(context, agent, first, (runCommand) => ({
      command: [
        "echo hello > greeting.txt",
        `${runCommand} mark "$RALPH_STORY_ID" passed`,
        "git add --all",
        "git commit --quiet --message 'feat: US-001 - Greet'",
      ].join(" && "),
    }));
    const { code, output } = await startLoop().finished;

    expect(code, output).toBe(0);
    expect(repo.readJson("prd.json").userStories[0].status).toBe("passed");
    expect(repo.git("log", "--format=%s", "--", "greeting.txt")).toBe("feat: US-001 - Greet");
    expect(events("iteration")).toMatchObject([{ outcome: "passed", attempt: 1, files: ["greeting.txt"] }]);
    expect(model.outbound).toEqual([]);

    // opencode also asks for a title for its session, and leaves that request out of what it reports.
    const billed = model.answered.filter(({ turn }) => agent !== "opencode" || turn !== "aside");
    expect(billed.map(({ turn }) => turn)).toEqual(["first", "after-tool"]);
    expect(JSON.stringify(JSON.parse(billed[0].body))).toContain(JSON.stringify(prompt.trim()).slice(1, -1));
    const usage = {
      inputTokens: billed.length * INPUT_TOKENS,
      cachedTokens: billed.length * BILL.cacheRead,
      outputTokens: billed.length * OUTPUT_TOKENS,
      costUsd: COSTS[agent],
    };
    expect(events("iteration")[0].usage).toEqual(agent === "continue" ? undefined : usage);

    for (const line of WORDS["after-tool"].split("\n")) expect(output).toContain(line);
    if (agent !== "continue") expect(output).toMatch(/> \w+: .*echo hello > greeting.txt/);
    expect(output).not.toContain('"type"');
  });

  test(`stops ralph.${second} at a 401, with the remedy`, async (context) => {
    const { model, events, startLoop } = await scaffold(context, agent, second, () => ({ refusal: "bad-key" }));
    const { code, output } = await startLoop().finished;

    expect(events("run-end"), output).toMatchObject([{ reason: "login" }]);
    expect(code).toBe(1);
    expect(events("wait")).toEqual([]);
    expect(output).toContain(AGENTS.find(({ name }) => name === agent).login);
    expect(model.outbound).toEqual([]);
  });

  // cn retries a 429 for nearly two minutes, and has no setting for that. A capture of it is replayed instead.
  if (agent === "continue") return;
  test(`makes ralph.${third} wait at a 429`, async (context) => {
    const { repo, model, events, startLoop } = await scaffold(context, agent, third, () => ({ refusal: "rate-limit" }));
    const loop = startLoop();
    await until(() => events("wait").length > 0 || loop.child.exitCode !== null, "the wait");
    repo.write(".ralph/.stop", "");
    const { code, output } = await loop.finished;

    expect(events("wait")[0], output).toMatchObject({ reason: "rate-limited", seconds: 30 });
    expect(events("iteration")[0]).toMatchObject({ outcome: "rate-limited" });
    expect(code).toBe(0);
    expect(model.outbound).toEqual([]);
  });
});
