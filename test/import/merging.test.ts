import { expect, test } from "vitest";
import { storiesAfter } from "../../helpers/backlog/numbering.ts";
import { withStoryCommands } from "../../helpers/import/index.ts";
import { createFolder, fixture, titlesOf } from "./support.ts";

const [TYPED] = storiesAfter([], [{ title: "Typed" }]);
const checklist = (...items) => items.map((item) => `- [ ] ${item}\n`).join("");

test("new stories continue the ids, their width and the priorities, and dependencies follow", async (context) => {
  const existing = [{ ...TYPED, id: "US-0041", priority: 7 }];
  const { stories } = await createFolder(context).read("plan.json", fixture("gates.json"), { existing });
  expect(stories.map(({ id, priority, dependsOn, source }) => [id, priority, dependsOn, source])).toEqual([
    ["US-0042", 8, undefined, "plan.json#UP-1"],
    ["US-0043", 9, ["US-0042"], "plan.json#UP-2"],
    ["US-0044", 10, ["US-0042", "US-0043"], "plan.json#UP-3"],
  ]);
});

test("a story already in progress leaves room for no other", async (context) => {
  const existing = [{ ...TYPED, status: "in_progress" }];
  const { stories } = await createFolder(context).read("plan.json", fixture("gates.json"), { existing });
  expect(stories.map(({ status }) => status)).toEqual(["passed", "todo", "todo"]);
});

test("a story that is both done and not passing is not taken as done", async (context) => {
  const { stories } = await createFolder(context).read("a.json", [{ title: "Pay", status: "done", passes: false }]);
  expect(stories[0].status).toBe("todo");
});

test("a file imported again, named twice or copied elsewhere adds nothing", async (context) => {
  const folder = createFolder(context, { "a.md": checklist("Test it", "Ship it", "Test it") });
  const { stories: existing } = await folder.from(["a.md", "./a.md"]);
  expect(existing).toHaveLength(3);
  expect((await folder.from("a.md", { existing })).account).toContain("Nothing is new");
  expect((await folder.read("b.md", checklist("Test it", "Ship it", "Test it"), { existing })).stories).toEqual([]);
});

test.for([
  [
    "an insertion renumbers the rest",
    "1. Walk out\n2. Run home\n",
    "1. Crawl in\n2. Walk out\n3. Run home\n",
    ["Crawl in"],
  ],
  [
    "a title is edited under its id",
    checklist("T1 Walk", "T2 Run"),
    checklist("T1 Walk", "T2 Sprint", "T3 Rest"),
    ["Rest"],
  ],
  ["the file is reused for new work", checklist("T1 Walk", "T2 Run"), checklist("T1 Cook", "T2 Eat"), ["Cook", "Eat"]],
])("only what is new is added when %s", async ([, before, after, added], context) => {
  const folder = createFolder(context);
  const { stories: existing } = await folder.read("plan.md", before);
  expect(titlesOf(await folder.read("plan.md", after, { existing }))).toEqual(added);
});

test("another plan may share a bare title with an earlier one", async (context) => {
  const folder = createFolder(context);
  const { stories: existing } = await folder.read("a.md", checklist("Add search", "Update the docs"));
  expect((await folder.read("b.md", checklist("Add export", "Update the docs"), { existing })).stories).toHaveLength(2);
});

test("a dependency finds a story of an earlier import, and its own file's first", async (context) => {
  const folder = createFolder(context);
  const { stories: existing } = await folder.read("a.md", checklist("T1 Walk", "T2 Run"));
  const { stories } = await folder.read("b.md", checklist("T2 Jump", "T3 Fly (depends on T1, T2)"), { existing });
  expect(stories[1].dependsOn).toEqual(["US-001", "US-003"]);
});

test.for([
  ["T-1, T-2", ["US-001", "US-002"]],
  ["t01 and T-3 (for the key)", ["US-001", "US-003"]],
  ["T-1–T-3", ["US-001", "US-002", "US-003"]],
  ["#2", ["US-002"]],
  ["Cut, then fold", ["US-003"]],
  ["None", undefined],
  ["T-1 T-2, none", ["US-001", "US-002"]],
  ["T-3–T-1", undefined],
  ["T-1–T-900", undefined],
  ["X-1", undefined],
])("depends on: %s", async ([dependsOn, ids], context) => {
  const titles = ["Draw", "Print", "Cut, then fold"].map((title, at) => ({ id: `T-${at + 1}`, title }));
  const { stories } = await createFolder(context).read("a.json", [...titles, { id: "T-4", title: "Post", dependsOn }]);
  expect(stories[3].dependsOn).toEqual(ids);
});

test("a dependency on an id that two stories have is dropped with a warning", async (context) => {
  const imported = await createFolder(context).read("a.md", checklist("T1 Walk", "T1 Run", "T2 Fly (depends on T1)"));
  expect(imported.stories[2].dependsOn).toBeUndefined();
  expect(imported.account).toContain("as several stories have that name: US-003 on T1");
});

test("commands become checks only when asked for", async (context) => {
  const imported = await createFolder(context).read("plan.json", fixture("passes.json"));
  expect(imported.stories.filter(({ checks }) => checks)).toEqual([]);
  expect(withStoryCommands(imported).map(({ checks }) => checks)).toEqual([undefined, ["make receipt"], undefined]);
});

test("our own format keeps its optional fields and its limits", async (context) => {
  const story = { ...TYPED, status: "passed", notes: "Slow", model: "opus", timeoutSeconds: 90, milestone: "Beta" };
  const loop = { maxIterations: 5, budgetUsd: 2.5, maxWaitSeconds: 0 };
  const moved = { "prd.json": "old/prd.json" };
  const imported = await createFolder(context).read(
    "prd.json",
    { loop: { ...loop, retrySeconds: -1 }, userStories: [story] },
    { moved },
  );
  expect(imported.stories).toEqual([{ ...story, source: "old/prd.json#US-001" }]);
  expect(imported.prefill.loop).toEqual(loop);
  expect(imported.account).toContain("not a usable number: retrySeconds");
});

test("a branch name that git would refuse is no prefill", async (context) => {
  const imported = await createFolder(context).read("a.json", { branch: "my plan", stories: ["Go on"] });
  expect(imported.prefill).toEqual({});
  expect(imported.account).toContain("git would refuse it: my plan");
});

test.for([
  ["its id and its text were changed", "## T-1: Walk\nSlowly.\n## T-2: Run\n", "## T-7: Walk\nFar.\n## T-2: Run\n"],
  ["only its title was changed", "1. **Walk**: far\n   - Ends\n", "1. **Stroll**: far\n   - Ends\n"],
  ["a task file was rewritten", "# T-1: Walk\n## AC\n- Ends\n", "# T-1: Stroll\n## AC\n- Arrives\n"],
])("a story is known again when %s", async ([, before, after], context) => {
  const folder = createFolder(context);
  const { stories: existing } = await folder.read("plan.md", before);
  expect((await folder.read("plan.md", after, { existing })).stories).toEqual([]);
});

const story = (title, text) => `## Task: ${title}\n${text}\nCriteria:\n- ${title} ends\n`;
test.for([
  [
    "a moved plan, whose descriptions now read otherwise",
    story("Walk", "A") + story("Run", "B"),
    story("Walk", "a") + story("Run", "b"),
    [],
  ],
  ["a moved task file", "# T-1: Walk\nFar.\n## AC\n- Ends\n", "# T-1: Walk\nVery far.\n## AC\n- Ends\n", []],
  ["a moved task file with no criteria", "# T-1: Walk\nFar.\n", "# T-1: Walk\nFar.\n", []],
  ["a task file that shares only a title", "# T-1: Walk\nFar.\n", "# T-9: Walk\nHome.\n", ["Walk"]],
  [
    "one whole story in a new plan",
    story("Walk", "A") + story("Run", "B"),
    story("Walk", "A") + story("Sit", "C") + story("Lie", "D"),
    ["Sit", "Lie"],
  ],
])("in another file: %s", async ([, before, after, added], context) => {
  const folder = createFolder(context);
  const { stories: existing } = await folder.read("a.md", before);
  expect(titlesOf(await folder.read("b.md", after, { existing }))).toEqual(added);
});

test("one story in the backlog answers for one in the file", async (context) => {
  const folder = createFolder(context);
  const { stories: existing } = await folder.read("a.md", checklist("Test it"));
  const { stories, account } = await folder.read("a.md", checklist("Test it", "Test it"), { existing });
  expect(stories).toHaveLength(1);
  expect(account).toContain("1 new story");
});

test("a new title under a bare number is new work", async (context) => {
  const folder = createFolder(context);
  const { stories: existing } = await folder.read("a.md", "1. Walk\n2. Run\n");
  expect(titlesOf(await folder.read("a.md", "1. Walk\n2. Swim\n", { existing }))).toEqual(["Swim"]);
});

test("a bare number names a story in its own file, or among task files", async (context) => {
  const task = (id, after) => `# ${id}: Do ${id}\nStatus: open\nDepends on: ${after}\nPriority: ${9 - id.at(-1)}\n`;
  const folder = createFolder(context, {
    "a/1.md": task("T-1", "none"),
    "a/2.md": task("T-2", 1),
    "b/3.md": task("T-3", 1),
  });
  const { stories } = await folder.from(["a", "b"]);
  expect(stories.map(({ dependsOn, priority }) => [dependsOn, priority])).toEqual([
    [undefined, 3],
    [["US-001"], 2],
    [undefined, 1],
  ]);
  folder.write("x.json", [{ id: 1, title: "Walk" }]);
  folder.write("y.json", [{ id: 2, title: "Run", dependsOn: [1] }]);
  expect((await folder.from(["x.json", "y.json"])).stories[1].dependsOn).toBeUndefined();
});

test("a story with a new id is known by its file and title", async (context) => {
  const folder = createFolder(context);
  const { stories: existing } = await folder.read("a.md", "## T-1: Walk\n- Ends\n## T-2: Run\n- Ends\n");
  const { stories } = await folder.read("a.md", "## T-3: Walk\n- Stops\n## T-4: Run\n- Stops\n", { existing });
  expect(stories).toEqual([]);
});

test("a story that is known keeps its dependencies", async (context) => {
  const folder = createFolder(context);
  const { stories: existing } = await folder.read("a.md", checklist("T1 Walk", "T2 Run"));
  await folder.read("a.md", checklist("T1 Walk", "T2 Run (depends on T1)"), { existing });
  expect(existing[1].dependsOn).toBeUndefined();
});

test.for([
  ["an id with a comma", [{ id: "a,b" }, { id: "c", dependsOn: "a,b" }]],
  ["a bare id by a longer name", [{ id: 1 }, { id: 2, dependsOn: "Task 1" }]],
  ["an id in a sentence", [{ id: "T-1" }, { id: "T-2", dependsOn: "T-1 must land" }]],
])("a dependency finds %s", async ([, records], context) => {
  const titled = records.map((record) => ({ title: "Go on", ...record }));
  expect((await createFolder(context).read("a.json", titled)).stories[1].dependsOn).toEqual(["US-001"]);
});

test("priorities compare only within a file", async (context) => {
  const folder = createFolder(context, { "a.md": "- [ ] Walk (P2)", "b.md": "- [ ] Run (P1)" });
  expect((await folder.from(["a.md", "b.md"])).stories).toMatchObject([{ priority: 1 }, { priority: 2 }]);
});

test("where ids start again, a dependency means the one in its own run", async (context) => {
  const run = ["1,Walk,", "2,Run,", "3,Sit,1"];
  const { stories } = await createFolder(context).read("a.csv", ["Id,Title,After", ...run, ...run].join("\n"));
  expect(stories.flatMap(({ dependsOn = [] }) => dependsOn)).toEqual(["US-001", "US-004"]);
});

test("a story of another plan may share a title and criteria with an earlier one", async (context) => {
  const folder = createFolder(context);
  const { stories: existing } = await folder.read("a.md", "## US-1: Check\nThe shop.\n- [ ] Tests pass");
  const next = await folder.read("b.md", "## US-1: Run\n## US-2: Check\nThe app.\n- [ ] Tests pass", { existing });
  expect(titlesOf(next)).toEqual(["Run", "Check"]);
});

test("a known story answers for itself and not for its namesake too", async (context) => {
  const folder = createFolder(context);
  const { stories: existing } = await folder.read("a.md", "## T-1: Check\n## T-2: Check");
  expect(titlesOf(await folder.read("a.md", "## T-1: Check\n## T-3: Check", { existing }))).toEqual([]);
});
