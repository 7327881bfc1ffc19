import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { createLoop } from "../support/loop.ts";
import { createSandbox } from "../support/sandbox.ts";
import { generate, mustGenerate, NEW_PROJECT } from "./generate.ts";
import { blockWith } from "./pages.ts";

const PAGE = "docs/scaffolding.md";
const OWN_FILES = {
  ".ralph/rules.md": blockWith(PAGE, "All code goes under"),
  ".ralph/roles.md": blockWith(PAGE, "## Add:"),
  ".ralph/templates/RUNBOOK.md.hbs": "# Ours\n\nStart with `{{RUN_COMMAND}}`.\n",
};

function expectNothingScaffolded(repo, own) {
  expect(readdirSync(repo.root).sort()).toEqual([".git", ".ralph"]);
  expect(readdirSync(repo.path(".ralph"))).toEqual([own]);
}

test("the default prompt spends nothing on tdd or roles", async (context) => {
  const repo = createSandbox(context);
  await mustGenerate(repo, ...NEW_PROJECT);
  expect(repo.read(".ralph/prompt.md")).toContain("3. Build that one story, meeting every criterion.");
  expect(repo.read(".ralph/prompt.md")).not.toMatch(/Red:|Points of View|review/i);
});

test("a rebuild keeps the method and the roles, until a flag changes one", async (context) => {
  const repo = createSandbox(context);
  await mustGenerate(repo, ...NEW_PROJECT, "--method", "tdd", "--roles");
  const chosen = repo.read(".ralph/prompt.md");
  expect(chosen).toMatch(/Red:.*Green:.*Verify:.*Commit .*## Points of View.*- Data:/s);

  await mustGenerate(repo, "--rebuild-meta");
  expect(repo.read(".ralph/prompt.md")).toBe(chosen);
  await mustGenerate(repo, "--rebuild-meta", "--no-roles");
  expect(repo.read(".ralph/prompt.md")).toContain("Red:");
  expect(repo.read(".ralph/prompt.md")).not.toContain("Points of View");
  await mustGenerate(repo, "--rebuild-meta", "--method", "plain");
  expect(repo.read(".ralph/prompt.md")).not.toContain("Red:");
  expect(repo.exists(".ralph/archive")).toBe(false);
});

test("the user's files apply to a first scaffold, and outlive a rebuild and an overwrite", async (context) => {
  const repo = createSandbox(context);
  for (const [file, text] of Object.entries(OWN_FILES)) repo.write(file, text);
  for (const flags of [[...NEW_PROJECT, "--roles"], ["--rebuild-meta"], [...NEW_PROJECT, "--roles", "--force"]]) {
    await mustGenerate(repo, ...flags);
    const prompt = repo.read(".ralph/prompt.md");
    expect(prompt).toContain("- Security: Does every query filter by tenant?\n- Engineering:");
    expect(prompt).toContain("- Privacy: Does personal data stay out of logs?\n");
    expect(repo.read(".ralph/RUNBOOK.md")).toBe("# Ours\n\nStart with `node .ralph/ralph.js`.\n");
    for (const [file, text] of Object.entries(OWN_FILES)) expect(repo.read(file)).toBe(text);
  }
});

test("the loop runs on the user's own prompt template, with their rules in every brief", async (context) => {
  const night = createLoop(context, "js", { stories: 2 });
  night.write(".ralph/rules.md", OWN_FILES[".ralph/rules.md"]);
  night.write(".ralph/templates/prompt.md.hbs", blockWith(PAGE, "{{QUALITY_CHECKS}}"));
  await mustGenerate(night, "--rebuild-meta");

  expect((await night.drive()).code).toBe(0);
  expect(night.argsOf(1)[1]).toMatch(/^Build the story in .* `node \.ralph\/ralph\.js mark <id> passed`/s);
  expect(night.events("iteration")[0].checks).toMatchObject([{ command: "sh check.sh" }]);
  for (const call of [1, 2]) expect(night.briefOf(call)).toContain(OWN_FILES[".ralph/rules.md"].trim());
});

test.for([
  ["roles.md", "\n\n## Disable: Legal\n", /\.ralph\/roles\.md:3: there is no role "Legal"/],
  ["templates/prompt.md.hbs", "# Ours\n{{CHECKS}}\n", /\.ralph\/templates\/prompt\.md\.hbs:2: there is no variable/],
  ["templates/RUNBOOK.md.hbs", "{{RUN_COMMAND}\n", /\.ralph\/templates\/RUNBOOK\.md\.hbs:1: /],
  ["templates/prompt.md.hbs", "Use {{MEMORY_FILE}}.\n", /drops the checks, so the loop would not run npm test/],
])("a fault in %s is refused, and nothing is left behind", async ([file, text, message], context) => {
  const repo = createSandbox(context);
  repo.write(`.ralph/${file}`, text);
  expect(await generate(repo, ...NEW_PROJECT, "--roles")).toEqual({ code: 1, output: expect.stringMatching(message) });
  expectNothingScaffolded(repo, file.split("/")[0]);
});

test("the draft warns of stories that may sink a run, and of a file that has no effect", async (context) => {
  const repo = createSandbox(context);
  repo.write(".ralph/roles.md", "## Disable: UX\n");
  const criteria = Array.from({ length: 30 }, (_, index) => ["--criterion", `Page ${index} loads`]).flat();
  const stories = ["--story", "Add a task", "--story", "Build the whole site", ...criteria];
  const output = await mustGenerate(repo, ...NEW_PROJECT, ...stories, "--dry-run");
  for (const warning of [/criterion: US-002/, /title: US-002/, /large.*: US-003/, /roles\.md/]) {
    expect(output.match(/^Warning: .*/gm)).toContainEqual(expect.stringMatching(warning));
  }
  expectNothingScaffolded(repo, "roles.md");
});
