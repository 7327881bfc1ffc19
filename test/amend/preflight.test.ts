import { expect, test } from "vitest";
import { AMEND, createProject } from "../support/project.ts";

const write = (path, content) => (project) => project.write(path, content);
const remove = (path) => (project) => project.remove(path);
const editPrd = (edit) => (project) => project.editPrd(edit);
const editText = (path, edit) => (project) => project.write(path, edit(project.read(path)));
const twoInProgress = (prd) => {
  prd.userStories = ["US-001", "US-002"].map((id) => ({ ...prd.userStories[0], id, status: "in_progress" }));
};

test.for([
  ["no repo", remove(".git"), "is not in a git repository"],
  ["no prd.json", remove("prd.json"), "Amend requires an existing prd.json. Run `plop-ralph`"],
  ["no .ralph/", remove(".ralph"), "There is no loop in .ralph/"],
  ["broken JSON", write("prd.json", '{\r\n  "a": 1\r\n  "b": 2\r\n}'), "at line 3, column 3: expected a comma"],
  ["another tool's format", write("prd.json", '{"userStories":[{"passes":true}]}'), "another ralph tool's format"],
  ["no runner", editPrd((prd) => delete prd.runner), "missing the required runner block"],
  ["an invalid story", editPrd((prd) => delete prd.userStories[0].title), "story US-001: title is missing"],
  ["two stories in progress", editPrd(twoInProgress), "US-001 and US-002 are in_progress"],
  ["no driver", remove(".ralph/ralph.js"), ".ralph/ has no driver"],
  ["two drivers", write(".ralph/ralph.py", "x"), "more than one driver: .ralph/ralph.js and .ralph/ralph.py"],
  ["no memory file", write(".ralph/prompt.md", "Work."), "names no memory file"],
  ["two memory files", editText(".ralph/prompt.md", (text) => `GEMINI.md\n${text}`), "names CLAUDE.md and GEMINI.md"],
  ["no prompt", remove(".ralph/prompt.md"), ".ralph/prompt.md is missing"],
  ["no runbook", remove(".ralph/RUNBOOK.md"), ".ralph/RUNBOOK.md is missing"],
  ["no CommonJS pin", remove(".ralph/package.json"), ".ralph/package.json is missing"],
  ["a repeated key", editText("prd.json", (text) => text.replace("{", '{"userStories":[],')), 'repeats "userStories"'],
  ["a huge number", editText("prd.json", (text) => text.replace("{", '{"n":12345678901234567891,')), "kept exactly"],
])("%s gets its own short message, and nothing changes", async ([, damage, message], context) => {
  const project = createProject(context);
  await project.scaffold();
  damage(project);
  const { stderr } = await project.refuses(() => project.amend(AMEND), message);
  expect(stderr.trimEnd().split("\n").length).toBeLessThanOrEqual(2);
});

test("a flag that amend cannot honour is declined, pointing at --rebuild-meta", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  for (const flag of [
    "--agent=codex",
    "--check=x",
    "--branch=b",
    "--roles",
    "--budget-usd=1",
    "--force",
    "--rebuild-meta",
  ]) {
    const declined = new RegExp(`cannot honour ${flag.split("=")[0]}\\..*--rebuild-meta`);
    await project.refuses(() => project.amend([...AMEND, flag]), declined);
  }
});

test("with no terminal it names the flag that it lacks, and never takes the hint for a story", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  await project.refuses(() => project.amend(AMEND.slice(1)), "Pass --yes.");
  await project.refuses(() => project.amend(["--yes", "add", "login"]), "Pass --story TITLE with --criterion TEXT");
  await project.refuses(() => project.amend(["--yes", "--story", "Bare"]), /"Bare". Pass --criterion TEXT/);
});

test("a check that names a memory file does not confuse it, and the runner names the agent", async (context) => {
  const project = createProject(context);
  await project.scaffold("--agent", "codex", "--check", "test -f CLAUDE.md");
  expect((await project.amend(AMEND)).stdout).toContain("Detected: agent=codex, runtime=js.");
});

test("a fresh clone, which has no progress.txt, is amended and gains no other change", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  project.commitAll("Scaffold");
  const clone = `${project.top}/clone`;
  project.git("clone", "--quiet", project.root, clone);
  const { code, stdout } = await project.amend([...AMEND, "--dest", clone]);
  expect(code).toBe(0);
  expect(stdout).toContain("Existing .ralph/* untouched.");
  expect(project.git("-C", clone, "status", "--porcelain", "--ignored")).toBe(" M prd.json");
});
