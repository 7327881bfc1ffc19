import { describe, expect, test } from "vitest";
import { AGENTS } from "../../helpers/agents/presets.ts";
import { RUNTIMES } from "../../helpers/runtimes/index.ts";
import { BIN } from "../support/run.ts";
import { createSandbox, until } from "../support/sandbox.ts";
import { requireTools } from "../support/tools.ts";
import { addCli, CLIS } from "./clis.ts";
import { BILL, INPUT_TOKENS, OUTPUT_TOKENS } from "./mock/protocol.ts";
import { startMockModel, WORDS } from "./mock/server.ts";

const IS_THOROUGH = import.meta.env.MODE === "thorough";
const NAMES = Object.keys(CLIS);
const TOOLS = { js: [], ts: ["bun"], py: ["python3"], sh: ["jq"] };
const JOURNAL = ".ralph/runs/journal.jsonl";
// For each request. opencode's and pi's are from the prices in their settings, and claude's from its own list.
const COSTS = { claude: 0.00434, opencode: 0.0132, pi: 0.0132 };
const CRITERION = "greeting.txt says hello";
const NOTE = "greeted, and learned that it is short";
const README = "A greeter.\n";

/** What a model does that follows the prompt. Each command that the prompt spells out is taken from its text. */
function followPrompt(prompt, repo) {
  const quoted = (pattern) => pattern.exec(prompt)[1];
  const idIn = ([brief]) => /## (US-\d+):/.exec(brief)[1];
  const checks = [
    ...prompt
      .split("## Quality Requirements")
      .at(-1)
      .matchAll(/^- `(.+)`$/gm),
  ].map(([, check]) => check);
  return [
    { shell: quoted(/^1\. Run `(.+?)` in your shell/m) },
    { shell: quoted(/^2\. Run `(.+?)`/m) },
    { write: repo.path("greeting.txt"), content: "hello\n" },
    { read: repo.path("README.md") },
    (results) => ({ write: repo.path("README.md"), content: `${/A \w+\./.exec(results.at(-1))[0]}\nIt says hello.\n` }),
    { shell: `${checks.join(" && ")} && echo "green: $?"` },
    { write: repo.path(quoted(/add it briefly to `(.+?)`/)), content: "Greetings are in lower case.\n" },
    (results) => ({ shell: quoted(/Run `([^`]+ mark <id> passed)`/).replace("<id>", idIn(results)) }),
    (results) => {
      const subject = quoted(/The default is `(.+?)`/).replace("<id>", idIn(results));
      return { shell: `git add --all && git commit --quiet --message '${subject}'` };
    },
    { shell: `${quoted(/After the commit, run `(.+?)`/)} && ${checks[0]}` },
    (results) => ({
      shell: `echo '${idIn(results)}: ${NOTE}' >> ${quoted(/use your shell to append .*? to `(.+?)`/)}`,
    }),
  ];
}

/** Scaffolds a repo for a real CLI. Its model follows the prompt, unless it is to refuse. */
async function scaffold(context, agent, runtime, refusal) {
  requireTools(context, ...TOOLS[runtime]);
  const repo = createSandbox(context, { tools: ["node", "bash", ...TOOLS[runtime]] });
  repo.write("README.md", README);
  repo.commitAll("Start");
  const generator = await repo.run("node", [
    BIN,
    ...["--agent", agent, "--runtime", runtime, "--description", "A greeter", "--yes"],
    // A story about these must hide neither a real limit nor a real failed login, where the CLI reports them as events.
    ...["--story", agent === "continue" ? "Greet" : "Greet after a 401 login failure or a 429 rate limit"],
    ...["--criterion", CRITERION, "--check", "grep -q hello greeting.txt"],
  ]);
  expect(generator.code, generator.output).toBe(0);

  const prompt = repo.read(".ralph/prompt.md");
  const runCommand = prompt.match(/`([^`]+) mark <id> passed`/)[1];
  const model = await startMockModel(refusal ? { refusal } : { steps: (given) => followPrompt(given, repo) });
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

  // Under GitHub Actions gemini keeps most variables from its shell, the loop's among them.
  const [plain, inActions] = [{}, { GITHUB_SHA: "0".repeat(40) }];
  const nights = IS_THOROUGH
    ? RUNTIMES.map(({ name }, index) => [name, index % 2 ? plain : inActions])
    : [[first, inActions], ...(agent === "gemini" ? [[third, plain]] : [])];

  for (const [runtime, env] of nights)
    test(`follows the prompt${env.GITHUB_SHA ? " with GITHUB_SHA set" : ""} under ralph.${runtime}`, async (context) => {
      const { repo, model, prompt, events, startLoop } = await scaffold(context, agent, runtime);
      Object.assign(repo.env, env);
      const { code, output } = await startLoop().finished;

      expect([model.errors, model.outbound], output).toEqual([[], []]);
      const { conversation } = model.answered.findLast((request) => request.conversation);
      const [brief, log, , readme, , checks, , marked, , status] = conversation.results;
      expect(code, `${output}\n${conversation.results.join("\n")}`).toBe(0);
      expect(conversation.prompt).toContain(prompt.trim());
      for (const line of repo.read(".ralph/runs/brief.md").split("\n")) expect(brief).toContain(line.trim());
      expect(brief).toContain(CRITERION);
      expect(log).toContain("Start");
      expect(readme).toContain(README.trim());
      expect(checks).toContain("green: 0");
      expect(marked).toContain("US-001 is handed in. The loop checks it once you exit.");
      expect(status).toContain("working tree clean");

      const files = [AGENTS.find(({ name }) => name === agent).memoryFile, "README.md", "greeting.txt"];
      expect(events("iteration")).toMatchObject([{ outcome: "passed", attempt: 1, files }]);
      expect(repo.git("show", "HEAD:README.md")).toBe(`${README}It says hello.`);
      expect(repo.read(".ralph/progress.txt")).toMatch(
        new RegExp(`^## Codebase Patterns$.*^US-001: ${NOTE}\\n$`, "ms"),
      );
      // Where the date's mark does not get through, the subject alone tells whose commit it is.
      const [subject, date] = repo.git("log", "--format=%s%n%ci", "--", "greeting.txt").split("\n");
      const isMarked = !(agent === "gemini" && env.GITHUB_SHA);
      expect([subject, date.endsWith("+0001")]).toEqual(["feat: add the thing (US-001)", isMarked]);

      // opencode also asks for a title for its session, and leaves that request out of what it reports.
      const billed = model.answered.filter((request) => agent !== "opencode" || request.conversation).length;
      expect(billed).toBe(followPrompt(prompt, repo).length + 1);
      const usage = {
        inputTokens: billed * INPUT_TOKENS,
        cachedTokens: billed * BILL.cacheRead,
        outputTokens: billed * OUTPUT_TOKENS,
        costUsd: COSTS[agent] && expect.closeTo(billed * COSTS[agent], 6),
      };
      expect(events("iteration")[0].usage).toEqual(agent === "continue" ? undefined : usage);

      for (const line of WORDS.last.split("\n")) expect(output).toContain(line);
      if (agent !== "continue") {
        expect(output).toMatch(/> \w+: .*cat .ralph\/runs\/brief.md/);
        expect(output).toMatch(/> (write|write_file|create|add): \S*greeting.txt/i);
      }
      expect(output).not.toContain('"type"');
    });

  test(`stops ralph.${second} at a 401, with the remedy`, async (context) => {
    const { model, events, startLoop } = await scaffold(context, agent, second, "bad-key");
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
    const { repo, model, events, startLoop } = await scaffold(context, agent, third, "rate-limit");
    const loop = startLoop();
    await until(() => events("wait").length > 0 || loop.child.exitCode !== null, "the wait");
    repo.write(".ralph/.stop", "");
    const { code, output } = await loop.finished;

    // gemini suggests a minute, and the loop adds a second.
    expect(events("wait")[0], output).toMatchObject({ reason: "rate-limited", seconds: agent === "gemini" ? 61 : 30 });
    expect(events("iteration")[0]).toMatchObject({ outcome: "rate-limited" });
    expect(code).toBe(0);
    expect(model.outbound).toEqual([]);
  });
});
