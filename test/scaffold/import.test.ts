import { expect, test } from "vitest";
import { readPrompt } from "../../helpers/scaffold/prompt/index.ts";
import { AMEND, createProject } from "../support/project.ts";
import { ENTER } from "../support/scripted-prompter.ts";

const BACKLOG = JSON.stringify({
  project: "Tea",
  description: "A tea shop",
  branchName: "feature/tea",
  max_iterations: 40,
  qualityGates: ["make gate"],
  stories: [
    { id: "S1", title: "Browse", acceptanceCriteria: ["Teas are listed"], passes: true },
    { id: "S2", title: "Order", acceptanceCriteria: ["A basket fills"] },
    { id: "S3", title: "Pay", acceptanceCriteria: ["A receipt prints"], dependsOn: ["S2"], checks: ["make pay"] },
  ],
});
const SETTLED = "--agent claude --runtime js --description d --audience a --branch b --project p --method plain".split(
  " ",
);
const checksOf = (project) => readPrompt(project.read(".ralph/prompt.md")).checks;
const titlesOf = (project) => project.prd().userStories.map(({ title }) => title);

function withBacklog(context, path = "plan.json") {
  const project = createProject(context);
  project.write(path, BACKLOG);
  return project;
}

test("--from shows what it understood, prefills the answers, and --yes adopts no command", async (context) => {
  const project = withBacklog(context);
  const { stdout, stderr } = await project.ralph(["--from", "plan.json", "--story", "Refund", "--yes"]);
  expect(stdout.split("Draft of prd.json")[0]).toMatch(/Browse.*make gate/s);
  expect(stderr).toContain("The imported commands are not adopted.");
  expect(project.prd()).toMatchObject({
    project: "Tea",
    description: "A tea shop",
    branchName: "feature/tea",
    loop: { maxIterations: 40 },
    userStories: [{ status: "passed", source: "plan.json#S1" }, {}, { dependsOn: ["US-002"] }, { id: "US-004" }],
  });
  expect(project.read("prd.json") + project.read(".ralph/prompt.md")).not.toMatch(/make (gate|pay)/);
});

test("flags win over the file, and --adopt-commands consents", async (context) => {
  const project = withBacklog(context);
  await project.ralph("--from plan.json --yes --adopt-commands --project Mine --max-iterations 2".split(" "));
  expect(project.prd()).toMatchObject({ project: "Mine", loop: { maxIterations: 2 } });
  expect([checksOf(project), project.prd().userStories[2].checks]).toEqual([["make gate"], ["make pay"]]);
});

test("the interview offers an import, asks again after a bad path, and asks about the commands", async (context) => {
  const project = withBacklog(context, "my plan.json");
  const { stdout, stderr } = await project.ralph(SETTLED, [
    [/to import/, "y"],
    [/Its path/, "nowhere.md"],
    [/Its path/, "'my plan.json'"],
    [/Adopt them/, "y"],
    [/Use these checks/, ENTER],
    [/Looks good/, "y"],
  ]);
  expect(stderr).toContain("nowhere.md");
  expect(checksOf(project)).toEqual(["make gate"]);
  expect(stdout).toContain("--from 'my plan.json' --adopt-commands");
});

test("removing an imported story renumbers the rest, and dependencies follow", async (context) => {
  const project = withBacklog(context);
  const { stdout } = await project.ralph(
    [...SETTLED, "--no-checks", "--from", "plan.json"],
    [
      [/Adopt them/, ENTER],
      [/Looks good/, "edit"],
      [/What should change/, "US-001"],
      [/What should change/, "Remove"],
      [/Looks good/, "y"],
    ],
  );
  expect(project.prd().userStories).toMatchObject([{ id: "US-001", title: "Order" }, { dependsOn: ["US-001"] }]);
  expect(project.read("prd.json")).not.toContain("make pay");
  expect(stdout).toContain("without your edits");
});

test("a file with no stories is refused, or in a terminal leads on to the questions", async (context) => {
  const project = createProject(context);
  project.write("empty.json", '{ "userStories": [] }');
  const flags = [...SETTLED, "--no-checks", "--from", "empty.json"];
  await project.refuses(() => project.ralph([...flags, "--yes"]), /no stories/i);
  await project.ralph(flags, [
    [/success criteria/, ["Typed"]],
    [/Criteria/, []],
    [/Looks good/, "y"],
  ]);
  expect(titlesOf(project)).toEqual(["Typed"]);
});

test("another tool's prd.json is offered for import, archived, and stays the stories' source", async (context) => {
  const project = withBacklog(context, "prd.json");
  await project.refuses(() => project.ralph(["--yes"]), "Pass --on-conflict import, overwrite or cancel.");
  await project.refuses(() => project.amend(AMEND), "in another ralph tool's format");
  await project.ralph(
    [...SETTLED, "--no-checks"],
    [
      [/\(import \/ overwrite \/ cancel\)/, "i"],
      [/Adopt them/, "n"],
      [/Looks good/, "y"],
    ],
  );
  expect(titlesOf(project)).toEqual(["Browse", "Order", "Pay"]);
  const [archived] = project.prd().userStories[0].source.split("#");
  expect(archived).toMatch(/^\.ralph\/archive\/[\d-]+feature-tea\/prd\.json$/);
  expect(project.read(archived)).toBe(BACKLOG);
});

test("amend imports after the old stories, keeps their state, and never doubles them", async (context) => {
  const project = withBacklog(context);
  await project.scaffold();
  const { stderr } = await project.amend(["--from", "plan.json", "--yes"]);
  expect(stderr).toContain("--rebuild-meta --check");
  expect(project.prd()).toMatchObject({
    project: "repo",
    userStories: [{}, { id: "US-002", status: "passed" }, {}, { dependsOn: ["US-003"] }],
  });
  const once = project.tree();
  const again = await project.amend(["--from", "plan.json", "--yes"]);
  expect([again.code, project.tree()]).toEqual([0, once]);
  expect(again.stdout).toContain("Nothing was written.");
});
