// The plans that agents write: Cursor's, Spec Kit's and a PRD with data.
import { expect, test } from "vitest";
import { createFolder, titlesOf } from "./support.ts";

const orderOf = ({ stories }) => stories.map(({ dependsOn = [] }) => dependsOn.map((id) => Number(id.slice(3))));

const CURSOR = `---
name: Bike shed
overview: Members book a stand.
todos:
  - id: add-the-stands-table
    content: Store the stands
    status: completed
  - id: book
    content: "Book a stand: one a day"
    status: in_progress
    dependencies: [add-the-stands-table]
  - id: sms
    content: Text the member
    status: cancelled
---

# Bike shed

## Step 1: Storage

- [ ] Use one table

## Step 2: Pages

- [ ] Use plain forms
`;

test("a list in the front matter gives the stories, and the body is the plan's text", async (context) => {
  const imported = await createFolder(context).read("shed.plan.md", CURSOR);
  expect(imported.stories).toMatchObject([
    { title: "Store the stands", status: "passed" },
    { title: "Book a stand: one a day", status: "in_progress", dependsOn: ["US-001"] },
    { title: "Text the member", status: "blocked" },
  ]);
  expect(imported.prefill).toEqual({ project: "Bike shed", description: "Members book a stand." });
  expect(imported.planText).toMatch(/^# Bike shed.*Use plain forms$/s);
});

test("front matter that was pasted with no-break spaces is read, and a broken list in it is refused", async (context) => {
  const folder = createFolder(context);
  const pasted = CURSOR.replace(/^ +|(?<=content:) /gm, (spaces) => "\u00a0".repeat(spaces.length));
  expect((await folder.read("a.md", pasted)).stories).toEqual((await folder.read("a.md", CURSOR)).stories);
  await expect(folder.read("a.md", CURSOR.replaceAll('"', ""))).rejects.toThrow("not valid YAML at line 9");
});

test.for([
  ["no todos", "todos: []\ntags: [bikes, sheds]", ["Store", "Book"]],
  ["an index", "stories:\n  - { id: US-1, title: One }\n  - { id: US-2, title: Two }", ["Store", "Book"]],
  [
    "phases",
    "phases:\n  - name: First\n    todos:\n      - { id: a, content: Paint it, status: pending }",
    ["Paint it"],
  ],
])("front matter with %s", async ([, fields, titles], context) => {
  const text = `---\nname: Shed\n${fields}\n---\n## US-1: Store\n## US-2: Book\n`;
  expect(titlesOf(await createFolder(context).read("a.md", text))).toEqual(titles);
});

test("the steps in a task file's front matter are not stories", async (context) => {
  const text = "---\nid: T-4\ntitle: Book\nstatus: todo\ntasks:\n  - Add the form\n  - Save it\n---\nOne a day.\n";
  expect(titlesOf(await createFolder(context).read("a.md", text))).toEqual(["Book"]);
});

const SPEC_KIT = `# Tasks: Bike shed

## Phase 1: Setup

- [ ] T001 Make the project
- [ ] T002 [P] Add the linter
- [ ] T003 [P] Add the formatter

## Phase 2: User Story 1 - Book a stand (Priority: P1)

**Independent Test**: A booked stand is no longer offered

### Implementation

- [ ] T004 [P] [US1] Add the form
- [ ] T005 [P] [US1] Add the list

## Final Phase: Polish

- [ ] T006 [P] Write the help
`;

test("Spec Kit's tasks keep their order, and a phase's last task proves its test", async (context) => {
  const imported = await createFolder(context).read("tasks.md", SPEC_KIT);
  expect(orderOf(imported)).toEqual([[], [1], [1], [2, 3], [4], [5]]);
  expect(imported.stories.slice(3, 5)).toMatchObject([
    { acceptanceCriteria: ["Add the form"], description: expect.stringContaining("is no longer offered") },
    { acceptanceCriteria: ["Add the list", "A booked stand is no longer offered"] },
  ]);
  expect(imported.account).toContain("Each task waits for those before it");
});

test.for([
  ["ticked out of turn", "[ ] T004", "[x] T004", [[], [1], [1], [], [2, 3, 4], [5]]],
  ["skipped", "Make the project", "Make the project [SKIPPED]", [[], [], [], [2, 3], [4], [5]]],
  ["stated to follow an earlier one", "the help", "the help (depends on T001)", [[], [1], [1], [2, 3], [4], [1, 5]]],
  ["stated to follow a later one", "the project", "the project (depends on T006)", [[6], [], [], [], [], []]],
] as const)("the order with a task that is %s", async ([, from, to, order], context) => {
  expect(orderOf(await createFolder(context).read("tasks.md", SPEC_KIT.replace(from, to)))).toEqual(order);
});

test("a task that is added later waits for one that was imported before", async (context) => {
  const folder = createFolder(context);
  const { stories: existing } = await folder.read("tasks.md", SPEC_KIT);
  expect(orderOf(await folder.read("tasks.md", `${SPEC_KIT}- [ ] T007 Release\n`, { existing }))).toEqual([[6]]);
});

test("other checklists get no order", async (context) => {
  const text = "## Phase 1\n- [ ] Store\n## Phase 2\n- [ ] Book\n";
  expect(orderOf(await createFolder(context).read("a.md", text))).toEqual([[], []]);
});

test.for([
  ["Title,Hours,Needs,Legacy no\nStore,7,,7\nBook,8,after #8,9\nList,3,,8", [[], [3], []]],
  ["ID,Title,Needs,Was\n501,Store,,B-1\n502,Book,B-1,B-2", [[], [1]]],
  ["ID,Title,Needs\n1.0,Store,\n2.0,Book,#1", [[], [1]]],
  ["Title,Hours,Needs\nStore,1,\nBook,2,1", [[], []]],
] as const)("the ids are in the column that the dependencies name: %j", async ([text, order], context) => {
  expect(orderOf(await createFolder(context).read("a.csv", text))).toEqual(order);
});

test("data beside the stories keeps every field, and the account says if no agent will get it", async (context) => {
  const plan = (passes) => ({
    seed: { stand: { id: 4, name: "North", type: "cargo", date: "2031-06-01", status: "open" } },
    stories: [{ title: "Store the stands", passes }],
  });
  const folder = createFolder(context);
  const { planText, account } = await folder.read("a.json", plan(false));
  expect(planText).toBe("## seed\n\nstand:\n  id: 4\n  name: North\n  type: cargo\n  date: 2031-06-01\n  status: open");
  expect(account).not.toMatch(/left out|no agent/);
  expect((await folder.read("a.json", plan(true))).account).toContain("no agent gets the text outside them in: a.json");
});
