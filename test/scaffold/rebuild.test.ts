import * as fs from "node:fs";
import { expect, test } from "vitest";
import { presetNamed } from "../../helpers/agents/chosen.ts";
import { readPrompt } from "../../helpers/scaffold/prompt/index.ts";
import { AMEND, createProject, SCAFFOLD } from "../support/project.ts";

const REBUILD = ["--rebuild-meta", "--yes"];
const promptOf = (project) => readPrompt(project.read(".ralph/prompt.md"));
const archived = (project, name) =>
  fs.readdirSync(project.path(".ralph/archive")).map((folder) => project.read(`.ralph/archive/${folder}/${name}`));

test("with no flag it takes a newer driver and keeps everything else, to the byte", async (context) => {
  const project = createProject(context);
  await project.scaffold(..."--agent gemini --runtime ts --check a --check b --method tdd --roles".split(" "));
  project.editPrd((prd) => {
    prd.userStories[0].status = "passed";
    prd.runner.args.push("--model", "mine");
  });
  project.write(".ralph/progress.txt", "no heading, but hours of learning");
  const before = project.tree();
  project.write(".ralph/ralph.ts", "an older driver");
  expect((await project.ralph(REBUILD)).code).toBe(0);
  expect(project.tree()).toEqual(before);
  expect(promptOf(project)).toMatchObject({ checks: ["a", "b"], method: "tdd", roles: true });
});

test("it lists only the files that would change, a driver that lost its mode included", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  const listed = async () => /Files\n((?: {2}.*\n)+)/.exec((await project.ralph(REBUILD)).stdout)[1];
  expect(await listed()).toBe("  All are up to date.\n");
  project.write(".ralph/RUNBOOK.md", "an older runbook");
  expect(await listed()).toBe("  update  .ralph/RUNBOOK.md\n");
  if (process.platform === "win32") return;
  fs.chmodSync(project.path(".ralph/ralph.js"), 0o644);
  expect(await listed()).toBe("  update  .ralph/ralph.js\n");
});

test("flags change the settings, and the stories and unknown fields stay", async (context) => {
  const project = createProject(context);
  await project.scaffold("--check", "old", "--roles", "--method", "tdd", "--max-iterations", "5");
  project.editPrd((prd) => Object.assign(prd, { owner: "me" }));
  const before = project.prd();
  const flags =
    "--agent gemini --runtime ts --check new --no-roles --method plain --budget-usd 3 --branch b --project p";
  await project.ralph([...REBUILD, ...flags.split(" ")]);
  expect(project.prd()).toEqual({
    ...before,
    project: "p",
    branchName: "b",
    runner: expect.objectContaining({ command: "gemini" }),
    loop: { maxIterations: 5, budgetUsd: 3 },
  });
  expect(promptOf(project)).toMatchObject({
    checks: ["new"],
    memoryFiles: ["GEMINI.md"],
    method: "plain",
    roles: false,
  });
  expect(fs.readdirSync(project.path(".ralph")).sort()).toEqual([
    ".gitattributes",
    ".prettierrc",
    "RUNBOOK.md",
    "progress.txt",
    "prompt.md",
    "ralph.ts",
  ]);
});

test("a prompt that the user edited is archived first", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  const edited = `Always use tabs.\n${project.read(".ralph/prompt.md")}`;
  project.write(".ralph/prompt.md", edited);
  expect((await project.ralph(REBUILD)).stderr).toContain("so it is archived");
  expect(archived(project, "prompt.md")).toEqual([edited]);
  expect(project.read(".ralph/prompt.md")).not.toContain("Always use tabs.");
});

test("it restores what a fresh clone lacks, and asks only what the scaffold no longer tells", async (context) => {
  const project = createProject(context);
  await project.scaffold("--check", "make");
  const whole = project.tree();
  project.remove(".ralph/progress.txt");
  project.write(".ralph/ralph.py", "a second driver");
  await project.refuses(() => project.ralph(REBUILD), "Pass --runtime");
  await project.ralph([...REBUILD, "--runtime", "js"]);
  expect(project.tree()).toEqual(whole);
  project.remove(".ralph");
  await project.ralph(
    ["--rebuild-meta"],
    [
      [/Which runtime/, "js"],
      [/Quality check/, ["make"]],
      [/Rebuild/, "y"],
    ],
  );
  expect(project.tree()).toEqual(whole);
});

test("it refuses what it cannot do, and writes nothing on a dry run or a no", async (context) => {
  const project = createProject(context);
  await project.refuses(() => project.ralph(REBUILD), "--rebuild-meta requires an existing prd.json");
  await project.scaffold();
  await project.refuses(() => project.ralph([...REBUILD, ...SCAFFOLD]), "cannot honour --story");
  await project.refuses(() => project.ralph([...REBUILD, "--force"]), "cannot honour --force");
  await project.refuses(() => project.ralph(["--rebuild-meta", "--runtime", "ts"]), "Pass --yes");
  await project.refuses(() => project.ralph(["--rebuild-meta", "--runtime", "ts"], [[/Rebuild/, "n"]]), "Cancelled");
  const before = project.tree();
  expect((await project.ralph([...REBUILD, "--runtime", "ts", "--dry-run"])).stdout).toContain(
    "create  .ralph/ralph.ts",
  );
  expect(project.tree()).toEqual(before);
});

/** The shape of what meta-ralph writes, in words of our own. */
function writeMetaRalphScaffold(project, fields) {
  const story = { id: "US-001", title: "Old", description: "Old", acceptanceCriteria: ["Done"], priority: 1 };
  const userStories = [{ ...story, status: "passed", notes: "" }];
  project.write(
    "prd.json",
    JSON.stringify({ project: "p", branchName: "ralph/p", description: "d", ...fields, userStories }),
  );
  const checks = "- `node -e \"JSON.parse(require('fs').readFileSync('prd.json','utf8'))\"`\n- `npm test`";
  project.write(
    ".ralph/prompt.md",
    `# Agent\n\nUpdate AGENTS.md.\n\n## Quality Requirements\n\n${checks}\n- Keep it small\n`,
  );
  project.write(".ralph/ralph.js", "// an old driver\n", 0o644);
  project.write(".ralph/package.json", '{"type": "commonjs"}\n');
  project.write(".ralph/RUNBOOK.md", "# Runbook\n");
  project.write(".ralph/progress.txt", "## Codebase Patterns\n- learned\n");
}

test("a scaffold that meta-ralph made can be amended and rebuilt as it is", async (context) => {
  const project = createProject(context);
  const runner = { command: "copilot", args: ["--yolo", "--allow-tools", "--prompt", "{PROMPT}"] };
  writeMetaRalphScaffold(project, { runner });
  const oldPrompt = project.read(".ralph/prompt.md");
  expect((await project.amend(AMEND)).output).toMatch(
    /--rebuild-meta` fixes them.*Detected: agent=copilot, runtime=js/s,
  );
  const { code, stderr } = await project.ralph(REBUILD);
  expect(code).toBe(0);
  expect(stderr).toContain("so the runner becomes: copilot --yolo --prompt {PROMPT}");
  expect(project.prd().runner).toEqual(presetNamed("copilot").runner);
  expect(project.prd()).toMatchObject({ userStories: [{ status: "passed" }, { id: "US-002" }] });
  expect(promptOf(project)).toMatchObject({ checks: ["npm test"], memoryFiles: ["AGENTS.md"], edited: false });
  expect(archived(project, "prompt.md")).toEqual([oldPrompt]);
  expect(project.read(".ralph/progress.txt")).toContain("- learned");
});

test("--agent gives a runner to a backlog from before there were any", async (context) => {
  const project = createProject(context);
  writeMetaRalphScaffold(project, {});
  await project.refuses(() => project.ralph(REBUILD), "missing the required runner block");
  await project.ralph([...REBUILD, "--agent", "codex"]);
  expect(project.prd().runner.command).toBe("codex");
});

test.for([
  ["gemini", "-p {PROMPT} --yolo", presetNamed("gemini").runner.args.join(" ")],
  ["copilot", "--yolo --allow-tools --model m --prompt {PROMPT}", "--yolo --model m --prompt {PROMPT}"],
  ["claude", "-p {PROMPT} --dangerously-skip-permissions", "-p {PROMPT} --dangerously-skip-permissions"],
  ["bot", "--allow-tools {PROMPT}", "--allow-tools {PROMPT}"],
])("a rebuild leaves `%s %s` as %j", async ([command, before, after], context) => {
  const project = createProject(context);
  writeMetaRalphScaffold(project, { runner: { command, args: before.split(" ") } });
  expect((await project.ralph(REBUILD)).stderr.includes("the runner becomes")).toBe(before !== after);
  expect(project.prd().runner).toEqual({ command, args: after.split(" ") });
});

test("meta-ralph's lock is a folder, and the advice for it works", async (context) => {
  const project = createProject(context);
  writeMetaRalphScaffold(project, { runner: { command: "claude", args: ["{PROMPT}"] } });
  project.write(".ralph/.lock/pid", "1");
  await project.refuses(() => project.ralph(REBUILD), "ralph driver appears to be running");
  const { stderr } = await project.refuses(() => project.amend(AMEND), "ralph driver appears to be running");
  await project.run("sh", ["-c", /`(rm .*)`/.exec(stderr)[1]]);
  expect((await project.amend(AMEND)).code).toBe(0);
});

test.for([
  `python -c "import json; json.load(open('prd.json'))"`,
  `python3 -c "import json; json.load(open('prd.json'))"`,
  `uv run --no-project python -c "import json; json.load(open('prd.json'))"`,
])("the older validity check %s does not become one of the project's checks", async (older, context) => {
  const project = createProject(context);
  await project.scaffold("--runtime", "py", "--check", "pytest");
  const fresh = project.read(".ralph/prompt.md");
  project.write(".ralph/prompt.md", fresh.replace(/python3 -c .*"/, older));
  await project.ralph(REBUILD);
  expect(project.read(".ralph/prompt.md")).toBe(fresh);
});

test("the audience is replaced and never appended again, and outlives a new description", async (context) => {
  const project = createProject(context);
  await project.scaffold("--audience", "For cooks");
  const after = async (...flags) => {
    await project.ralph([...REBUILD, ...flags]);
    return project.prd().description;
  };
  expect(await after()).toBe("A todo list. For cooks");
  expect(await after("--audience", "For cooks")).toBe("A todo list. For cooks");
  expect(await after("--audience", "For bakers")).toBe("A todo list. For bakers");
  expect(await after("--description", "A menu")).toBe("A menu. For bakers");
  // An earlier release stored only the description.
  project.editPrd((prd) => delete prd.audience);
  expect(await after("--audience", "For bakers")).toBe("A menu. For bakers");
  expect(await after("--audience", "")).toBe("A menu.");

  project.editPrd((prd) => Object.assign(prd, { audience: "menu." }));
  const own = project.read("prd.json");
  await after();
  expect(project.read("prd.json")).toBe(own);
});
