import * as fs from "node:fs";
import { expect, test } from "vitest";
import { afterWriting } from "../support/file-faults.ts";
import { createProject, SCAFFOLD } from "../support/project.ts";

const append = (path, text) => (project) => fs.appendFileSync(project.path(path), text);
const replace = (path, from, to) => (project) => project.write(path, project.read(path).replace(from, to));

const DAMAGE = {
  "prd.json exists": (project) => project.remove("prd.json"),
  "prd.json is valid": replace("prd.json", '"todo"', '"soon"'),
  "prd.json has a runner with a command and arguments": (project) => project.editPrd((prd) => prd.runner.args.push("")),
  ".ralph/prompt.md is filled in": append(".ralph/prompt.md", "{{MEMORY_FILE}}"),
  ".ralph/prompt.md has the checks and one memory file": replace(".ralph/prompt.md", "- `make`", ""),
  ".ralph/ralph.js exists and is executable": (project) =>
    process.platform === "win32"
      ? project.remove(".ralph/ralph.js")
      : fs.chmodSync(project.path(".ralph/ralph.js"), 0o644),
  ".ralph/progress.txt starts with its heading": replace(".ralph/progress.txt", "##", ""),
  ".gitignore has the five runtime lines": replace(".gitignore", ".ralph/.stop", ""),
  ".ralph/package.json pins CommonJS": replace(".ralph/package.json", "commonjs", "module"),
  ".ralph/.gitattributes marks the generated files": replace(".ralph/.gitattributes", /linguist-generated/g, ""),
  ".ralph/RUNBOOK.md is filled in": append(".ralph/RUNBOOK.md", "{{RUN_COMMAND}}"),
};

test.for(Object.keys(DAMAGE))("the row %j can fail, and then the scaffold is rolled back", async (row, context) => {
  const project = createProject(context);
  afterWriting(project.path(".gitignore"), () => DAMAGE[row](project));
  const run = () => project.ralph([...SCAFFOLD, "--check", "make"]);
  const { stdout } = await project.refuses(run, /Verification failed.*\nNothing was changed\./);
  expect(stdout).toContain(`  FAIL  ${row}\n`);
});

test("those are all the rows, but for two about PATH that only warn", async (context) => {
  const project = createProject(context, { tools: [] });
  const { stdout } = await project.scaffold();
  expect(stdout.match(/(?<= {2}ok {4}).*/g)).toEqual(Object.keys(DAMAGE));
  expect(stdout.match(/(?<= {2}warn {2}).*/g)).toEqual([
    "the agent (claude) is on PATH",
    "the runtime (js) is on PATH",
  ]);
});

test("a rebuild fails when the progress that it kept has gone", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  project.write(".ralph/RUNBOOK.md", "an older runbook");
  afterWriting(project.path(".ralph/RUNBOOK.md"), () => project.remove(".ralph/progress.txt"));
  expect((await project.ralph(["--rebuild-meta", "--yes"])).stdout).toContain("  FAIL  .ralph/progress.txt exists");
});
