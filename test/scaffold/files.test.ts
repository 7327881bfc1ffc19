import * as fs from "node:fs";
import { join } from "node:path";
import * as prettier from "prettier";
import { expect, test, vi } from "vitest";
import { AGENTS } from "../../helpers/agents/presets.ts";
import { readPrompt } from "../../helpers/scaffold/prompt/index.ts";
import { AMEND, createProject, SCAFFOLD, treeOf } from "../support/project.ts";
import { PROJECT_ROOT, requireTools } from "../support/tools.ts";

const IGNORED = ["progress.txt", ".lock", ".complete", ".commit-failure", ".stop"].map((name) => `.ralph/${name}\n`);
const BLOCK = `# ralph runtime files\n${IGNORED.join("")}`;
const MEMORY = { claude: "CLAUDE.md", copilot: "AGENTS.md", gemini: "GEMINI.md" };
const RUNTIMES = {
  sh: ["bash .ralph/ralph.sh", "jq empty prd.json"],
  ts: ["bun run .ralph/ralph.ts", 'bun -e "JSON.parse('],
  js: ["node .ralph/ralph.js", 'node -e "JSON.parse('],
  py: ["python3 .ralph/ralph.py", 'python3 -c "import json'],
};
const EXTRA_FILES = { js: [".ralph/package.json"], sh: [".ralph/.editorconfig", ".ralph/.shellcheckrc"] };
const PAIRS = Object.keys(RUNTIMES).map((runtime, index) => [Object.keys(MEMORY)[index % 3], runtime]);

test.for(PAIRS)("%s on %s writes exactly the promised files", async ([agent, runtime], context) => {
  const project = createProject(context);
  project.addProgram("python3", "");
  const { stdout } = await project.scaffold("--agent", agent, "--runtime", runtime, "--check", "make test");
  const driver = `.ralph/ralph.${runtime}`;
  const [runCommand, validityCheck] = RUNTIMES[runtime];
  const files = [".gitignore", ".ralph", ".ralph/RUNBOOK.md", ".ralph/progress.txt", ".ralph/prompt.md", "prd.json"];
  files.push(".ralph/.gitattributes", ".ralph/.prettierrc");

  expect(Object.keys(project.tree()).sort()).toEqual([...files, driver, ...(EXTRA_FILES[runtime] ?? [])].sort());
  expect(project.prd()).toEqual({
    project: "repo",
    branchName: "ralph/a-todo-list",
    description: "A todo list",
    runner: AGENTS.find(({ name }) => name === agent).runner,
    userStories: [
      {
        id: "US-001",
        title: "Add a task",
        description: "Add a task",
        acceptanceCriteria: ["It is saved"],
        priority: 1,
        status: "todo",
      },
    ],
  });
  expect(project.read(driver)).toBe(fs.readFileSync(join(PROJECT_ROOT, `templates/ralph/ralph.${runtime}`), "utf8"));
  if (process.platform !== "win32") expect(fs.statSync(project.path(driver)).mode & 0o100).toBe(0o100);
  expect(readPrompt(project.read(".ralph/prompt.md"))).toMatchObject({
    checks: ["make test"],
    memoryFiles: [MEMORY[agent]],
  });
  expect(project.read(".ralph/prompt.md")).toContain(`- \`${validityCheck}`);
  expect(project.read(".ralph/RUNBOOK.md")).toContain(runCommand);
  expect(project.read(".ralph/progress.txt")).toBe("## Codebase Patterns\n");
  expect(project.read(".gitignore")).toBe(BLOCK);
  expect(Object.values(project.tree()).join("")).not.toContain("\r");
  expect(stdout).toContain("✅ Scaffolded ralph loop for repo.");
  expect(stdout.split("\n   plop-ralph run\n")[1]).toContain(`\n   ${runCommand}\n`);
  const attributes = project.git("check-attr", "linguist-generated", "--", driver, ...files).split("\n");
  expect(attributes.filter((line) => line.endsWith(": set")).map((line) => line.split(":")[0])).toEqual([
    driver,
    ".ralph/RUNBOOK.md",
    ".ralph/.gitattributes",
    ".ralph/.prettierrc",
  ]);
});

test("the same answers give the same bytes, which Prettier accepts", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  const first = project.tree();
  for (const file of ["prd.json", ".ralph/package.json"]) {
    expect(await prettier.check(project.read(file), { filepath: file }), file).toBe(true);
  }
  for (const path of ["prd.json", ".ralph", ".gitignore"]) project.remove(path);
  await project.scaffold();
  expect(project.tree()).toEqual(first);
});

test("no agent, driver or check is ever started", async (context) => {
  const project = createProject(context);
  for (const name of ["claude", "bun", "my-check"]) project.addProgram(name, `touch "${project.top}/started"`);
  const { output } = await project.scaffold("--runtime", "ts", "--check", "my-check");
  expect(output).not.toContain("not on PATH");
  expect(fs.existsSync(join(project.top, "started"))).toBe(false);
});

test("what is on PATH changes the command that is printed, and no byte of a file", async (context) => {
  const project = createProject(context);
  const trees = [];
  for (const [program, command] of [
    ["python", "python"],
    ["python3", "python3"],
    ["uv", "uv run"],
  ]) {
    project.addProgram(program, "");
    expect((await project.scaffold("--runtime", "py")).stdout).toContain(`   ${command} .ralph/ralph.py\n`);
    trees.push(project.tree());
    for (const path of ["prd.json", ".ralph", ".gitignore"]) project.remove(path);
  }
  expect(trees).toEqual(Array(3).fill(trees[0]));
  expect(trees[0][".ralph/prompt.md"]).not.toContain("uv run");
});

test("the py validity check reads any prd.json, whatever the default encoding", async (context) => {
  requireTools(context, "python3");
  const project = createProject(context, { tools: ["python3"] });
  await project.scaffold("--runtime", "py", "--description", "A “curly” list");
  const check = /- `(python3 -c .*)`/.exec(project.read(".ralph/prompt.md"))[1];
  const env = { LC_ALL: "C", PYTHONUTF8: "0", PYTHONCOERCECLOCALE: "0" };
  expect(await project.run("sh", ["-c", check], { env })).toMatchObject({ code: 0, output: "" });
  project.write("prd.json", "{");
  expect((await project.run("sh", ["-c", check], { env })).code).toBe(1);
});

test("the sh driver keeps its LF in a checkout that converts to CRLF", async (context) => {
  const project = createProject(context);
  await project.scaffold("--runtime", "sh");
  project.commitAll("Scaffold");
  project.remove(".ralph");
  project.git("-c", "core.autocrlf=true", "checkout", "--", ".");
  expect(project.read(".ralph/RUNBOOK.md")).toContain("\r\n");
  expect(project.read(".ralph/ralph.sh")).not.toContain("\r\n");
  await project.ralph(["--rebuild-meta", "--yes", "--runtime", "js"]);
  expect(project.exists(".ralph/.shellcheckrc")).toBe(false);
});

test("the user's own attributes and settings are kept", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  const ours = project.read(".ralph/.gitattributes");
  for (const name of ["gitattributes", "prettierrc", "shellcheckrc"]) project.write(`.ralph/.${name}`, "# mine");
  for (const runtime of ["sh", "js"]) await project.ralph(["--rebuild-meta", "--yes", "--runtime", runtime]);
  expect(project.read(".ralph/.gitattributes")).toBe(`# mine\n${ours}`);
  expect([project.read(".ralph/.prettierrc"), project.read(".ralph/.shellcheckrc")]).toEqual(["# mine", "# mine"]);
});

test.for([
  ["claude", [], "CLAUDE.md"],
  ["claude", ["AGENTS.md"], "AGENTS.md"],
  ["claude", ["AGENTS.md", "CLAUDE.md"], "CLAUDE.md"],
  ["opencode", ["CLAUDE.md"], "CLAUDE.md"],
  ["continue", ["CLAUDE.md"], "CLAUDE.md"],
  ["continue", ["AGENTS.md", "CLAUDE.md"], "AGENTS.md"],
  ["codex", ["CLAUDE.md"], "AGENTS.md"],
  ["gemini", ["AGENTS.md"], "GEMINI.md"],
])("%s in a repo with %j is given the memory file %s", async ([agent, present, memoryFile], context) => {
  const project = createProject(context);
  for (const file of present) project.write(file, "Use tabs.");
  await project.scaffold("--agent", agent);
  expect(readPrompt(project.read(".ralph/prompt.md")).memoryFiles).toEqual([memoryFile]);
  expect((await project.ralph(["--rebuild-meta", "--yes"])).stdout).toContain("All are up to date.");
});

test("a dry run prints the draft and the files, and writes nothing", async (context) => {
  const project = createProject(context);
  const { code, stdout } = await project.ralph([...SCAFFOLD.slice(1), "--dry-run"]);
  expect(code).toBe(0);
  expect(stdout).toContain('"title": "Add a task"');
  expect(stdout).toContain("create  .ralph/ralph.js");
  expect(project.tree()).toEqual({});
});

test("users' text stays text, and is not taken for a placeholder", async (context) => {
  const project = createProject(context);
  const text = `a && b <c> "d" 'e' \`f\` $& {{MEMORY_FILE}} {{RUN_COMMAND}} GEMINI.md 🎉 \x1b[31m`;
  const flags = ["description", "project", "story", "criterion", "check"].flatMap((flag) => [`--${flag}`, text]);
  const { code, output } = await project.ralph(["--yes", ...flags]);
  expect(code, output).toBe(0);
  const userStories = [{ title: text, acceptanceCriteria: [text] }];
  expect(project.prd()).toMatchObject({ project: text, description: text, userStories });
  expect(readPrompt(project.read(".ralph/prompt.md")).checks).toEqual([text]);
});

test.for([
  ["CRLF", "dist\r\n.ralph/.lock\r\n", `dist\r\n.ralph/.lock\r\n${IGNORED.toSpliced(1, 1).join("")}`],
  ["no final newline", "dist", `dist\n\n${BLOCK}`],
  ["every line, in another order", IGNORED.toReversed().join(""), IGNORED.toReversed().join("")],
  ["a line that is commented out", "# .ralph/.stop\n", `# .ralph/.stop\n\n${BLOCK}`],
  ["bytes that are not UTF-8", "caf\xe9\n", `caf\xe9\n\n${BLOCK}`],
])("a .gitignore with %s gains only the missing lines", async ([, before, after], context) => {
  const project = createProject(context);
  project.write(".gitignore", Buffer.from(before, "latin1"));
  await project.scaffold();
  expect(fs.readFileSync(project.path(".gitignore"), "latin1")).toBe(after);
  expect(project.git("check-ignore", ".ralph/.lock", ".ralph/.stop")).toBe(".ralph/.lock\n.ralph/.stop");
});

test("a repo that ignores prd.json is told so", async (context) => {
  const project = createProject(context);
  project.write(".gitignore", "*.json\n");
  expect((await project.scaffold()).stderr).toContain("git ignores prd.json, and the loop needs it tracked");
});

test("from a subfolder of a path with spaces and accents, the files go to the top level", async (context) => {
  const project = createProject(context, { folder: "mon café été" });
  project.addProgram("claude", "");
  project.write("src/deep/file", "");
  process.chdir(project.path("src/deep"));
  const { stdout } = await project.scaffold();
  expect(project.prd().project).toBe("mon café été");
  expect(stdout).toContain(`in the repo's root, ${project.root}\n`);
  const command = /with the driver.*\n +(.*)/.exec((await project.amend(AMEND)).stdout)[1];
  expect(stdout).toContain(`   ${command}\n`);
  const { output } = await project.run("sh", ["-c", `${command} --dry-run`], { cwd: process.cwd() });
  expect(output).toContain("Next story: US-001");
  expect(fs.readdirSync(".")).toEqual(["file"]);
});

test("--dest can name a linked worktree", async (context) => {
  const project = createProject(context);
  project.commitAll("Start");
  const worktree = join(project.top, "linked");
  project.git("worktree", "add", "--quiet", worktree);
  await project.scaffold("--dest", worktree);
  expect(treeOf(worktree)).toHaveProperty(["prd.json"]);
  expect(project.tree()).toEqual({});
});

test("outside a git repo, without git, or with a wrong --dest, it says what to do", async (context) => {
  const project = createProject(context, { init: false });
  await project.refuses(() => project.ralph(SCAFFOLD), /not in a git repository. Run `git init`/);
  await project.refuses(() => project.ralph([...SCAFFOLD, "--dest", "nowhere"]), /nowhere is not a folder/);
  vi.stubEnv("PATH", project.home);
  await project.refuses(() => project.ralph(SCAFFOLD), /git could not be started/);
});

test.for(["prd.json", ".gitignore", ".ralph", ".ralph/prompt.md", ".ralph/ralph.js"])(
  "a link, or the wrong kind of entry, at %s is refused by name",
  async (path, context) => {
    const project = createProject(context);
    const force = () => project.ralph([...SCAFFOLD, "--force"]);
    if (path.startsWith(".ralph/")) fs.mkdirSync(project.path(".ralph"));
    fs.symlinkSync(join(project.home, path === ".ralph" ? "" : "target"), project.path(path));
    await project.refuses(force, `${path} is a symbolic link`);
    expect(fs.readdirSync(project.home)).toEqual([".gitconfig"]);
    fs.unlinkSync(project.path(path));
    project.write(path === ".ralph" ? path : `${path}/inside`, "mine");
    await project.refuses(force, path === ".ralph" ? ".ralph is not a folder" : `${path} is a folder`);
  },
);
