// What is said about an import, and what is taken from the text around the stories.
import { expect, test } from "vitest";
import { createFolder } from "./support.ts";

const lines = (content) =>
  typeof content === "string" ? content.replaceAll(" / ", "\n").replaceAll("¶", "") : content;
const many = (count, line) => Array.from({ length: count }, (_, at) => line(at + 1)).join(" / ");
const TWO = "## US-1: Walk / ## US-2: Run";

// biome-ignore format: a row on each line
test.for([
  ["a.csv", "Title,Size / Walk,3,far", "More cells than the header has, so check for a missing quote: Walk 3 far"],
  ["a.csv", "W-1,Walk out / W-2,Run home", "recognised by their values: Cell 1 as id, Cell 2 as title"],
  ["a.csv", "Title,Type / Out,Epic / Walk,Story", "Taken as epics, which only group stories: Out"],
  ["a.csv", "Title,Created / Walk,2031-05-02 / Run,2031-05-01", "so the newest story runs first"],
  ["a.txt", "# Spring / Walk", "Left out as headings or comments: # Spring"],
  ["a.json", '[{"title": "Walk", "title": "Run"}]', "Keys given twice, of which the last counts: title"],
  ["a.json", { version: 2, runner: { command: "a b c" }, stories: ["Walk"] }, "Top-level fields left out: version, runner"],
  ["a.json", { max_iterations: 2.5, retrySeconds: 0, maxWaitSeconds: -1, budgetUsd: "x", stories: ["Walk"] }, "number: max_iterations, retrySeconds, maxWaitSeconds, budgetUsd"],
  ["a.md", `## Order / US-2 comes after US-1. / ${TWO}`, `in prose are not linked (add "Depends on: ID"): the plan's "after US-1"`],
  ["a.md", `## Done when / - [ ] a / ### More / - [ ] b / ${TWO}`, "not taken as stories: Done when (1 checkbox), More (1 checkbox)"],
  ["a.md", "- [ ] Walk (P2) / - [ ] Run (P1)", "they run in this order: US-002, US-001"],
  ["a.md", "- [x] Walk / - [ ] Run /   - Ends", "No criteria, so the title is the criterion: US-001"],
  ["a.md", "- [ ] Walk", "No criteria, so the title is the criterion: US-001"],
  ["a.md", "## US-001: Walk / ## US-002: Run", "US-001  todo         Walk\n"],
  ["a.md", `${many(201, (n) => `- [x] Go ${n}`)} / - [ ] Stop`, "  and 2 more\n"],
  ["a.md", `${many(41, (n) => `- [x] Go ${n}`)} / - [ ] Stop`, "US-040 and 1 more"],
])("%s: %j is remarked on", async ([name, content, remark], context) => {
  expect((await createFolder(context).read(name, lines(content))).account).toContain(remark);
});

// biome-ignore format: a row on each line
test.for([
  ["a.csv", "Title,Size / Walk,3,", "More cells"],
  ["a.csv", "W-1,Walk out / W-2,Run home", "More cells"],
  ["a.csv", "Title,Status,Resolved / Walk,Done,03/Mar/31 9:10 AM / Run,Open,soon", "not understood"],
  ["a.csv", "Title,Priority / Walk,high / Run,none", "not understood"],
  ["a.json", [{ id: 3, title: "Walk" }], "descend"],
  ["a.json", [{ id: 3, title: "Walk" }, { title: "Run" }], "descend"],
  ["a.md", "## US-1: Walk / It comes after US-1. / Blocked by the rain / ## US-2: Run", "in prose|dropped"],
  ["a.json", [{ id: "T-1", title: "Walk" }, { title: "Run", dependsOn: "T-1, none" }], "dropped"],
  ["a.json", { version: "", stories: ["Walk"] }, "left out"],
  ["a.md", "## US-1: Walk / It needs UTF-8, and US-1 needs US-1. / ## US-2: Run / Depends on: US-1 / Start after US-1, as it depends on that story.", "in prose"],
  ["a.md", `## Setup / It needs ES2022, and depends on the task runner. / ${TWO}`, "in prose"],
  ["a.md", "## US-1: Walk / Show it after the task is saved. / Look at US-2. / Blocked by rain. / ## US-2: Run", "in prose|after US-002"],
  ["a.md", `## Empty / ## Stories / These. / ${TWO.replaceAll("##", "###")}`, "not taken"],
  ["a.md", "## US-1: Walk / Slowly.", "Commands found|No description"],
  ["a.md", `Text of / two lines / --- / More. / ${TWO}`, "not taken"],
  ["a.txt", "Walk", "Left out"],
  ["a.json", [{ title: "Walk" }], "list under"],
  ["a.csv", "Title,Due / Walk,2031-05-02 / Run,2031-05-01", "descend"],
  ["a.csv", "Room,Id,Title / R1,1,Walk", "by their values"],
])("%s: %j is not", async ([name, content, remark], context) => {
  expect((await createFolder(context).read(name, lines(content))).account).not.toMatch(new RegExp(remark));
});

// biome-ignore format: a row on each line
test.for([
  ["a.md", `# Plan / ¶ / > A quote that says nothing much / ¶ / Feature: 001-x / ¶ / **Owner:** Ann and her team / ¶ / A shop for tea. / ## Notes / Branch: other / ${TWO}`, { prefill: { description: "A shop for tea." } }],
  ["a.md", `# Shared Family Tasks / ${TWO}`, { prefill: { project: "Shared Family Tasks" } }],
  ["a.md", `- [ ] US-1: Walk / - [ ] US-2: Run /   - Mind the dog / ${TWO}`, { planText: "- [ ] US-2: Run\n  - Mind the dog" }],
  ["a.md", `## Progress / - [ ] US-1 Go out / ${TWO}`, { planText: "## Progress\n- [ ] US-1 Go out" }],
  ["a.md", "<objective> / Sell tea. / </objective> / <task> / <name>Walk</name> / </task> / Be kind.", { planText: "## objective\n\nSell tea.\n\nBe kind." }],
  ["a.json", { title: "Other", name: "Shop", author: { name: "Ann Lee" }, stack: { name: "Node" }, stories: ["Walk"] }, { prefill: { project: "Shop" }, planText: "## stack\n\nNode" }],
  ["a.json", [{ title: "Out", goal: "Get air", tasks: [{ title: "Walk" }] }], { planText: "## plan\n\nOut: Get air" }],
  ["a.json", { config: { name: "Fast" }, checks: { test: "make", name: "x y" }, stories: ["Walk"] }, { prefill: {} }],
  ["a.md", `# PRD - Shop / ## Notes / **Branch:** other / ${TWO}`, { prefill: { project: "Shop" } }],
  ["a.md", `# Plan for Shop / ${"行".repeat(30)}。走。 / ${TWO}`, { prefill: { project: "Shop", description: `${"行".repeat(30)}。` } }],
  ["a.md", "A shop for tea. / <task> / <name>Walk</name> / </task>", { prefill: { description: "A shop for tea." } }],
])("%s: %j says this of the project", async ([name, content, expected], context) => {
  const imported = await createFolder(context).read(name, lines(content));
  for (const [part, value] of Object.entries(expected)) expect(imported[part]).toEqual(value);
});

test("files of one shape share a line, and only those with text around their stories give any", async (context) => {
  const plan = "## Phase 1\n- [ ] Walk\n## Phase 2\n- [ ] Run\n";
  const files = { "a.md": plan, "b/c.md": `Be kind.\n${plan}`, ".d/e.md": plan, "node_modules/f.md": plan };
  const { account, planText, shapes } = await createFolder(context, files).from(".");
  expect(account).toMatch(/^Read a\.md, b\/c\.md as Markdown.*\nOther shapes that fit, for --shape: phases\n/);
  expect([planText, shapes]).toEqual(["Be kind.", []]);
});
