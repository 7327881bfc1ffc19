// The generators as Plop's users meet them: through node-plop, with plain answers, and inside a host's plopfile.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import nodePlop from "node-plop";
import { expect, test, vi } from "vitest";
import { readPrompt } from "../../helpers/scaffold/prompt/index.ts";
import register from "../../plopfile.ts";
import { blockWith } from "../prompt/pages.ts";
import { systemError, watchFileOperations } from "../support/file-faults.ts";
import { AMEND, createProject, PLOP, SCAFFOLD, treeOf } from "../support/project.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

const PLOPFILE = join(PROJECT_ROOT, "plopfile.mjs");
const todo = () => ({
  agent: "gemini",
  runtime: "py",
  description: "A todo CLI",
  checks: ["pytest"],
  stories: [{ title: "Add a task", acceptanceCriteria: ["todo add milk saves the task"] }],
});
const MORE = { stories: [{ title: "Undo", acceptanceCriteria: ["It comes back"] }] };
const titlesOf = (project) => project.prd().userStories.map(({ title }) => title);

/** A program that works in another folder, and names the project as its destBasePath. */
async function createProgram(context, config = {}) {
  const project = createProject(context);
  process.chdir(project.home);
  const printed = [];
  const terminal = { print: (text) => printed.push(text), printError: (text) => printed.push(text) };
  const plop = await nodePlop("", { destBasePath: project.root });
  register(plop, { terminal, ...config });
  const run = (name, answers) => plop.getGenerator(name).runActions(answers);
  const prompt = (name, argv) => {
    vi.spyOn(process, "argv", "get").mockReturnValue(["node", "host.mjs", name, ...argv]);
    return plop.getGenerator(name).runPrompts();
  };
  return { project, plop, printed, run, prompt };
}

test("plain answers scaffold and amend, action by action, with the bytes that the flags give", async (context) => {
  const { project, run } = await createProgram(context);
  const typesOf = ({ changes, failures }) => [
    changes.map(({ type }) => type.replace("ralph-", "")).join(" "),
    failures,
  ];
  expect(typesOf(await run("ralph", todo()))).toEqual([
    "plan detect-conflict archive clean-up write-files verify finish",
    [],
  ]);
  expect(typesOf(await run("ralph-amend", { ...MORE }))).toEqual([
    "plan detect-conflict replace-prd hash-files verify finish",
    [],
  ]);
  const tree = project.tree();

  for (const path of ["prd.json", ".ralph", ".gitignore"]) project.remove(path);
  process.chdir(project.root);
  const story = ["--story", "Add a task", "--criterion", "todo add milk saves the task"];
  await project.ralph(["gemini", "py", "A todo CLI", "--check", "pytest", ...story, "--yes"]);
  await project.amend(["--yes", "--story", "Undo", "--criterion", "It comes back"]);
  expect(project.tree()).toEqual(tree);
});

test("every mode can be reached with answers", async (context) => {
  const { project, run } = await createProgram(context);
  const succeed = async (name, answers) => expect((await run(name, answers)).failures).toEqual([]);
  await succeed("ralph", { ...todo(), dryRun: true });
  expect(project.tree()).toEqual({});

  await succeed("ralph", {
    ...todo(),
    agent: undefined,
    agentCommand: "bot -",
    budgetUsd: 2.5,
    loop: { stuckThreshold: 2 },
  });
  expect(project.prd()).toMatchObject({
    runner: { command: "bot", stdin: true },
    loop: { budgetUsd: 2.5, stuckThreshold: 2 },
  });
  await succeed("ralph", { rebuildMeta: true, roles: true, force: false });
  expect(readPrompt(project.read(".ralph/prompt.md"))).toMatchObject({ checks: ["pytest"], roles: true });

  project.write("plan.md", "- [ ] Sort tasks\n- [ ] Tag tasks\n");
  await succeed("ralph-amend", { from: "plan.md" });
  await succeed("ralph-amend", { from: ["plan.md"] });
  await succeed("ralph", { amend: true, stories: [{ ...MORE.stories[0], dependsOn: ["US-001"] }] });
  expect(titlesOf(project)).toEqual(["Add a task", "Sort tasks", "Tag tasks", "Undo"]);
  expect(project.prd().userStories[3].dependsOn).toEqual(["US-001"]);

  expect((await run("ralph", todo())).failures[0].error).toContain("Pass onConflict amend, overwrite or cancel");
  await succeed("ralph", { ...todo(), onConflict: "overwrite" });
  expect(titlesOf(project)).toEqual(["Add a task"]);
});

test("Plop's own force overwrites, and is no obstacle to an amend", async (context) => {
  const { project, run } = await createProgram(context, { force: true });
  await run("ralph", todo());
  await run("ralph", { ...todo(), ...MORE });
  await run("ralph-amend", { stories: todo().stories });
  expect(titlesOf(project)).toEqual(["Undo", "Add a task"]);
});

test.for([
  [{ runtime: "go" }, 'The answer runtime "go" must be js, ts, py or sh.'],
  [{ agent: "custom" }, "The answer agentCommand is missing"],
  [{ agentCommand: "bot" }, "agent gemini and agentCommand contradict each other."],
  [{ description: undefined }, "The answer description is missing"],
  [{ description: " " }, 'The answer description " " must not be empty.'],
  [{ project: null }, "The answer project must be text."],
  [{ checks: "pytest" }, "The answer checks must be a list of text."],
  [{ checks: ["a\nb"] }, 'The answer checks "a\\nb" must be one line.'],
  [{ maxIterations: "5" }, "The answer maxIterations must be a number."],
  [{ maxIterations: 0.5 }, 'The answer maxIterations "0.5" must be a whole number'],
  [{ roles: "yes" }, "The answer roles must be true or false."],
  [{ loop: { retrySeconds: -1 } }, "loop.retrySeconds must be more than 0"],
  [{ check: ["make"] }, "There is no answer check. Did you mean checks?"],
  [{ dry_run: true }, "There is no answer dry_run. Did you mean dryRun?"],
  [{ stories: [] }, "The answer stories or from is missing"],
  [{ stories: "One" }, "The answer stories must be a list."],
  [{ stories: ["One"] }, "The answer stories[0] must be an object with a title."],
  [{ stories: [{ title: "A" }, { title: "" }] }, "The answer stories[1].title must not be empty."],
  [{ stories: [{ title: "A", criteria: ["x"] }] }, "no answer stories[0].criteria. Did you mean acceptanceCriteria?"],
  [{ stories: [{ title: "A", dependsOn: ["US-009"] }] }, "story US-001 depends on US-009, which does not exist"],
])("%j is one failure that names the answer, with nothing written", async ([bad, message], context) => {
  const { project, run } = await createProgram(context);
  const { changes, failures } = await run("ralph", { ...todo(), ...bad });
  expect([changes, failures.map(({ error }) => error)]).toEqual([[], [expect.stringContaining(message)]]);
  expect(project.tree()).toEqual({});
});

test.for([
  [{}, "The answer stories or from is missing"],
  [{ stories: [{ title: "Bare" }] }, 'The answer acceptanceCriteria of "Bare" is missing'],
  [{ ...MORE, agent: "codex" }, "cannot honour agent."],
])("an amend with %j fails with %j", async ([answers, message], context) => {
  const { project, run } = await createProgram(context);
  await run("ralph", todo());
  const before = project.tree();
  expect((await run("ralph-amend", answers)).failures).toMatchObject([{ error: expect.stringContaining(message) }]);
  expect(project.tree()).toEqual(before);
});

test("the prompts give plain data, which the actions take after a host has changed it", async (context) => {
  const { project, prompt, run } = await createProgram(context);
  const answers = JSON.parse(JSON.stringify(await prompt("ralph", [...SCAFFOLD, "--verbose"])));
  expect(answers).toMatchObject({
    agent: "claude",
    runtime: "js",
    branch: "ralph/a-todo-list",
    stories: [{ id: "US-001" }],
  });
  expect((await run("ralph", { ...answers, runtime: "go" })).failures[0].error).toContain("runtime");
  await run("ralph", { ...answers, dryRun: true });
  expect(project.tree()).toEqual({});

  await run("ralph", { ...answers, project: "Changed", hostsOwn: 1 });
  await run("ralph-amend", await prompt("ralph-amend", AMEND));
  expect([project.prd().project, titlesOf(project)]).toEqual(["Changed", ["Add a task", "Delete a task"]]);
});

test("a host's own actions get the defaults, which do not stick to answers that are used again", async (context) => {
  const { project, plop } = await createProgram(context);
  const ralph = plop.getGenerator("ralph");
  const note = { type: "add", path: "{{project}}.txt", template: "{{branch}}" };
  const mine = plop.setGenerator("mine", { prompts: [], actions: (answers) => [...ralph.actions(answers), note] });
  const answers = todo();
  await mine.runActions(answers);
  expect(project.read("repo.txt")).toBe("ralph/a-todo-cli");

  project.write("package.json", '{ "name": "shop" }');
  await mine.runActions(Object.assign(answers, { description: "A shop", force: true }));
  expect(project.read("shop.txt")).toBe("ralph/a-shop");
});

test("a failure undoes the earlier actions, and a host's later ones do not run", async (context) => {
  const { project, plop } = await createProgram(context);
  const later = vi.fn();
  const actions = (answers) => [...plop.getGenerator("ralph").actions(answers), later];
  watchFileOperations((name, args) => {
    if (name === "renameSync" && args[1] === project.path(".gitignore")) throw systemError("EIO");
  });
  const { failures } = await plop.setGenerator("mine", { prompts: [], actions }).runActions(todo());
  expect(failures[0]).toMatchObject({
    type: "ralph-write-files",
    error: expect.stringContaining("Nothing was changed."),
  });
  expect([project.tree(), later.mock.calls]).toEqual([{}, []]);
});

test("of two amends at once in one process, each lands or says that it did not", async (context) => {
  const { project, plop, run } = await createProgram(context);
  await run("ralph", todo());
  // Each needs a Plop of its own, which keeps whether it has aborted.
  const other = await nodePlop("", { destBasePath: project.root });
  register(other, { terminal: { print() {}, printError() {} } });
  const results = await Promise.all(
    [plop, other].map((each) => each.getGenerator("ralph-amend").runActions({ ...MORE })),
  );
  expect(results.map(({ failures }) => failures.length).sort()).toEqual([0, 1]);
  expect(titlesOf(project)).toEqual(["Add a task", "Undo"]);
});

/** Plop's command, with a host's plopfile that lies outside the project. */
function hostPlop(project, source) {
  project.write("../host/plopfile.mjs", source.replace('from "plop-pack-ralph"', `from "${pathToFileURL(PLOPFILE)}"`));
  const plopfile = join(project.top, "host/plopfile.mjs");
  return (args, cwd = project.root) => project.run("node", [PLOP, "--plopfile", plopfile, ...args], { cwd });
}

test("the manual's plopfile appends an action, and --cwd names the repo", async (context) => {
  const project = createProject(context);
  const plop = hostPlop(project, blockWith("docs/install.md", "ralph.actions("));
  const { code, output } = await plop(
    ["--cwd", project.root, "ralph", "gemini", "py", "A shop", "--story", "Sell", "--yes"],
    project.home,
  );
  expect(code, output).toBe(0);
  expect(project.prd()).toMatchObject({ description: "A shop", runner: { command: "gemini" } });
  expect(project.read("../host/docs/repo-loop.md")).toContain("ralph/a-shop");
});

test("under plop.load the target is the working directory's repo, unless the host names another", async (context) => {
  const project = createProject(context);
  const other = join(project.top, "other");
  project.git("init", "--quiet", other);
  const load = (config) =>
    `export default (plop) => plop.load(${JSON.stringify(PLOPFILE)}, ${JSON.stringify(config)});`;
  await hostPlop(project, load({ destBasePath: other }))(["ralph", ...SCAFFOLD]);
  expect([project.exists("prd.json"), "prd.json" in treeOf(other)]).toEqual([false, true]);
  await hostPlop(project, load({}))(["ralph", ...SCAFFOLD]);
  expect(project.exists("prd.json")).toBe(true);
});

test.skipIf(process.platform === "win32").for([
  ["fails", 'throw new Error("no")', { code: 1 }],
  [
    "is interrupted",
    'process.kill(process.pid, "SIGTERM"); await new Promise((done) => setTimeout(done, 60_000))',
    { code: 143 },
  ],
])("when a host's action among ours %s, everything is undone", async ([, body, ending], context) => {
  const project = createProject(context);
  const plop = hostPlop(
    project,
    `import addRalph from "plop-pack-ralph";
    export default async function (plop) {
      await addRalph(plop);
      const ralph = plop.getGenerator("ralph");
      const actions = (answers) => ralph.actions(answers).toSpliced(-1, 0, async () => { ${body}; });
      plop.setGenerator("ralph", { ...ralph, actions });
    }`,
  );
  expect(await plop(["ralph", ...SCAFFOLD])).toMatchObject({
    ...ending,
    stdout: expect.stringContaining("Verification"),
  });
  expect(project.tree()).toEqual({});
});
