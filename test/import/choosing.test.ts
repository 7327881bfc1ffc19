import { expect, test } from "vitest";
import { importBacklog } from "../../helpers/import/index.ts";
import { createFolder, fixture, titlesOf } from "./support.ts";

const PLAN = fixture("phases-over-tasks.md");

test("the account names the shape and the others that fit, and any of them can be chosen", async (context) => {
  const folder = createFolder(context, { "plan.md": PLAN });
  const { account, shapes } = await folder.from("plan.md");
  expect(account).toContain("as Markdown, in the shape checklist: a story is a checkbox.");
  expect(account).toContain("Other shapes that fit, for --shape: phases (2 stories)");
  expect(shapes.map(({ name }) => name)).toEqual(["checklist", "phases"]);
  expect(titlesOf(await folder.from("plan.md", { shape: "phases" }))).toEqual(["Foundations", "Sharing"]);
});

test.for([
  ["task-file", ["Ideas"]],
  ["headings", ["Maps", "Sound"]],
  ["list", ["Zoom in", "Zoom out"]],
  ["table", ["Bell tone"]],
])("a file with no stories of its own can be read as %s", async ([shape, titles], context) => {
  const ideas =
    "# Ideas\n## Maps\n- Zoom in\n- Zoom out\n## Sound\n| Name | Length |\n|---|---|\n| Bell tone | 2 s |\n";
  const folder = createFolder(context, { "ideas.md": ideas });
  await expect(folder.from("ideas.md")).rejects.toThrow(new RegExp(`pass --shape .*${shape}`));
  expect(titlesOf(await folder.from("ideas.md", { shape }))).toEqual(titles);
});

test("a shape that is unknown, or not in the file, is refused with those that are", async (context) => {
  const folder = createFolder(context, { "plan.md": PLAN });
  await expect(folder.from("plan.md", { shape: "tabel" })).rejects.toThrow(
    /no shape called "tabel". Choose .* or table\./,
  );
  await expect(folder.from("plan.md", { shape: "table" })).rejects.toThrow(/with the shape table.*--shape checklist/s);
});

const piped = (folder, text, options = {}) => folder.from("-", { standardInput: [Buffer.from(text)], ...options });

test("issues that are piped in keep their numbers, and the account says that they run backwards", async (context) => {
  const folder = createFolder(context);
  const issues = JSON.stringify([
    { body: "- [ ] It prints", number: 12, state: "OPEN", title: "Print a ticket" },
    { body: "", number: 9, state: "CLOSED", title: "Sell a ticket" },
  ]);
  const { stories, account } = await piped(folder, issues);
  expect(stories).toMatchObject([
    { source: "standard input#12", status: "todo", acceptanceCriteria: ["It prints"] },
    { source: "standard input#9", status: "passed" },
  ]);
  expect(account).toMatch(/^Read standard input as JSON.*the ids descend.*: standard input/s);
  expect((await piped(folder, issues.replace("It prints", "Edited"), { existing: stories })).stories).toEqual([]);
});

test("two plans that are piped in may share a title or an id", async (context) => {
  const folder = createFolder(context);
  const { stories: existing } = await piped(folder, "Add search\nAdd tags\nUpdate the docs\n");
  expect((await piped(folder, "Add export\nAdd import\nUpdate the docs\n", { existing })).stories).toHaveLength(3);
  const { stories: task } = await piped(folder, "# T-1: Walk\n## AC\n- Arrives\n");
  expect((await piped(folder, "# T-1: Cook\n## AC\n- Is hot\n", { existing: task })).stories).toHaveLength(1);
});

test("standard input must be piped, and has the limit of a file", async (context) => {
  const { root } = createFolder(context);
  await expect(importBacklog(["-"], { root })).rejects.toThrow("Cannot import standard input: nothing is piped in");
  const chunks = Array(11).fill(Buffer.alloc(1 << 20, "a"));
  await expect(importBacklog(["-"], { root, standardInput: chunks })).rejects.toThrow("it is over 10 MB");
});

test("a plan's text is cut at a line, and says where the rest is", async (context) => {
  const plan = `# Plan\n\n## Rules\n\n${"Keep it small.\n".repeat(2000)}\n## Tasks\n\n- [ ] Go on\n`;
  const { planText, account } = await createFolder(context).read("plan.md", plan);
  expect(planText.length).toBeLessThan(20_100);
  expect(planText).toMatch(/^# Plan\n\n## Rules\n\nKeep it small\..*small\.\n\nThe rest is in plan\.md\.$/s);
  expect(account).toContain("cut at 20,000 characters");
});

test("a checklist that is only about the work can still be chosen", async (context) => {
  const folder = createFolder(context, { "a.md": "# Shop\n## Open questions\n- [ ] Which tea?\n" });
  await expect(folder.from("a.md")).rejects.toThrow(/pass --shape .*checklist/);
  expect(titlesOf(await folder.from("a.md", { shape: "checklist" }))).toEqual(["Which tea?"]);
});

const CHORES = "# Fix plan\n\n## Soon\n\n- [x] Oil the gate\n- [ ] Mend the fence\n- [ ] Paint the shed\n\n";

test.for([
  ["## FEATURE: Light the path\n\n- [x] It lights at dusk\n", 4],
  ["## BUG-7: The tap drips\n\n- [ ] It stays dry\n", 4],
  ["## Feature: Light the path\n\n- [x] It lights\n\n## Feature: Heat the shed\n\n- [x] It warms\n", 5],
] as const)("%j does not win over the open checkboxes around it", async ([section, count], context) => {
  const { stories, account } = await createFolder(context).read("a.md", CHORES + section);
  expect(stories).toHaveLength(count);
  expect(account).toMatch(/in the shape checklist: .* numbered-headings would leave out most of the open checkboxes\./);
  expect(account).not.toContain("Warning");
});

test.for([
  "## US-1: Light the path\n\n## US-2: Heat the shed\n",
  "## Stories\n\n| ID | Title |\n|-|-|\n| US-1 | Light the path |\n| US-2 | Heat the shed |\n",
])("%j wins over them with a warning", async (section, context) => {
  const imported = await createFolder(context).read("a.md", CHORES + section);
  expect(titlesOf(imported)).toEqual(["Light the path", "Heat the shed"]);
  expect(imported.account).toMatch(/^Warning: most open checkboxes .*: 2 of 2, starting with "Mend the fence"$/m);
});

test("checkboxes that only repeat the stories need no warning", async (context) => {
  const text = "- [ ] US-1: Walk\n- [ ] US-2: Run\n## US-1: Walk\n## US-2: Run\n";
  expect((await createFolder(context).read("a.md", text)).account).not.toContain("Warning");
});

test("each shape gives its reason, and one that was forced says what is against it", async (context) => {
  const folder = createFolder(context, { "plan.md": PLAN });
  const { account } = await folder.from("plan.md");
  expect(account).toContain("It fits, as the checkboxes stand under a name for tasks or a group of them.");
  expect(account).toContain("phases (2 stories), as the phases hold lists");
  expect((await folder.from("plan.md", { shape: "lines" })).account).toContain("it was asked for, though the file is");
});
