import * as fs from "node:fs";
import { join } from "node:path";
import * as prettier from "prettier";
import { expect, test, vi } from "vitest";
import { AGENTS } from "../../helpers/agents.ts";
import { readPrompt } from "../../helpers/prompt/index.ts";
import { createProject, SCAFFOLD, treeOf } from "../support/project.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

const IGNORED = ["progress.txt", ".lock", ".complete", ".commit-failure", ".stop"].map((name) => `.ralph/${name}\n`);
const BLOCK = `# ralph runtime files\n${IGNORED.join("")}`;
const MEMORY = { claude: "CLAUDE.md", copilot: "AGENTS.md", gemini: "GEMINI.md" };
const RUNTIMES = {
  sh: ["bash .ralph/ralph.sh", "jq empty prd.json"],
  ts: ["bun run .ralph/ralph.ts", 'bun -e "JSON.parse('],
  js: ["node .ralph/ralph.js", 'node -e "JSON.parse('],
  py: ["uv run .ralph/ralph.py", 'python -c "import json'],
};
const PAIRS = Object.keys(MEMORY).flatMap((agent) => Object.keys(RUNTIMES).map((runtime) => [agent, runtime]));

test.for(PAIRS)("%s on %s writes exactly the promised files", async ([agent, runtime], context) => {
  const project = createProject(context);
  const { stdout } = await project.scaffold("--agent", agent, "--runtime", runtime, "--check", "make test");
  const driver = `.ralph/ralph.${runtime}`;
  const [runCommand, validityCheck] = RUNTIMES[runtime];
  const files = [".gitignore", ".ralph", ".ralph/RUNBOOK.md", ".ralph/progress.txt", ".ralph/prompt.md", "prd.json"];

  expect(Object.keys(project.tree()).sort()).toEqual(
    [...files, driver, ...(runtime === "js" ? [".ralph/package.json"] : [])].sort(),
  );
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
  expect(stdout).toContain(`\n   ${runCommand}\n`);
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

test("the py validity check calls python3 where only that is on PATH", async (context) => {
  const project = createProject(context);
  project.addProgram("python3", "");
  const { stdout } = await project.scaffold("--runtime", "py");
  expect(project.read(".ralph/prompt.md")).toContain('`python3 -c "import json');
  expect(stdout).toContain("   python3 .ralph/ralph.py\n");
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
  project.write("src/deep/file", "");
  process.chdir(project.path("src/deep"));
  await project.scaffold();
  expect(project.prd().project).toBe("mon café été");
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
