import { expect, test } from "vitest";
import { createProject, PLOP } from "../support/project.ts";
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
