import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createFolder, titlesOf } from "./support.ts";

const task = (heading, fields) =>
  `# ${heading}\n\n${Object.entries(fields)
    .map(([name, value]) => `- **${name}**: ${value}\n`)
    .join("")}\n## Description\n\nBuild it.\n\n## AC\n\n- It works\n`;

const FILES = {
  "docs/PRD.md":
    "# Shop\n\nA shop that sells tea.\n\n## 1. Accounts\n\n### 1.1 Sign-up\n\nBy email only.\n\n#### 1.1.1 Spam\n\n- One a minute\n\n### 1.2 Sign-in\n\nBy link.\n",
  "docs/tasks/T-2.md": task("T-2: Store users", { Status: "DONE", Depends: "none" }),
  "docs/tasks/T-10.md": task("T-10: Sign up", {
    Status: "TODO",
    Milestone: "1 — Accounts",
    Depends: "T-2",
    "PRD Reference": "§1.1, §9",
    Model: "claude-opus-4",
  }),
  "docs/tasks/README.md": "# Index\n\n- [x] T-2 Store users\n- [ ] T-10 Sign up\n",
  "docs/tasks/chart.png": "",
};

test("a folder of task files is read in numeric order, without its index", async (context) => {
  const imported = await createFolder(context, FILES).from("docs/tasks");
  expect(titlesOf(imported)).toEqual(["Store users", "Sign up"]);
  expect(imported.stories[0].status).toBe("passed");
  expect(imported.stories[1]).toMatchObject({
    acceptanceCriteria: ["It works"],
    dependsOn: ["US-001"],
    milestone: "1 — Accounts",
    model: "claude-opus-4",
    source: "docs/tasks/T-10.md#T-10",
  });
  expect(imported.prefill).toEqual({ project: "Shop", description: "A shop that sells tea." });
  expect(imported.account).toMatch(/left out as notes.*README\.md/);
  expect(imported.account).toMatch(/not read.*chart\.png/);
});

test("a task gets the text of the section that it cites, and of no other", async (context) => {
  const { stories, account } = await createFolder(context, FILES).from("docs/tasks/T-10.md");
  expect(stories[0].description).toMatch(/Build it\..*From docs\/PRD\.md §1\.1:.*By email only\..*One a minute$/s);
  expect(account).toContain("Cited sections not found in docs/PRD.md: §9");
  expect(account).toContain("no such story was imported: US-001 on T-2");
});

test("a citation may name its document, but not one outside the repo", async (context) => {
  const folder = createFolder(context, {
    "design.md": "## 1 Plan\n\nInside.",
    "../private.md": "## 1 Plan\n\nOutside.",
  });
  const citing = async (name) =>
    (await folder.read("T-1.md", task("T-1: Go", { Spec: `${name} §1` }))).stories[0].description;
  expect(await citing("design.md")).toContain("Inside.");
  expect(await citing("../private.md")).not.toContain("Outside.");
});

test("a broken file stops the import of its folder, by name", async (context) => {
  const folder = createFolder(context, { ...FILES, "docs/tasks/T-3.json": "{" });
  await expect(folder.from("docs/tasks")).rejects.toThrow("Cannot import docs/tasks/T-3.json: it is not valid JSON");
});

test("tasks outside the repo cite the document beside them, and a long section is quoted in part", async (context) => {
  const folder = createFolder(context, {
    "../plans/PRD.md": `## 1 Plan\n\n${"Go on. ".repeat(4000)}\n\n## 1 Again\n\nNot this.`,
    "../plans/tasks/T-1.md": task("T-1: Go", { Spec: "§1" }),
  });
  const { stories, account } = await folder.from("../plans/tasks");
  expect(stories[0].description).toMatch(/## 1 Plan.*…$/s);
  expect(account).toContain("Quoted in part");
});

test("a cited document that cannot be read costs only its quotes", async (context) => {
  const folder = createFolder(context, { "PRD.md": "%PDF-1.7" });
  expect((await folder.read("T-1.md", task("T-1: Go", { Spec: "§1" }))).account).toContain("not found in PRD.md: §1");
});

test("a README's list is no part of the plan beside it", async (context) => {
  const folder = createFolder(context, {
    "README.md": "- Tea\n- Cups\n",
    "notes.txt": "Ask Ann",
    "plan.md": "- [ ] Walk",
  });
  expect(titlesOf(await folder.from("."))).toEqual(["Walk"]);
});

test("numbers in a cited file's name or in brackets are no sections", async (context) => {
  const folder = createFolder(context, { "v2.md": "## 1\nWalk far.\n## 2\nRun.\n## 3\nSit." });
  const { account } = await folder.read("T-1.md", "# T-1: Walk\n- **Spec**: v2.md §1 (page 3)");
  expect(account).toMatch(/^Quoted from v2\.md: §1$/m);
});

test("a task outside the repo goes by its whole path, and cannot cite a file far from it", async (context) => {
  const files = { "../a/b/T-1.md": "# T-1: Walk\n- **Spec**: ../../far.md §1", "../far.md": "## 1. Private" };
  const { stories, account } = await createFolder(context, files).from("../a/b");
  expect(stories[0].source).not.toContain("..");
  expect(account).toContain("document was not found");
});

test("a README's list of tasks gives way to a plan, and a list in JSON does not", async (context) => {
  const files = { "README.md": "## Todo\n- Sit", "a.md": "## US-1: Walk", "b.json": [{ title: "Run" }] };
  expect(titlesOf(await createFolder(context, files).from("."))).toEqual(["Walk", "Run"]);
});

test("a link in a folder is named and not followed", async (context) => {
  const folder = createFolder(context, { "a.md": "- [ ] Walk", "../far.md": "- [ ] Run" });
  symlinkSync("../far.md", join(folder.root, "b.md"));
  expect((await folder.from(".")).account).toContain("Files not read, by their type: b.md");
});
