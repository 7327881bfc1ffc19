// What needs no loop, run in this process.
import { expect, test } from "vitest";
import { edit } from "../../cli/edit.ts";
import { withBacklog } from "../../cli/workplace.ts";
import { presetNamed } from "../../helpers/agents/chosen.ts";
import { parsePrd as parseInPackage } from "../../helpers/backlog/read.ts";
import { parsePrd } from "../../templates/drivers/typescript/core/prd.ts";
import { AMEND, createProject, runBin } from "../support/project.ts";
import { scriptedPrompter } from "../support/scripted-prompter.ts";

const NEXT = ["--next", "--yes", "--story", "Label a task", "--criterion", "It is labelled"];
const plan = (title, criterion, more = "") =>
  `# Plan\n\n### A-1: Store it\n\nAcceptance criteria:\n\n- It is stored\n\n### A-2: ${title}\n\n${more}Acceptance criteria:\n\n- ${criterion}\n`;

async function runEdit(word, options, script?) {
  const lines = [];
  const print = (line) => lines.push(line);
  const prompter = script && scriptedPrompter(script, print);
  await withBacklog((place) => edit(place, word, options), { print, printError: print, prompter });
  expect(prompter?.left ?? []).toEqual([]);
  return lines.join("\n");
}

test("the story editor changes a story, and leaves out a cycle", async (context) => {
  const project = createProject(context);
  await project.scaffold("--story", "List them", "--depends-on", "1", "--story-model", "small");
  const output = await runEdit("1", {}, [
    [/What should change in US-001/, "Title"],
    [/Title/, "Save a task"],
    [/Save this/, "edit"],
    [/What should change/, "Depends on"],
    [/must pass first/, ["2"]],
    [/Save this/, "y"],
  ]);
  expect(output).toContain("cycle: US-001 -> US-002 -> US-001. That change is left out.");
  await runEdit("2", { model: false, dependsOn: false, check: ["make it"], addCriterion: ["In order"] });
  expect(project.prd().userStories).toEqual([
    expect.objectContaining({ title: "Save a task", description: "Save a task", formerTitles: ["Add a task"] }),
    {
      ...{ id: "US-002", title: "List them", description: "List them", priority: 2, status: "todo" },
      ...{ acceptanceCriteria: ["List them", "In order"], checks: ["make it"] },
    },
  ]);
});

test("a changed plan is shown by amend, and taken by edit --from", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  project.write("plan.md", plan("List it", "It is listed"));
  await project.amend(["--from", "plan.md", "--yes"]);
  project.write("plan.md", plan("List it all", "It is sorted", "Depends on: A-1\n\n"));

  const { stdout } = await project.amend(["--from", "plan.md", "--yes"]);
  expect(stdout).toMatch(/US-003 List it all.*- It is listed\n +\+ It is sorted.*plop-ralph edit --from plan.md/s);
  expect(stdout).not.toContain("Nothing is new");
  await runEdit(undefined, { from: ["plan.md"], yes: true });
  expect(project.prd().userStories.slice(2)).toMatchObject([
    { title: "List it all", acceptanceCriteria: ["It is sorted"], dependsOn: ["US-002"], formerTitles: ["List it"] },
  ]);
  expect(await runEdit(undefined, { from: ["plan.md"] })).toBe("There is nothing to change.");
});

test("after a merge amend points to next, which keeps everything but the stories", async (context) => {
  const project = createProject(context);
  project.write(".gitignore", ".env\n");
  project.write(".env", "");
  const settings = "--branch ralph/label-a-task --jobs 2 --review doubt --reviewer codex --fallback gemini".split(" ");
  const { stdout, stderr } = await project.scaffold(...settings);
  expect([stdout, stderr]).toEqual([
    expect.stringContaining("   plop-ralph run\n"),
    expect.stringContaining("git ignores .env"),
  ]);
  await project.ralph(["--rebuild-meta", "--yes", "--max-iterations", "5"]);
  project.editPrd((prd) => Object.assign(prd.userStories[0], { status: "passed" }));
  project.write(".ralph/prompt.md", `${project.read(".ralph/prompt.md")}\nMy own line.\n`);
  project.write(".ralph/progress.txt", "## Codebase Patterns\n- A lesson\n");
  project.commitAll("Merge");
  const [old, before] = [project.prd(), project.tree()];

  expect((await project.amend([...AMEND, "--dry-run"])).stderr).toContain("plop-ralph next");
  await project.refuses(() => project.ralph([...NEXT, "--branch", old.branchName]), "needs a new one");
  await project.refuses(() => project.ralph([...NEXT, "--agent", "codex"]), "--rebuild-meta");
  expect((await project.ralph(NEXT)).code).toBe(0);

  const [reviewer, fallback] = ["codex", "gemini"].map((name) => presetNamed(name).runner);
  expect(project.prd()).toEqual({
    ...old,
    branchName: "ralph/label-a-task-2",
    description: "Label a task",
    loop: { jobs: 2, review: "doubt", reviewer, fallbacks: [fallback], maxIterations: 5 },
    userStories: [expect.objectContaining({ id: "US-001", title: "Label a task", status: "todo" })],
  });
  expect(project.tree()).toMatchObject({ ...before, "prd.json": expect.any(String) });
  const archived = Object.keys(project.tree()).find((path) => /archive.*prd.json/.test(path));
  expect(project.readJson(archived)).toEqual(old);
});

test("under a driver each command refuses, and points to run", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  project.lock();
  for (const args of [["edit", "1"], ["retry", "1"], ["skip", "1"], ["remove", "1"], ["show"], ["doctor"]])
    await project.refuses(() => runBin(project, args), "start that loop with: plop-ralph run");
  for (const generate of [() => project.amend(AMEND), () => project.ralph(NEXT)])
    await project.refuses(generate, "start that loop with: plop-ralph run");
});

test("status and the drivers agree on what a valid prd.json is", async (context) => {
  const project = createProject(context);
  await project.scaffold("--story", "Second");
  const good = project.read("prd.json");
  const accepts = (read) => {
    try {
      return Boolean(read());
    } catch {
      return false;
    }
  };
  const cases = [
    [true, () => {}],
    [true, (prd, one) => Object.assign(prd, { mine: 1 }, { userStories: [{ ...one, mine: [] }] })],
    [true, (_, one, two) => Object.assign(two, { priority: one.priority, dependsOn: [one.id], description: "" })],
    [false, (prd) => delete prd.runner],
    [false, (prd) => Object.assign(prd, { userStories: [] })],
    [false, (prd) => Object.assign(prd, { loop: { jobs: 0 } })],
    [false, (prd) => Object.assign(prd, { loop: { review: "sometimes" } })],
    [false, (prd) => Object.assign(prd, { loop: { fallbacks: ["codex"] } })],
    [false, (_, one) => Object.assign(one, { id: "US-1" })],
    [false, (_, one) => Object.assign(one, { priority: 1.5 })],
    [false, (_, one) => Object.assign(one, { notes: null })],
    [false, (_, one) => Object.assign(one, { acceptanceCriteria: [] })],
    [false, (_, one) => Object.assign(one, { dependsOn: ["US-009"] })],
    [false, (_, one) => Object.assign(one, { dependsOn: [one.id] })],
    [false, (_, one, two) => Object.assign(two, { id: one.id })],
    [false, (prd) => prd.userStories.map((story) => Object.assign(story, { status: "in_progress" }))],
  ];
  for (const [isValid, change] of cases) {
    project.write("prd.json", good);
    project.editPrd((prd) => change(prd, ...prd.userStories));
    const verdicts = [
      () => parseInPackage(Buffer.from(project.read("prd.json"))),
      () => parsePrd(project.read("prd.json")),
    ];
    expect(verdicts.map(accepts), String(change)).toEqual([isValid, isValid]);
  }
});
