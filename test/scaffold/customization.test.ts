import { expect, test } from "vitest";
import { createProject, SCAFFOLD } from "../support/project.ts";

const TEMPLATE = "Mine. See {{MEMORY_FILE}}.\n\n## Quality Requirements\n\n{{QUALITY_CHECKS}}\n";

test("the user's own files are no conflict, take effect, and survive an overwrite and a rebuild", async (context) => {
  const project = createProject(context);
  project.write(".ralph/rules.md", "Use tabs.\n");
  project.write(".ralph/roles.md", "## Add: Lawyer\n\nIs it licensed?\n");
  project.write(".ralph/templates/RUNBOOK.md.hbs", "Type {{RUN_COMMAND}}\n");
  const own = project.tree();
  await project.scaffold("--roles");
  await project.scaffold("--roles", "--force");
  expect((await project.ralph(["--rebuild-meta", "--yes"])).code).toBe(0);
  expect(project.tree()).toMatchObject(own);
  expect(project.read(".ralph/prompt.md")).toContain("Is it licensed?");
  expect(project.read(".ralph/RUNBOOK.md")).toBe("Type node .ralph/ralph.js\n");
});

test("a template that drops the checks is foreseen by a dry run, and caught by verification", async (context) => {
  const project = createProject(context);
  project.write(".ralph/templates/prompt.md.hbs", TEMPLATE.replace("{{QUALITY_CHECKS}}", ""));
  const flags = [...SCAFFOLD, "--check", "make"];
  expect((await project.ralph([...flags, "--dry-run"])).stderr).toContain("drops the checks");
  await project.refuses(() => project.ralph(flags), /Verification failed.*drops the checks/);
  project.write(".ralph/templates/prompt.md.hbs", TEMPLATE);
  await project.scaffold("--check", "make");
  expect(project.read(".ralph/prompt.md")).toMatch(/^Mine\. See CLAUDE\.md\./);
});

test("a broken template is named with its line, and does not cost the interview", async (context) => {
  const project = createProject(context);
  project.write(".ralph/templates/prompt.md.hbs", `${TEMPLATE}{{NOPE}}\n`);
  const script = [
    [/success criteria/, ["Typed at length"]],
    [/Criteria/, []],
  ];
  const run = () => project.ralph(["--yes", "--description", "d"], script);
  await project.refuses(run, /prompt\.md\.hbs:6.*--story 'Typed at length'/s);
});

test("the draft warns about stories that are likely to sink a run", async (context) => {
  const project = createProject(context);
  const many = Array.from({ length: 13 }, (_, index) => `--criterion=Rule ${index}`);
  const { stderr } = await project.scaffold(
    ...["--story", "Vague", "--criterion", "It works.", "--criterion", "Tests pass"],
    ...["--story", "Bare", "--story", "add a  task!", "--criterion", "Saved", "--story", "Huge", ...many],
  );
  expect(stderr).toContain("No real criterion: US-002 and US-003.");
  expect(stderr).toContain("Duplicate title: US-004 (as US-001).");
  expect(stderr).toContain("Too large for one iteration: US-005.");
});
