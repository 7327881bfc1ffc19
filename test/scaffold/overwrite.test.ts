import * as fs from "node:fs";
import { expect, test, vi } from "vitest";
import { startTimeOf } from "../../helpers/history/lock.ts";
import { AMEND, createProject, SCAFFOLD } from "../support/project.ts";

const RUNTIME_ONLY = [".complete", ".commit-failure", ".stop", "runs/journal.jsonl"].map((name) => `.ralph/${name}`);

function setToday(context) {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(2031, 1, 3, 23, 59) });
  context.onTestFinished(() => void vi.useRealTimers());
}

test("--yes never overwrites, with or without a terminal", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  await project.refuses(() => project.ralph(SCAFFOLD), "Pass --on-conflict amend, overwrite or cancel");
  await project.refuses(() => project.ralph(SCAFFOLD, []), "already has prd.json and .ralph/");
  await project.refuses(() => project.ralph([...SCAFFOLD, "--on-conflict", "cancel"]), "Cancelled");
});

test("the question has three answers when amend is feasible, and no default", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  const question = /\(amend \/ overwrite \/ cancel\)/;
  await project.refuses(
    () =>
      project.ralph(
        [],
        [
          [question, ""],
          [question, "X"],
        ],
      ),
    "Cancelled",
  );
  await project.ralph([...AMEND, "--on-conflict", "amend"]);
  expect(project.prd().userStories).toHaveLength(2);
});

test("otherwise it has two, with the exact reason", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  project.remove(".ralph/RUNBOOK.md");
  const question = /\(overwrite \/ cancel\)/;
  const { stdout } = await project.refuses(
    () =>
      project.ralph(
        [],
        [
          [question, "a"],
          [question, "c"],
        ],
      ),
    "Cancelled",
  );
  expect(stdout).toContain("Amend is unavailable: .ralph/RUNBOOK.md is missing.");
});

test.for([
  ["alive", {}, /pid \d+\) is still alive/],
  ["dead", { started: "long ago" }, /is no longer running.\nRun the driver again/],
  [
    "dead while its agent runs",
    { started: "long ago", agent: { pid: process.pid, started: startTimeOf(process.pid) } },
    /its agent \(pid \d+\) still is.\nRun the driver again, which ends the agent and recovers what it left.\n$/,
  ],
  ["on another host", { host: "elsewhere" }, /running on elsewhere/],
  ["unnamed", { pid: "?" }, /names no owner/],
])("a lock whose owner is %s refuses every way in, and says so", async ([, fields, message], context) => {
  const project = createProject(context);
  await project.scaffold();
  project.lock(fields);
  await project.refuses(() => project.ralph([], []), message);
  await project.refuses(() => project.ralph([...SCAFFOLD, "--force"]), message);
  await project.refuses(() => project.ralph(["--rebuild-meta", "--yes"]), message);
  await project.refuses(() => project.amend(AMEND), message);
});

test("overwrite archives the old backlog, clears the old driver and leaves the rest alone", async (context) => {
  setToday(context);
  const project = createProject(context);
  await project.scaffold();
  project.write(".ralph/progress.txt", "hours of learning");
  const untouched = [...RUNTIME_ONLY, ".ralph/rules.md", ".ralph/roles.md", ".ralph/templates/notes"];
  for (const path of untouched) project.write(path, `my ${path}`);
  project.write(".ralph/ralph.sh", "a stray driver");
  const old = project.tree();

  const { stdout } = await project.scaffold("--force", "--runtime", "ts", "--branch", "new");

  const archive = ".ralph/archive/2031-02-03-ralph-a-todo-list";
  const tree = project.tree();
  expect(stdout).toContain(archive);
  expect(tree[`${archive}/prd.json`]).toBe(old["prd.json"]);
  for (const name of ["progress.txt", "prompt.md"]) expect(tree[`${archive}/${name}`]).toBe(old[`.ralph/${name}`]);
  for (const path of [...untouched, ".gitignore"]) expect(tree[path]).toBe(old[path]);
  expect(Object.keys(tree).filter((path) => /ralph\.\w+$|package.json/.test(path))).toEqual([".ralph/ralph.ts"]);
  expect(project.read(".ralph/progress.txt")).toBe("## Codebase Patterns\n");
  expect(project.prd().branchName).toBe("new");
  expect(project.git("status", "--porcelain", "--untracked-files=all")).not.toContain("archive");
  expect((await project.amend(AMEND)).code).toBe(0);
});

test("no archive is ever replaced, and even a broken prd.json is kept", async (context) => {
  setToday(context);
  const project = createProject(context);
  const olds = ['{ "branchName": "../../x", one', '{ "branchName": "x", two', "three"];
  for (const old of olds) {
    project.write("prd.json", old);
    await project.scaffold("--on-conflict", "overwrite");
  }
  const archived = ["x", "x-2", "unknown"].map((name) => project.read(`.ralph/archive/2031-02-03-${name}/prd.json`));
  expect(archived).toEqual(olds);
});

test("an archive folder that is a link is refused", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  fs.symlinkSync(project.home, project.path(".ralph/archive"));
  await project.refuses(() => project.ralph([...SCAFFOLD, "--force"]), ".ralph/archive is a symbolic link");
});

test("a dry run of an overwrite lists what would go, and touches nothing", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  const before = project.tree();
  const { stdout } = await project.scaffold("--force", "--runtime", "ts", "--dry-run", "--project", "other");
  expect(stdout).toMatch(/create {2}.ralph\/archive.*delete {2}.ralph\/ralph.js.*update {2}prd.json/s);
  expect(project.tree()).toEqual(before);
});
