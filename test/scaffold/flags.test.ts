import { expect, test, vi } from "vitest";
import { FLAGS } from "../../generators/flags.ts";
import { readCommandLine } from "../../generators/interview/command-line.ts";
import { parseAgentCommand } from "../../helpers/agents/command-line.ts";
import { AGENTS } from "../../helpers/agents/presets.ts";
import { readPrompt } from "../../helpers/scaffold/prompt/index.ts";
import { createProject, SCAFFOLD } from "../support/project.ts";

const read = (argv, kind = "bin") => readCommandLine({ argv, kind });

test.for([
  ["", false, ""],
  ["--amend", true, ""],
  ["--amend add login flow with OAuth + 2FA", true, "add login flow with OAuth + 2FA"],
  ["init ralph for my CLI tool", false, "init ralph for my CLI tool"],
  ["--AMEND should not match", false, "--AMEND should not match"],
  ["cool it by -15 -- --amend degrees", true, "cool it by -15 degrees"],
])("%j gives amend=%s and the hint %j", ([line, amend, hint]) => {
  const { answers, words } = read(line.split(" "));
  expect([answers.amend ?? false, words.join(" ")]).toEqual([amend, hint]);
});

test.for([
  ["--agnet x", "Unknown flag --agnet. Did you mean --agent?"],
  ["--rebuild", "Did you mean --rebuild-meta?"],
  ["--DRY-RUN", "Did you mean --dry-run?"],
  ["--criteria x", "Did you mean --criterion?"],
  ["--constructor", "Unknown flag --constructor."],
  ["-z", "Unknown flag -z. --help lists the flags."],
  ["--story", "--story needs a value"],
  ["--story --yes", 'If "--yes" is meant as one, write --story=--yes.'],
  ["--yes=no", "--yes takes no value."],
  ["--agent aider", '--agent "aider" must be claude, copilot, gemini,'],
  ["--runtime go", "must be js, ts, py or sh"],
  ["--method bdd", "must be plain or tdd"],
  ["--max-iterations 0", "must be a whole number, 1 or more"],
  ["--budget-tokens 1e6", "must be a whole number"],
  ["--budget-usd 1,5", "must be an amount above 0"],
  ["--branch a..b", "is not a branch name that git accepts"],
  ["--description=", "--description must not be empty"],
  ["--check a\nb", '--check "a\\nb" must be one line'],
  ["--criterion x --story y", "--criterion belongs to the --story before it"],
  ["--check x --no-checks", "--check and --no-checks contradict each other"],
  ["--no-roles --roles", "--roles and --no-roles contradict each other"],
  ["--cwd x", "Unknown flag --cwd."],
])("%j is refused with %j", ([line, message]) => {
  expect(() => read(line.split(" "))).toThrow(message);
});

test.for(["--force --on-conflict amend", "--amend --rebuild-meta", "--agent claude --agent-command x"])(
  "%j contradicts itself",
  async (line, context) => {
    const project = createProject(context);
    await project.refuses(() => project.ralph(line.split(" ")), "contradict each other");
  },
);

test("criteria and descriptions belong to the story before them, and may start with a dash", () => {
  const argv = ["--story", "A", "--criterion", "--help prints the usage", "--criterion=--x", "--story", "B"];
  expect(read([...argv, "--story-description", "More"]).answers.stories).toEqual([
    { title: "A", acceptanceCriteria: ["--help prints the usage", "--x"] },
    { title: "B", description: "More" },
  ]);
});

test("a hint that starts with a dash hides no flag after it", () => {
  expect(read(["- add sign-in", "-f is for force", "--project", "p"])).toEqual({
    answers: { project: "p" },
    words: ["- add sign-in", "-f is for force"],
  });
});

test("Plop's own flags and the generator's name are not ours to read", () => {
  const argv = "--plopfile p.mjs --cwd=here -t ralph --no-progress -fy --dest there -- --story ralph a hint".split(" ");
  expect(read(argv, "plop")).toEqual({
    answers: { force: true, yes: true, dest: "there", stories: [{ title: "ralph" }] },
    words: ["a", "hint"],
  });
  expect(() => read(["ralph", "--verbose"], "plop")).toThrow("Unknown flag --verbose.");
});

test("another program's own flags are passed over with their values, but a slip for one of ours is not", () => {
  const argv = "ralph --verbose --config ci.json --source x --project p -q".split(" ");
  expect(read(argv, "program")).toEqual({ answers: { project: "p" }, words: [] });
  expect(() => read(["ralph", "--dryrun"], "program")).toThrow("Did you mean --dry-run?");
});

test.for([
  [["gemini", "py", "A todo CLI"], "gemini", "py", "A todo CLI"],
  [["codex", "sh", "a", "tea", "shop"], "codex", "sh", "a tea shop"],
  [["_", "py", "A shop"], "claude", "py", "A shop"],
  [["gemini", "py", "A shop", "--agent", "codex"], "codex", "py", "A shop"],
  [["gemini", "chat", "client"], "claude", "js", "gemini chat client"],
])("%j gives %s on %s for %j", async ([words, agent, runtime, description], context) => {
  const project = createProject(context);
  await project.ralph([...words, "--yes", "--story", "One"]);
  expect(project.prd()).toMatchObject({ description, runner: { command: agent } });
  expect(project.exists(`.ralph/ralph.${runtime}`)).toBe(true);
});

test("prompts that were bypassed are not asked", async (context) => {
  const project = createProject(context);
  const rest = "--audience a --story s --no-checks --branch b --project p --method plain".split(" ");
  expect((await project.ralph(["gemini", "py", "A shop", ...rest], [[/Looks good/, "y"]])).code).toBe(0);
});

test("--help lists the flags, needs no repo, and wins over a bad flag", async (context) => {
  const project = createProject(context, { init: false });
  const [scaffold, amend] = [await project.ralph(["--nonsense", "--help"]), await project.amend(["-yh"])];
  expect([scaffold.code, amend.code]).toEqual([0, 0]);
  for (const { flag } of Object.values(FLAGS)) expect(scaffold.stdout).toContain(`${flag} `);
  expect(scaffold.stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
  expect(amend.stdout).toContain("--criterion <TEXT>");
  expect(amend.stdout).not.toContain("--agent");
  expect(project.tree()).toEqual({});
});

test("with no terminal, an open question is an error that names its flag", async (context) => {
  const project = createProject(context);
  const refuses = (line, error) => project.refuses(() => project.ralph(line.split(" ")), error);
  await refuses("--story s", "Pass --agent NAME, or --yes");
  await refuses("--yes --story s", "Pass --description TEXT.");
  await refuses("--yes --description d", "Pass --story TITLE or --from PATH.");
  await refuses("--yes --agent custom", "Pass --agent-command COMMAND.");
  const all = "--agent claude --runtime js --description d --audience a --story s --no-checks --branch b --project p";
  await refuses(`${all} --method tdd`, "approval of the draft. Pass --yes.");
});

test("the audience extends the description, and limits go under loop", async (context) => {
  const project = createProject(context);
  await project.scaffold(
    ..."--audience Cooks --max-iterations 25 --budget-usd 7.50 --budget-tokens 2_000_000".split(" "),
  );
  expect(project.prd().description).toBe("A todo list. Cooks");
  expect(project.prd().loop).toEqual({ maxIterations: 25, budgetUsd: 7.5, budgetTokens: 2_000_000 });
});

test.for(AGENTS)("the $name preset gives its runner, memory file and install hint", async (agent, context) => {
  const project = createProject(context);
  const { stdout, stderr } = await project.scaffold("--agent", agent.name);
  expect(project.prd().runner).toEqual(agent.runner);
  expect(readPrompt(project.read(".ralph/prompt.md")).memoryFiles).toEqual([agent.memoryFile]);
  expect(stderr).toContain(agent.install);
  expect(stdout).toContain("without asking permission");
});

test("the default agent and runtime are the first that are on PATH", async (context) => {
  const project = createProject(context, { tools: [] });
  for (const name of ["codex", "cn", "bun"]) project.addProgram(name, "");
  await project.scaffold();
  expect(project.prd().runner.command).toBe("codex");
  expect(project.exists(".ralph/ralph.ts")).toBe(true);
});

test.for([
  [`my-agent --say 'a b' "$HOME" * ~ {PROMPT} -v`, ["--say", "a b", "$HOME", "*", "~", "{PROMPT}", "-v"], "AGENTS.md"],
  ["my-agent", ["{PROMPT}"], "AGENTS.md"],
  ["my-agent -f {PROMPT_FILE}", ["-f", "{PROMPT_FILE}"], "AGENTS.md"],
  ["/opt/claude -p {PROMPT}", ["-p", "{PROMPT}"], "CLAUDE.md"],
])("the custom command %j is split into words and not expanded", async ([command, args, memoryFile], context) => {
  const project = createProject(context);
  await project.scaffold("--agent", "custom", "--agent-command", command);
  expect(project.prd().runner).toEqual({ command: command.split(" ")[0], args });
  expect(readPrompt(project.read(".ralph/prompt.md")).memoryFiles).toEqual([memoryFile]);
});

test.for([
  ["codex exec --yolo -", ["codex", "exec", "--yolo", "-"], true],
  ["bot run < {prompt}", ["bot", "run"], true],
  ["bot -p {PROMPT} -o -", ["bot", "-p", "{PROMPT}", "-o", "-"]],
  ["droid exec -f {prompt}", ["droid", "exec", "-f", "{PROMPT_FILE}"]],
  ['opencode run "$(cat {prompt})"', ["opencode", "run", "{PROMPT}"]],
  [String.raw`claude -p \"\$(cat {prompt})\" -v`, ["claude", "-p", "{PROMPT}", "-v"]],
  ['bot $(cat "{prompt}")', ["bot", "{PROMPT}"]],
  ['bot "$(< {prompt})"', ["bot", "{PROMPT}"]],
  ["bot `cat {prompt}`", ["bot", "{PROMPT}"]],
  [String.raw`C:\tools\agent.exe`, ["C:\\tools\\agent.exe", "{PROMPT}"]],
  [String.raw`C:\\tools\\agent.exe`, ["C:\\tools\\agent.exe", "{PROMPT}"]],
  [
    String.raw`"C:\Program Files\a.exe" --in=D:\$x\ "E:\y z\"`,
    ["C:\\Program Files\\a.exe", "--in=D:\\$x\\", "E:\\y z\\", "{PROMPT}"],
  ],
  [
    String.raw`\\server\share\a.exe ..\node_modules\.bin\b`,
    ["\\\\server\\share\\a.exe", "..\\node_modules\\.bin\\b", "{PROMPT}"],
  ],
  [String.raw`my\ bot 'C:\x' \"a\" "b\"c"`, ["my bot", "C:\\x", '"a"', 'b"c', "{PROMPT}"]],
])("the custom command %s runs %j", ([line, [command, ...args], stdin]) => {
  expect(parseAgentCommand(line)).toEqual({ runner: { command, args, stdin } });
});

test.for([
  ["", "must start with a program"],
  ["a 'b", "a quote that is not closed"],
  ["a ''", "an empty argument"],
  ["KEY=1 a", "start it with: env KEY=1"],
  ["a {PROMPT} | tee log", "| would not work"],
  ["a --prompt={PROMPT}", "only as whole arguments"],
])("the custom command %j is refused", ([command, message]) => {
  expect(() => read(["--agent-command", command])).toThrow(message);
});

test.skipIf(process.platform === "win32").for([
  [["--agent", "claude"], 0, "as root", true],
  [["--agent", "claude"], 1000, "as root", false],
  [["--agent", "opencode"], 1000, "its own hosted model", true],
  [["--agent", "continue"], 1000, "ignores --model", false],
  [["--agent-command", "cn --model x -p"], 1000, "ignores --model", true],
  [["--agent-command", "opencode run --model=x"], 1000, "provider/model", true],
  [["--agent-command", "opencode run -m a/x"], 1000, "provider/model", false],
])("%j as user %i: a warning about %j is %s", async ([flags, user, trap, isGiven], context) => {
  const project = createProject(context);
  vi.spyOn(process, "getuid").mockReturnValue(user);
  expect((await project.ralph([...SCAFFOLD, ...flags, "--dry-run"])).stderr.includes(trap)).toBe(isGiven);
});

test("sh on Windows gets a warning, and so does each program that it lacks", async (context) => {
  const project = createProject(context);
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  const { stderr } = await project.ralph([...SCAFFOLD, "--runtime", "sh", "--dry-run"]);
  expect(stderr).toContain("needs Git Bash or WSL");
  expect(stderr).toContain("jq is not on PATH");
});
