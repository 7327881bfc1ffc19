import { expect, test } from "vitest";
import { AMEND, createProject, SCAFFOLD } from "../support/project.ts";

const BRANCH = ["--branch", "ralph/todo"];
const REBUILD = ["--rebuild-meta", "--yes"];
const WRONG_BRANCH = /ralph\/todo exists and is not checked out/;

test("back on a branch with no prd.json, each way in names the branch of the last run", async (context) => {
  const project = createProject(context);
  project.commitAll("Start");
  project.git("switch", "--quiet", "--create", "ralph/todo");
  await project.scaffold(...BRANCH);
  project.commitAll("Scaffold");
  project.git("switch", "--quiet", "-");
  const start = { v: 1, event: "run-start", time: "2031-02-03T04:05:06Z", run: "r", branch: "ralph/todo" };
  project.write(".ralph/runs/journal.jsonl", `${JSON.stringify(start)}\n`);

  for (const run of [() => project.amend(AMEND), () => project.ralph(REBUILD), () => project.ralph(SCAFFOLD)]) {
    await project.refuses(run, "The last run was on ralph/todo, so switch to that branch.");
  }
  expect((await project.scaffold("--force", "--dry-run")).stdout).toMatch(/archive\/[\d-]+ralph-todo\/progress.txt/);

  project.git("branch", "-D", "ralph/todo");
  await project.refuses(() => project.amend(AMEND), "to scaffold one first");
  await project.refuses(() => project.ralph(SCAFFOLD), "Amend is unavailable: there is no prd.json here.\n");
});

test("a change that the loop's branch would lack gets a warning, and none on that branch", async (context) => {
  const project = createProject(context);
  expect((await project.scaffold(...BRANCH)).stderr).not.toMatch(WRONG_BRANCH);
  project.commitAll("Scaffold");
  project.git("branch", "ralph/todo");
  const ways = [() => project.amend(AMEND), () => project.ralph(REBUILD), () => project.scaffold(...BRANCH, "--force")];
  for (const run of ways) expect(await run()).toMatchObject({ code: 0, stderr: expect.stringMatching(WRONG_BRANCH) });

  project.git("switch", "--quiet", "ralph/todo");
  for (const run of ways) expect((await run()).stderr).not.toMatch(WRONG_BRANCH);
});
