import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { runGenerator } from "../../cli/generate.ts";
import { BIN, createProject, PLOP } from "../support/project.ts";
import { scriptedPrompter } from "../support/scripted-prompter.ts";
import { PROJECT_ROOT } from "../support/tools.ts";
import { fixture } from "./support.ts";

test("plop ralph --from writes a Markdown plan's stories, with no other flag than --yes", async (context) => {
  const project = createProject(context);
  project.write("plan.md", fixture("headings-with-ids.md"));
  const plop = [PLOP, "--plopfile", `${PROJECT_ROOT}/plopfile.mjs`, "ralph"];
  const { code, output } = await project.run("node", [...plop, "--from", "plan.md", "--yes"]);
  expect(code, output).toBe(0);
  expect(project.prd()).toMatchObject({
    project: "Seed Library",
    description: "Neighbours lend seeds to each other.",
    userStories: [{ status: "passed" }, { dependsOn: ["US-001"] }, { id: "US-003", source: "plan.md#BUG-7" }],
  });
});

test("amend takes several files, each in the order of its own priorities", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  project.write("spec.md", fixture("spec-kit-spec.md"));
  project.write("more.csv", fixture("no-header.csv"));
  const { code, output } = await project.amend(["--from", "spec.md", "--from", "more.csv", "--yes"]);
  expect(code, output).toBe(0);
  expect(project.prd().userStories.map(({ priority }) => priority)).toEqual([1, 3, 2, 4, 5]);
});

test("a refusal of any one file writes nothing", async (context) => {
  const project = createProject(context);
  project.write("good.md", fixture("board.md"));
  project.write("bad.json", "[1 2]");
  const flags = ["--from", "good.md", "--from", "bad.json", "--yes"];
  await project.refuses(() => project.ralph(flags), /bad\.json: it is not valid JSON at line 1, column 4/);
  await project.scaffold();
  await project.refuses(() => project.amend(flags), /bad\.json/);
});

const PLAN =
  "# Shop\n\nKeep money in cents.\n\n## Phase 1: Out\n\n- [x] Walk\n- [ ] Run\n\n## Phase 2: Back\n\n- [ ] Rest\n";
const RULES = expect.stringMatching(/-->\n\n# Shop\n\nKeep money in cents.\n\n<!--/);
const SETTLED =
  "--agent claude --runtime js --description d --audience a --branch b --project p --method plain --no-checks";
const titlesIn = (project) => project.prd().userStories.map(({ title }) => title);

function withPlan(context) {
  const project = createProject(context);
  project.write("plan.md", PLAN);
  return project;
}

test("--shape picks the reading, and the text around the stories becomes the rules", async (context) => {
  const project = withPlan(context);
  await project.refuses(() => project.ralph(["--shape", "phases", "--yes"]), "Name one with --from");
  await project.refuses(() => project.ralph(["--from", "plan.md", "--shape", "x", "--yes"]), 'no shape called "x"');
  const { stdout } = await project.ralph(["--from", "plan.md", "--shape", "phases", "--yes"]);
  expect(titlesIn(project)).toEqual(["Out", "Back"]);
  expect(project.read(".ralph/rules.md")).toEqual(RULES);
  expect(stdout).toContain("create  .ralph/rules.md");
});

test("the interview offers the other shapes and the plan's text, and its command gives the same", async (context) => {
  const project = withPlan(context);
  const { stdout } = await project.ralph(`${SETTLED} --from plan.md`.split(" "), [
    [/Which shape/, "phases"],
    [/Put that text in \.ralph\/rules\.md/, "n"],
    [/Looks good/, "y"],
  ]);
  expect(titlesIn(project)).toEqual(["Out", "Back"]);
  expect(Object.keys(project.tree())).not.toContain(".ralph/rules.md");
  expect(stdout).toMatch(/--from plan\.md --shape phases .*--no-plan-text/);
});

test("rules that are there stay, and amend writes none, so the open stories carry the plan's text", async (context) => {
  const project = withPlan(context);
  const carriers = () => project.prd().userStories.map(({ description }) => description.includes("in cents"));
  await project.scaffold();
  await project.amend(["--from", "plan.md", "--yes"]);
  expect(carriers()).toEqual([false, false, true, true]);
  expect(Object.keys(project.tree())).not.toContain(".ralph/rules.md");
  project.write(".ralph/rules.md", "Mine\n");
  await project.ralph(["--from", "plan.md", "--force", "--yes"]);
  expect([carriers(), project.read(".ralph/rules.md")]).toEqual([[false, true, true], "Mine\n"]);
  await project.ralph(["--from", "plan.md", "--force", "--yes", "--no-plan-text"]);
  expect(carriers()).toEqual([false, false, false]);
});

test("a plan's text that would crowd out the stories is left where it is, with a warning", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  project.write("plan.md", `${"Keep it small.\n".repeat(1000)}\n${"- [ ] Go on\n".repeat(4)}`);
  expect((await project.amend(["--from", "plan.md", "--yes"])).stderr).toContain("too many to add to each");
  expect(project.read("prd.json")).not.toContain("Keep it small");
});

test("a task's verify command becomes its check only when it is adopted", async (context) => {
  const project = createProject(context);
  project.write("plan.md", "# Shop\n## Task 1: Walk\nVerify: `make walk`\n");
  await project.ralph(["--from", "plan.md", "--yes"]);
  expect(project.prd().userStories[0].checks).toBeUndefined();
  await project.ralph(["--from", "plan.md", "--yes", "--force", "--adopt-commands"]);
  expect(project.prd().userStories[0].checks).toEqual(["make walk"]);
});

test("--from - reads a pipe", async (context) => {
  const project = createProject(context, { tools: ["node", "sh", "cat"] });
  project.write("issues", JSON.stringify([{ number: 4, title: "Walk", body: "", state: "OPEN" }]));
  const { code, output } = await project.run("sh", [
    "-c",
    'cat issues | node "$0" --from - --yes --description d',
    BIN,
  ]);
  expect(code, output).toBe(0);
  expect(project.prd().userStories).toMatchObject([{ title: "Walk", source: "standard input#4" }]);
});

test("what was piped in can be read again as another shape", async (context) => {
  const project = createProject(context);
  const answers = [
    [/Which shape/, "phases"],
    [/Put that text/, "y"],
    [/Looks good/, "y"],
  ];
  const print = () => {};
  const terminal = {
    print,
    printError: print,
    prompter: scriptedPrompter(answers, print),
    standardInput: Readable.from([Buffer.from(PLAN)]),
  };
  expect(await runGenerator("ralph", `${SETTLED} --from -`.split(" "), terminal)).toBe(0);
  expect([titlesIn(project), project.read(".ralph/rules.md")]).toEqual([["Out", "Back"], RULES]);
});
