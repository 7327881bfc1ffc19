// What becomes of the text of one story.
import { expect, test } from "vitest";
import { createFolder } from "./support.ts";

const TITLE = "Walk";
const lines = (text) => text.replaceAll(" / ", "\n").replaceAll("¶", "");
/** A story's fields, with `criteria`, `commands` and the `account` beside them. What the title fills in is empty. */
async function first(context, name, content) {
  const { stories, commands, account } = await createFolder(context).read(name, content);
  const { acceptanceCriteria, description, ...story } = stories[0];
  return {
    ...story,
    criteria: acceptanceCriteria.filter((text) => text !== story.title),
    description: description === story.title ? "" : description.replaceAll("\n\n", " / ¶ / ").replaceAll("\n", " / "),
    commands: commands.byStory[story.id] ?? [],
    account,
  };
}
const says = (text) => ({ account: expect.stringContaining(text) });

// biome-ignore format: a row on each line
test.for([
  ["Write tests [done]", "Write tests", "passed"],
  ["Write tests (DONE)", "Write tests", "passed"],
  ["Write tests *(done)*", "Write tests", "passed"],
  ["Write tests (done 2031-05-01)", "Write tests", "passed"],
  ["Write it (done)", "Write it", "passed"],
  ["Write it (Completed)", "Write it", "passed"],
  ["Write it (deferred)", "Write it", "blocked"],
  ["~~Write it~~", "Write it", "passed"],
  ["~~Write~~ it", "Write it", "todo"],
  ["List users (blocked)", "List users (blocked)", "todo"],
  ["Show it (completed)", "Show it (completed)", "todo"],
  ["Show it (SHIPPED)", "Show it (SHIPPED)", "todo"],
  ["Show it (testing)", "Show it (testing)", "todo"],
  ["Show ❌ on failure", "Show ❌ on failure", "todo"],
  ["Show it (P1)", "Show it", "todo"],
  ["[P1] Show it", "Show it", "todo"],
  ["Show it (high)", "Show it (high)", "todo"],
  ["Show it (needs 2 replicas)", "Show it (needs 2 replicas)", "todo"],
  ["Show it (priority: queue)", "Show it (priority: queue)", "todo"],
  ["Show it (size: 2)", "Show it (size: 2)", "todo"],
  ["**Show it** — now", "Show it — now", "todo"],
  ["Match src/**/a and lib/**/b", "Match src/**/a and lib/**/b", "todo"],
])("the heading %s", async ([heading, title, status], context) => {
  expect(await first(context, "a.md", `## US-1: ${heading}\n## US-2: Run`)).toMatchObject({ title, status });
});

// biome-ignore format: a row on each line
test.for([
  ["Status: Done, except for the tests", { status: "todo", ...says("States not understood, so taken as not done: Done, except") }],
  ["Status: done, open", { status: "todo" }],
  ["Status: ✅ Ready to build", { status: "todo" }],
  ["Status: ✅ Done, but slow", { status: "passed" }],
  ["Status: 1", { status: "todo" }],
  ["Status: QA / - [x] a", { status: "todo" }],
  ["Status: none / - [x] a", { status: "passed" }],
  ["Status: open / - [x] a", { status: "todo", notes: "1 of 1 boxes were ticked in the source." }],
  ["Status: open / Done: yes", { status: "todo", ...says("Marked both done and not done") }],
  ["Stage: Done", { status: "todo", description: "Stage: Done" }],
  ["Completed: 3 May 2031", { status: "passed", ...says('Passed, as its "Completed" has a date: US-001') }],
  ["Done: done in the last sprint", { status: "passed" }],
  ["### Metadata / - Status: done", { status: "passed" }],
  ["Criteria: / - a / ### Steps / - [x] b", { status: "todo", criteria: ["a"] }],
  ["Depends on: / - [x] US-2 / ### Notes / - [x] Asked", { status: "todo", notes: "- [x] Asked", criteria: [] }],
  ["Depends on: / - US-2 / - US-3", { dependsOn: ["US-002", "US-003"], description: "" }],
  ["Blocked: no key yet / Reason: Ann is away", { status: "blocked", notes: 'Set aside in the source: it is marked "Blocked: no key yet".\nAnn is away' }],
  ["Blocked: n/a", { status: "todo" }],
  ["Depends on: none, as it comes first", { description: "Depends on: none, as it comes first" }],
  ["Key: it must be quick to use", { description: "Key: it must be quick to use" }],
  ["**Files:** / ## US-9: Sit", { description: "**Files:**" }],
  ["Criteria: / - a / ### More / - b", { criteria: ["a"] }],
  ["Criteria: / - a / ¶ / Given b / Then c", { criteria: ["a"] }],
  ["### Criteria / - a / ¶ / Given b / Then c", { criteria: ["a", "Given b Then c"] }],
  ["### Scenario: Rain / #### Detail / It is wet", { description: "### Scenario: Rain / ¶ / #### Detail / It is wet" }],
  ["- [ ] Status: shows / - **Parser**: reads", { criteria: ["Status: shows", "Parser: reads"] }],
  ["- a / - **Parser**: reads /   - dates / - **Printer**", { criteria: ["a", "Parser: reads: dates", "Printer"] }],
  ["Steps: / - [ ] a / - [ ] b", { criteria: ["a", "b"], description: "" }],
  ["Criteria: / - AC1", { criteria: ["AC1"] }],
  ["Notes: see §2", { notes: "see §2" }],
  ["Goal: Move / on the same line of thought", { description: "Move / on the same line of thought" }],
  ["Priority: soon", says("Priorities not understood: soon")],
  ["Priority: high, as the shop opens soon", { description: "Priority: high, as the shop opens soon" }],
  ["**Status** (May): open", { description: "**Status** (May): open" }],
  ["Milestone: [Beta](https://example.com)", { milestone: "Beta", description: "Milestone: [Beta](https://example.com)" }],
  ["Goal (first): Move", { description: "Goal (first): Move" }],
  ["- Status: open /   - since May", { description: "- Status: open /   - since May" }],
  ["Model: User / Timeout seconds: -5", { description: "Model: User / Timeout seconds: -5" }],
  ["Complexity: heavy", { description: "Complexity: heavy" }],
  ["Done: the label prints", { criteria: ["the label prints"], description: "" }],
  ["Criteria: all of these / - a / - [ ] b / ¶ / Later text", { criteria: ["all of these", "a", "b"], description: "Later text" }],
  ["Criteria: It ends / Mind the step", { criteria: ["It ends"], description: "Mind the step" }],
  ["Criteria: `a; b` runs", { criteria: ["`a; b` runs"] }],
  ["Criteria: Pay 2. Then 5. Stop", { criteria: ["Pay 2. Then 5. Stop"] }],
  ["Criteria: / **Happy path:** / - a / ¶ / **AC2: Errors** / - b", { criteria: ["a", "b"] }],
  ["Criteria: / Status: done", { criteria: [], status: "passed" }],
  ["### Criteria / Mind this. / - a / ``` / x / ```", { criteria: ["a"], description: "### Criteria / Mind this. / - a / ``` / x / ```" }],
  ["### Criteria / These hold: / ¶ / It ends / and stays so", { criteria: ["It ends and stays so"] }],
  ["### Criteria / | In | Out | / |-|-| / | 1 | 2 |", { criteria: ["1 | 2"] }],
  ["### Criteria / - a / #### Scenario: Rain / It is wet", { criteria: ["a", "Rain: It is wet"] }],
  ["- [ ] a /   ``` /   x /   ```", { criteria: ["a"], description: "- [ ] a /   ``` /   x /   ```" }],
  ["- [ ] Status: shows / - [ ] 2.5 seconds pass / - [ ] Day 1: a", { criteria: ["Status: shows", "2.5 seconds pass", "Day 1: a"] }],
  ["- Given a / - Then b / - When c / - When d / - e / - And f", { criteria: ["Given a Then b", "When c", "When d", "e", "And f"] }],
  ["- **Parser**: reads dates / - Done well", { criteria: ["Parser: reads dates", "Done well"] }],
  ["Files: / - `a.js` / - `b.js`", { criteria: [] }],
  ["Files: / - a.js / - [ ] It ends", { criteria: ["It ends"] }],
  ["Never do these: / - Run off / ¶ / Instead. / - Go on", { criteria: ["Go on"] }],
  ["It does all of the following things, each in its own time and place: / - Go on", { criteria: ["Go on"], description: "It does all of the following things, each in its own time and place: / - Go on" }],
  ["Verify: `npm test` / - [ ] a", { commands: ["npm test"], criteria: ["a"], description: "Verify: `npm test`" }],
  ["Verify: `npm test`", { commands: ["npm test"], criteria: ["`npm test`"] }],
  ["Verify: Run `shellcheck -x a.sh`.", { commands: ["shellcheck -x a.sh"] }],
  ["Verify: go test ./... passes", { commands: ["go test ./..."] }],
  ["### Verification / #### By hand / ```sh / # first / make \\ /   check / ```", { commands: ["make check"] }],
  ["Verify: `grep x a.js` finds nothing", { commands: [] }],
  ["Verify: npm test shows no warning", { commands: [] }],
  ["Verify: `README.md`", { commands: [] }],
  ["Verify: the page loads", { commands: [] }],
  ["Checks: / ``` / # first / lint all / ```", { commands: ["lint all"] }],
  ["Do this once US-2 has landed.", says('in prose are not linked (add "Depends on: ID"): US-001 "once US-2"')],
  ["It depends on the login story.", says('US-001 "depends on the login story"')],
  ["| Field | Value | / |-|-| / | Status | done |", { status: "todo" }],
  ["| Field | Type | Note | / |-|-|-| / | Status | done | a | / | Title | text | b |", { status: "todo" }],
])("the body %s", async ([body, expected], context) => {
  const file = `## US-1: ${TITLE}\n${lines(body)}\n## US-2: Run\n## US-3: Rest`;
  expect(await first(context, "a.md", file)).toMatchObject(expected);
});

// biome-ignore format: a row on each line
test.for([
  ["- [ ] **Walk.** Then rest", { title: "Walk.", description: "Then rest" }],
  ["- [ ] **Walk** /   Then rest", { title: "Walk", description: "Then rest" }],
  ["- [ ] Walk / - [ ] Run", { description: "" }],
  ["# Shop / - [ ] Walk / ## Tasks / - [ ] Run", { description: "" }],
  ["## Tasks / - [ ] Walk / ## More / - [ ] Run", { description: "" }],
  ["**Phase 1** / - [ ] Walk / - [ ] Sit / ¶ / **Phase 2** / - [ ] Run", { description: "Listed under: Phase 1" }],
  ["- [ ] Walk / ## More / Text / - [ ] Run", { description: "" }],
  ["- [ ] Walk / - [ ] Run / ¶ / - [ ] Sit / ¶ / The end. / ¶ / - [ ] Lie", { description: "" }],
  ["- [ ] - Walk", { title: "- Walk" }],
  ["## Phase: Out / - [ ] Walk", { title: "Walk", description: "" }],
  ["## Done / - Walk far away /   - Status: open", { status: "todo" }],
  ["- [ ] US-1: Walk / ## US-1: Walk / - [x] a / ## US-2: Run", { status: "passed" }],
  ["- [ ] Show it (done)", { title: "Show it (done)", status: "todo" }],
  ["- [ ] Walk /   - [x] a", { status: "todo" }],
  ["- [x] Walk", says("Passed, as its checkbox is ticked: US-001")],
  ["- [x] ~~Walk~~", { status: "passed" }],
  ["## Done / - [ ] Walk", { status: "todo" }],
  ["## Blocked / - [ ] Walk", { status: "blocked" }],
  ["## Blocked / - [x] Walk", { status: "passed" }],
  ["## Shipped / ### US-1: Walk / ### US-2: Run", { status: "todo" }],
  ["## Done / ### US-1: Walk / - [ ] a / ### US-2: Run", { status: "todo" }],
  ["## In progress / ### US-1: Walk / - [ ] a / ### US-2: Run", { status: "in_progress" }],
  ["## Done / | Task | Status | / |-|-| / | Walk | QA |", { status: "todo" }],
  ["| Task | | / |-|-| / | Walk | ✅ |", { status: "passed" }],
  ["| Task | Mobile | / |-|-| / | [Walk](https://example.com) | ✅ |", { status: "todo", description: "Mobile: ✅ / ¶ / Link: https://example.com" }],
  ["- [ ] Walk / - [ ] Run / ¶ / That is all.", { description: "" }],
  ["## Review / - [x] US-1 was read / ## US-1: Walk / ## US-2: Run", { status: "todo" }],
  ["## Progress / - [x] US-1 Go out / ## US-1: Walk / ## US-2: Run", { status: "passed", ...says("the summary marks it so") }],
  ["| ID | Status | Note | / |-|-|-| / | US-1 | Done | a | / ## US-1: Walk / ## US-2: Run", { status: "todo" }],
  ["- [x] US-1: Walk / ## US-1: Walk / Status: open / ## US-2: Run", { status: "todo" }],
  ["## US-1: Show it (completed) / ## US-2: Run", says("may be part of the title (mark it [DONE]): Show it (completed)")],
  ["# T-1: Walk / - **Complexity**: light", { timeoutSeconds: 1800, ...says("a time limit of 30 minutes: US-001") }],
  ["# T-1: Walk / Complexity: heavy", { timeoutSeconds: 7200 }],
  ["# T-1: Walk / Complexity: heavy / Timeout seconds: 90", { timeoutSeconds: 90 }],
  ["--- / title: Go far / --- / # T-1: Walk", { title: "Walk", description: "Go far" }],
  ["--- / title: Walk / --- / # T-1: Walk", { description: "" }],
  ['<task id="7" type="auto"> / <name>Walk</name> / First. / <action> /   Keep a < b && <T> /   as typed / </action> / <verify><automated>npm test</automated></verify> / <done>Ends</done> / <b> last / </task>', { title: "Walk", source: "a.md#7", criteria: ["Ends"], commands: ["npm test"], description: "First. / ¶ / Keep a < b && <T> / as typed / ¶ / <b> last / ¶ / verify: npm test" }],
  ["<task> / <name>Task 1: Walk</name> / </task>", { title: "Walk", source: "a.md#Task 1" }],
  ["<task> / <name>Day 1: Walk</name> / </task>", { title: "Day 1: Walk" }],
])("the file %s", async ([file, expected], context) => {
  expect(await first(context, "a.md", lines(file))).toMatchObject(expected);
});

const paragraph = (text) => ({ type: "paragraph", content: [{ type: "text", text }] });
const LONG = "Every one of these words is something that the agent has to know";
// biome-ignore format: a row on each line
test.for([
  [{ design: "## Acceptance criteria\n- a\n## Files\n- b" }, { criteria: ["a"], description: "design: / ¶ / ## Files / - b" }],
  [{ body: "- a\n- b" }, { criteria: [], description: "- a / - b" }],
  [{ body: "Verify: `npm test`" }, { commands: ["npm test"] }],
  [{ summary: "Go far", comments: [{ author: "ann", body: "Mind the step" }], reason: "Why" }, { description: "Go far", notes: "Mind the step\nWhy", ...says("Fields left out: comments.author") }],
  [{ owner: "ann", source: LONG, author: LONG }, { description: `author: ${LONG} / ¶ / source: ${LONG}`, ...says("Fields left out: owner") }],
  [{ id: 1, ref: "x9", code: "Use the old code" }, { description: "code: Use the old code", ...says("Fields left out: ref") }],
  [{ status: { name: "Done", id: 3 } }, { status: "passed", ...says("the details of status") }],
  [{ status: true }, { status: "passed" }],
  [{ status: "open", closedAt: "2031-05-01" }, { status: "todo" }],
  [{ started: "2031-05-01", done: "no" }, { status: "todo" }],
  [{ inProgress: true, skip: false }, { status: "in_progress", description: "" }],
  [{ list: "Garden" }, { status: "todo", description: "list: Garden" }],
  [{ review: "Done", tested: true }, { status: "todo" }],
  [{ done: "the label prints" }, { status: "todo", criteria: ["the label prints"] }],
  [{ title: "[x] Walk" }, { title: "Walk", status: "passed" }],
  [{ soThat: "I rest", links: [{}, "a"], more: { a: "", b: {}, c: { id: "7" } } }, { description: "soThat: I rest / ¶ / links: a" }],
  [{ skipReason: "Why" }, { notes: "Why" }],
  [{ timeoutSeconds: "Infinity", priority: { level: "top" } }, { description: "timeoutSeconds: Infinity / ¶ / priority: level: top" }],
  [{ content: "Go", spec: { type: "doc", path: "a.md" }, part: { content: ["b"] } }, { description: "Go / ¶ / spec: path: a.md / ¶ / part: b" }],
  [{ files: [{ run: "make" }], dependencies: [{ id: "b", type: { name: "blocks" } }] }, { commands: [], dependsOn: ["US-002"] }],
  [{ criteria: [{ text: "a", check: LONG }, { text: "b", steps: "c" }] }, { criteria: [`a; check: ${LONG}`, "b; steps: c"] }],
  [{ done: "", criteria: [], steps: ["a"] }, { criteria: ["a"] }],
  [{ role: "guest" }, { description: "role: guest" }],
  [{ checklists: [{ name: "Legs", items: ["a"] }, { name: LONG, items: ["b"] }, { items: ["c"] }] }, { criteria: ["Legs: a", LONG, "b", "c"] }],
  [{ criteria: { legs: ["a"], feet: ["b"] } }, { criteria: ["legs: a", "feet: b"] }],
  [{ criteria: [{ criterion: "a", files: ["x"], status: LONG, note: "" }] }, { criteria: [`a; files: x; status: ${LONG}`] }],
  [{ criteria: "- a\n  wraps\n\n- b" }, { criteria: ["a wraps", "b"] }],
  [{ criteria: [{ text: "a", check: "make a" }], steps: [{ text: "b", run: "make b" }] }, { commands: ["make b", "make a"], ...says("left out: criteria.check") }],
  [{ verify: "npm test", steps: ["npm ci"] }, { commands: ["npm test"] }],
  [{ checks: ["make", true, 5] }, { commands: ["make"], description: "" }],
  [{ checks: ["All tests pass"] }, { commands: [], description: "checks: All tests pass" }],
  [{ checks: [{ name: "Lint", command: "make" }] }, { commands: ["make"], description: "checks: / Lint / command: make" }],
  [{ checks: ["make\nmake", " "] }, { commands: [], ...says("as a check is one line") }],
  [{ dependencies: [{ depends_on_id: "b", type: "parent-child" }, { depends_on_id: "c", type: "blocks" }] }, { dependsOn: ["US-003"] }],
  [{ issuelinks: [{ type: { inward: "relates to" }, inwardIssue: { key: "b" } }, { type: { inward: "is blocked by" }, outwardIssue: { key: "b" } }, { type: { inward: "is blocked by" }, inwardIssue: { key: "c" } }] }, { dependsOn: ["US-003"], description: "" }],
  [{ dependsOn: ["b"] }, { dependsOn: ["US-002"], description: "" }],
  [{ description: { type: "doc", content: [paragraph("Go"), { type: "listItem", content: [paragraph("far")] }, { attrs: { url: "x" } }, { type: "hardBreak" }, { text: "y" }] } }, { description: "Go / - far / x / y" }],
  [{ criteria: { type: "doc", content: [paragraph("a"), paragraph("b")] } }, { criteria: ["a", "b"] }],
  [{ description: '<p>Go &lt;far&gt; <a href="https://example.com">now</a></p>' }, { description: "Go <far> now [https://example.com]" }],
  [{ description: "<div> is the tag to use" }, { description: "<div> is the tag to use" }],
  [{ title: `${LONG}. ${`${LONG} `.repeat(8)}` }, { title: `${LONG}.`, description: expect.stringContaining(`${LONG} ${LONG}`), ...says("A long title was shortened") }],
  [{ title: "", description: `${LONG}. Go.` }, { title: `${LONG}. Go.`, ...says("No title, so it is taken from the text") }],
])("the record %j", async ([fields, expected], context) => {
  const stories = [{ title: TITLE, ...fields }, { id: "b", title: "Run" }, { id: "c", title: "Rest" }];
  expect(await first(context, "a.json", stories)).toMatchObject(expected);
});

// biome-ignore format: a row on each line
test.for([
  [{ stories: { Walk: "done" } }, { status: "passed" }],
  [{ stories: { Walk: true } }, { status: "passed" }],
  [{ stories: { Walk: "Done in the park" } }, { status: "todo", description: "Done in the park" }],
  [{ stories: { Walk: "Slowly" } }, { description: "Slowly" }],
  [{ stories: { Walk: ["Ends"], Run: "Fast" } }, { criteria: ["Ends"] }],
  [{ stories: { "W-1": "Walk out" } }, { source: "a.json#W-1" }],
  [{ stories: { "W-1": { body: "Walk out" } } }, { source: "a.json#W-1" }],
  [{ stories: { walk: { title: "Walk out" } } }, { source: "a.json#walk" }],
  [{ stories: { "W-1": "Walk out", "W-2": ["Ends"] } }, { title: "Walk out", description: "" }],
  [{ done: [{ title: "Walk", priority: 1 }] }, { status: "todo" }],
  [{ lists: [], checklists: [{ idCard: 1, checkItems: ["a"] }], cards: [{ id: 1, name: "Walk" }] }, { criteria: ["a"] }],
  [{ backlog: { done: ["Walk"], open: ["Run"] } }, { status: "passed" }],
  [{ lists: [], cards: [{ name: "Walk", closed: true }] }, { status: "blocked" }],
  [{ lists: [{ name: "Done" }], cards: [{ name: "Walk" }] }, { status: "todo" }],
  [{ cards: [{ name: "Walk", closed: true }] }, { status: "passed" }],
])("the document %j", async ([document, expected], context) => {
  expect(await first(context, "a.json", document)).toMatchObject(expected);
});
