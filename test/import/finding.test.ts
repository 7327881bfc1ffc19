// Which part of a file is its stories. Each row is the smallest file that needs one rule of one shape.
import { expect, test } from "vitest";
import { NoStoriesError } from "../../helpers/import/index.ts";
import { createFolder, titlesOf } from "./support.ts";

/** `shape: title, title`, or `none`. In a file, ` / ` stands for a line break. */
function finds(name, rows) {
  test.for(rows)(`${name}: %s`, async ([, content, expected], context) => {
    const text = typeof content === "string" ? content.replaceAll(" / ", "\n").replaceAll("¶", "") : content;
    const found = await createFolder(context)
      .read(name, text)
      .then(
        (imported) => `${imported.shapes[0].name}: ${titlesOf(imported).join(", ")}`,
        (error) => (error instanceof NoStoriesError ? "none" : error.message),
      );
    expect(found).toBe(expected);
  });
}

const PROSE = "This is running text that says a good deal about the matter, and holds no story of any kind at all.";
const AC = "Acceptance criteria: / - It works";
const NUMBERED = "numbered-headings: Walk, Run";

// biome-ignore format: a row on each line
finds("headings.md", [
  ["numbers under any parent", "# Shop / ## Work / ### 1. Walk / Slowly. / ### 2. Run / Fast.", NUMBERED],
  ["numbers under a plan's title", "# Shop plan / ## 1. Walk / Slowly. / ## 2. Run / Fast.", NUMBERED],
  ["numbers under a backlog's title", "# Backlog / ## 1. Walk / Slowly. / ## 2. Run / Fast.", NUMBERED],
  ["numbers over lists", "# Shop / ## 1. Walk / - Is slow / ## 2. Run / - Is fast", NUMBERED],
  ["chapters are not", "# Shop / ## 1. Overview / - Tea / ## 2. Todo / Little. / ## 3. Prices / - Low", "none"],
  ["subchapters are not", "# Shop / ## 4. Data / ### 4.1 Tables / - Two / ### 4.2 Views / - None", "none"],
  ["risks are not", "# Shop / ## Risks / ### 1. Fire / Hot. / ### 2. Flood / Wet.", "none"],
  ["a guide's steps are not", "# Shop / ## Install / ### 1. Download / Get it. / ### 2. Unpack / Open it.", "none"],
  ["one number is no series", "# Shop / ## Work / ### 1. Walk / Slowly.", "none"],
  ["numbers over checkboxes", "# Shop / ## Tasks / ### 1. Walk out / - [ ] a / ### 2. Run home / - [ ] b", "numbered-headings: Walk out, Run home"],
  ["one word over checkboxes is a group", "# Shop / ## Work / ### 1. Web / - [ ] Walk / ### 2. App / - [ ] Run", "checklist: Walk, Run"],
  ["so are two at the top", "# Shop / ## 1. Web site / - [ ] Walk / ## 2. Phone app / - [ ] Run", "checklist: Walk, Run"],
  ["but not with text before them", "# Shop / ## 1. Walk / Slowly. / - [ ] a / ## 2. Run / Fast. / - [ ] b", NUMBERED],
  ["nor over checkboxes with ids", "## 1. Make the site / - [ ] 1.1 Walk / ## 2. Make the app / - [ ] 2.1 Run", "checklist: Walk, Run"],
  ["steps of a checklist are not its stories", "## 1. Walk it all off / - [ ] Step 1: a / ## 2. Run it all off / - [ ] Step 1: b", "numbered-headings: Walk it all off, Run it all off"],
  ["steps under any title", "# Shop / ## Step 1: Walk / Slowly. / ## Step 2: Run / Fast.", NUMBERED],
  ["a plan's steps beat its list of tasks", "# Plan / ## Step 1: Walk / a / ## Step 2: Run / b / ## Todo / - [ ] Move", NUMBERED],
  ["other steps do not", "# Shop / ## Step 1: Walk / a / ## Step 2: Run / b / ## Todo / - [ ] Move", "checklist: Move"],
  ["nor do bare numbers", "# Plan / ## Design / ### 1. Walk / a / ### 2. Run / b / ## Todo / - [ ] Move", "checklist: Move"],
  ["unless that list repeats them", "# Shop / ## Todo / - [ ] Walk / - [ ] Run / ## Work / ### 1. Walk / a / ### 2. Run / b", NUMBERED],
  ["or their ids", "# Shop / ## Todo / - [ ] W-1 Go slowly / - [ ] W-2 Go fast / ## W-1: Walk / a / ## W-2: Run / b", NUMBERED],
  ["a guide's steps with checkboxes", "# Move guide / ## Step 1: Walk / - [ ] a / ## Step 2: Run / - [ ] b", NUMBERED],
  ["a phase with no steps is kept", "# Plan / ## Phase 1: Out / ### Step 1: Walk / a / ### Step 2: Run / b / ## Phase 2: Back / - Rest / ## Phase 3: Later / Unknown.", `${NUMBERED}, Back`],
  ["a phase elsewhere is not", "# Shop / ## Task 1: Walk / a / ## Task 2: Run / b / ## Phase 2: Ship / - Soon", NUMBERED],
  ["a story that lacks its id", `# Shop / ## US-1: Walk / a / ## Run / ${AC} / ## Context / b`, NUMBERED],
  ["a plan's own criteria are none", "# Shop / ## US-1: Walk / a / ## US-2: Run / b / ## Acceptance criteria / Given a road / Then it ends", NUMBERED],
  ["other ids beside them", "# Shop / ## US-1: Walk / a / ## FEAT-1: Run / b", NUMBERED],
  ["other stories under another parent", "# Shop / ## New / ### US-1: Walk / a / ## Old / ### Bug 1: Run / b", NUMBERED],
  ["but not deeper, unformed or aside", `# Shop / ## New / ### US-1: Walk / ### US-2: Run / ## Design / ### D-1: Tea / a / #### X-1: Pot / ${AC} / ### Cups / ${AC} / ## Risks / ### Z-1: Heat / ${AC}`, NUMBERED],
  ["a story headed twice", `## Summary / ### US-1: Walk / ### US-2: Run / ## In full / ### US-1: Walk / ${AC} / ### US-2: Run / - [ ] a`, NUMBERED],
  ["codes of several letters", "# Shop / ## A1 — Walk / a / ## B1 — Run / b", NUMBERED],
  ["one code is no series", "# Shop / ## A1 — Walk / a / ## Run / b", "none"],
  ["an unknown word over lists", "# Shop / ## Slice 1: Walk / - a / ## Slice 2: Run / - b", NUMBERED],
  ["a known word with no separator", "# Shop / ## Task 1 Walk / a / ## Task 2 Run / b", NUMBERED],
  ["a prefix over prose is not", "# Shop / ## Task: Walk / a / ## Task: Run / b", "none"],
  ["numbered steps stay in their task", "## Task 1: Walk / - [ ] T1.1 a / ## Task 2: Run / - [ ] T2.1 b", NUMBERED],
  ["and in their code", "## W-1: Walk / - [ ] 1.1 a / ## W-2: Run / - [ ] 2.1 b", NUMBERED],
  ["numbered criteria too", "## US-1: Walk / - [ ] AC-7 a / ## US-2: Run / - [ ] AC-8 b", NUMBERED],
  ["and codes with no box", "## US-1: Walk / - DB-7: a / ## US-2: Run / - DB-8: b", NUMBERED],
  ["tasks with their own ids are the stories", "## Story 1: Out / - [ ] T004 Walk /   - a /   - b / ## Story 2: Back / - [ ] T005 Run /   - c /   - d", "checklist: Walk, Run"],
  ["unless they are its criteria", "## Story 1: Walk / Criteria: / - [ ] X4 a / ## Story 2: Run / Criteria: / - [ ] X5 b", NUMBERED],
  ["sentences under numbers", "# Shop / ## Who / ### 1. Guests / - As a guest I want tea / ### 2. Cooks / - As a cook I want pots", "list: As a guest I want tea, As a cook I want pots"],
  ["phases with criteria", `# Shop / ## Phase 1: Walk / ${AC} / #### 1. a / - [ ] x / #### 2. b / - [ ] y / ## Phase 2: Run / ${AC}`, "phases: Walk, Run"],
  ["phases with sections", "# Shop / ## Phase 1: Walk / ### Legs / - a / ## Phase 2: Run / - b", "phases: Walk, Run"],
  ["phases over checkboxes", "# Shop / ## Phase 1: Out / ### Legs / - [ ] Walk / ## Phase 2: Back / ### Feet / - [ ] Run", "checklist: Walk, Run"],
  ["a checklist that sums phases up", "# Shop / ## Phase 1: Out / - Walk / ## Phase 2: Back / - Run / ## At the end / - [ ] Home", "phases: Out, Back"],
  ["a backlog beside phases", "# Shop / ## Phase 1: Out / - Walk / ## Phase 2: Back / - Run / ## Todo / - [ ] Home", "checklist: Home"],
  ["ids beside phases", "# Shop / ## Phase 1: Out / - Walk / ## Phase 2: Back / - Run / ## More / - [ ] 1.1 Home", "checklist: Home"],
  ["one phase sums up nothing", "# Shop / ## Phase 1: Out / - Walk / ## More / - [ ] Home", "checklist: Home"],
  ["phases of the success criteria", "# Shop / ## Success criteria / ### Phase 1: Out / - a / ### Phase 2: Back / - b", "none"],
  ["headings with a state", "# Shop / ## Walk / Status: open / ## Run / ### Status / Done", "headings: Walk, Run"],
  ["headings with a box", "# Shop / ## [ ] Walk / ## [x] Run", "headings: Walk, Run"],
  ["headings over a sentence", "# Shop / ## Walk / As a guest I want air. / ## Run / Story: As a cook I want speed.", "headings: Walk, Run"],
  ["a sentence under its name", "# Shop / ## Walk / ### Description / As a guest I want air. / ## Run / Given a road / Then I run", "headings: Walk, Run"],
  ["headings that are sentences", "# Shop / ## As a guest I want air / ## As a cook I want pots", "headings: As a guest I want air, As a cook I want pots"],
  ["headings that open sentences", "# Shop / ## As a guest, I want… / - Air / ## As a cook, I want… / - Pots", "none"],
  ["a bare heading among stories", `# Shop / ## Stories / ### Walk / ${AC} / ### Run / ${AC} / ### Rest / - Sit / ### Notes / a / ### Done / b`, "headings: Walk, Run, Rest"],
  ["text and then checkboxes", "# Shop / ## Walk out / Slowly. / - [ ] a / ## Run home / Fast. / - [ ] b / ## Why / Health.", "headings: Walk out, Run home"],
  ["one word over text and checkboxes", "# Shop / ## Web / The site. / - [ ] Walk / ## App / The phone. / - [ ] Run", "checklist: Walk, Run"],
  ["a backlog's groups", "# Backlog / ## Web site / Ours. / - Walk out far / ## Phone app / Theirs. / - Run home", "list: Walk out far, Run home"],
  ["groups under Tasks", "# Shop / ## Tasks / ### Web / - Walk / ### App / - Run", "list: Walk, Run"],
]);

// biome-ignore format: a row on each line
finds("one.md", [
  ["a code and criteria", `# W-1: Walk / ${AC} / ## Step 1: a / - [ ] x / ## Step 2: b / - [ ] y`, "task-file: Walk"],
  ["an id in the front matter", `--- / id: w-1 / title: Walk / --- / ## Description / ${AC} / ### Step 1: a / - [ ] x / ### Step 2: b / - [ ] y`, "task-file: Walk"],
  ["a code and a state", "# W-1: Walk / Status: open / - [ ] a / - [ ] b", "task-file: Walk"],
  ["a state and a dependency", "# Walk / Status: open / Depends on: none / - [ ] a", "task-file: Walk"],
  ["a state alone is a document's", "# Shop / Status: draft / - [ ] Walk / - [ ] Run", "checklist: Walk, Run"],
  ["so is a code alone", "# W-1: Shop / - [ ] Walk / - [ ] Run", "checklist: Walk, Run"],
  ["and front matter with no title", "--- / status: open / --- / # Shop / ## Todo / - [ ] Walk", "checklist: Walk"],
  ["success criteria are a plan's", "# Shop / - [ ] Walk / ## Success criteria / - It sells", "checklist: Walk"],
  ["a phase is no task", `# Phase 1: Shop / ${AC} / ## Todo / - [ ] Walk`, "checklist: Walk"],
  ["numbered scenarios are its own", "# Walk / ## Acceptance criteria / ### Scenario 1: a / x / ### Scenario 2: b / y / ## Todo / - [ ] Go", "task-file: Walk"],
  ["tasks with ids in it", `# Shop / - [ ] Task 1: Walk / - [ ] Task 2: Run / ## Acceptance criteria / - Sells`, "checklist: Walk, Run"],
  ["sentences in it", "# Shop / - As a guest I want air / - As a cook I want pots / ## Acceptance criteria / - Sells", "list: As a guest I want air, As a cook I want pots"],
  ["formed headings in it", "# Shop / ## Walk / Status: open / ## Run / Status: open / ## Acceptance criteria / - Sells", "headings: Walk, Run"],
  ["front matter that is not YAML", "--- / title: Walk: far / status: open / --- / # T-1: Walk", "task-file: Walk"],
  ["a sample of a task block", "# How / ``` / <task> / <name>Walk</name> / </task> / ```", "none"],
]);

// biome-ignore format: a row on each line
finds("lists.md", [
  ["a box over a phase's items", "- [ ] Phase 1: Out /   - [ ] Walk /   - [ ] Run / - [ ] Rest", "checklist: Walk, Run, Rest"],
  ["a numbered item over boxes", "1. Walk /    - [ ] a / 2. Run /    - [ ] b", "list: Walk, Run"],
  ["an id over boxes", "- US-1: Walk /   - [ ] a / - US-2: Run /   - [ ] b", "list: Walk, Run"],
  ["an item with criteria", `# Shop / ${PROSE} / ## Soon / - Walk /   - Done when: it ends /   - [ ] a`, "list: Walk"],
  ["a list under a lead-in and a checklist", "Files: / - a.js / - [ ] Walk / - [ ] Run", "checklist: Walk, Run"],
  ["a board with a plain column", "# Shop / ## Open / - [ ] Walk / ## Done / - Run", "checklist: Walk, Run"],
  ["a list of ✅ is a boast", "# Shop / ## It has / - ✅ Tea / - ✅ Cups", "none"],
  ["signs beside checkboxes", "# Shop / ## Mood / - ✅ Calm / - 🚧 Busy / ## Work / - [ ] Walk", "checklist: Walk"],
  ["signs with ids", "## Old / - ✅ T1 Walk / ## New / - [ ] T2 Run", "checklist: Walk, Run"],
  ["a title that ends in a number has no id", "## Web / - [ ] Support HTTP 2 / - [ ] Use Node 20 / ## App / - [ ] Run", "checklist: Support HTTP 2, Use Node 20, Run"],
  ["a short list under Todo", `# Shop / ${PROSE} / ## Todo / - Walk`, "list: Walk"],
  ["a short list under a phase", `# Shop / ${PROSE} / ## Phase 1 / - Walk`, "none"],
  ["items with codes", "# Shop / ## Soon / - WEB-1: Walk / - WEB-2: Run", "list: Walk, Run"],
  ["a plan's bullets", "# Plan / ## Steps / - Walk out / - Run home", "none"],
  ["a plan's other numbers", "# Plan / ## Reasons / 1. Health is good / 2. Air is free", "none"],
  ["steps with no plan", "# Tea / ## Steps / 1. Boil the water / 2. Pour it out", "none"],
  ["a title that names an aside", "# Notes / - [ ] Walk", "checklist: Walk"],
  ["one prefix on all", "- [ ] Task: Walk / - [ ] Bug: Run", "checklist: Task: Walk, Bug: Run"],
  ["an id alone is a title", "- [ ] T1 / - [ ] T2", "checklist: T1, T2"],
  ["codes of several series", "- [ ] WEB-1: Walk / - [ ] APP-2: Run / - [ ] Day 1: Rest", "checklist: Walk, Run, Day 1: Rest"],
  ["what only looks like an id", "- [ ] S3 upload / - [ ] H2 console", "checklist: S3 upload, H2 console"],
  ["one id", "- [ ] US-1: Walk / - [ ] 2. Run / - [ ] Rest / - [ ] Sit / - [ ] Lie", "checklist: Walk, Run, Rest, Sit, Lie"],
  ["bold lines with ids", "**US-1: Walk** / - [ ] a / ¶ / **Step 1: b** / ¶ / **US-2: Run** / - [ ] c", "paragraphs: Walk, Run"],
  ["bare lines with ids", "US-1: Walk / Slowly. / ¶ / US-2: Run / Fast.", "paragraphs: Walk, Run"],
  ["codes in prose", `D-1: Tea / ¶ / D-2: Pots / ¶ / D-3: Cups.`, "none"],
  ["lines that comment on a checklist", "## Work / - [ ] Walk / ## Why / **US-1: Air** / - a / ¶ / **US-2: Speed** / - b", "checklist: Walk"],
  ["sentences among prose", `As a guest I want air. / ¶ / As a cook I want pots. / ¶ / As a cat I want fish. / ¶ / ## Why / ${`${PROSE} / ¶ / `.repeat(4)}`, "paragraphs: As a guest I want air., As a cook I want pots., As a cat I want fish."],
  ["bare lines", "# Ideas / Walk out / Run home / Sit down", "lines: Walk out, Run home, Sit down"],
  ["two bare lines", "Walk out / Run home", "none"],
  ["a table with criteria beats a checklist", "| Name | Criteria | / |-|-| / | Walk | Ends | / ¶ / - [ ] Read it", "table: Walk"],
  ["so does a table of stories' ids", "| ID | Title | / |-|-| / | US-1 | Walk | / ¶ / - [ ] Read it", "table: Walk"],
  ["other tables do not", "| ID | Task | / |-|-| / | 1 | Walk | / ¶ / - [ ] Read it", "checklist: Read it"],
  ["a table under Backlog", "# Shop / ## Backlog / | Title | Size | / |-|-| / | Walk | 3 |", "table: Walk"],
  ["a table that sums up another", "| ID | Task | / |-|-| / | W-1 | Walk | / ¶ / | ID | Task | Who | / |-|-|-| / | W-1 | Go | Al |", "table: Walk"],
  ["a table of titles", "# Shop / | Title | Size | / |-|-| / | Walk | 3 |", "none"],
  ["a table of states deep in a manual", "# Shop / ## Support / | Feature | Status | / |-|-| / | Tea | Done |", "none"],
  ["a table of phases", "# Shop / | Phase | Title | Status | / |-|-|-| / | 1 | Out | Done |", "none"],
  ["a table of risks", "# Shop / | Risk | Title | Status | / |-|-|-| / | 1 | Fire | Open |", "none"],
  ["a table under Risks", "# Shop / ## Risks / | ID | Title | Status | / |-|-|-| / | 1 | Fire | Open |", "none"],
  ["rows that are partly bold or empty", "| Task | Who | Size | / |-|-|-| / | **Walk** | Al | | / | Run | | |", "table: Walk, Run"],
]);

// biome-ignore format: a row on each line
finds("plan.txt", [
  ["headings and comments", "Spring / ====== / # a remark / Work to do: / Walk / Run", "lines: Walk, Run"],
  ["a colon over criteria", "Walk: /   Ends / Run: / \tIs fast / Rest / - Sits", "lines: Walk, Run, Rest"],
  ["a long line with a colon", "Ask them all for this: / Tasks are sorted / Run", "lines: Ask them all for this, Tasks are sorted, Run"],
  ["ids", "W-1 Walk / W-2 Run / S3 upload", "lines: Walk, Run, S3 upload"],
  ["ids and colons", "W-1: Walk / W-2: Run", "lines: Walk, Run"],
  ["a comma or two", "Walk, name, sign / Run, task, title, tag, sort, post", "lines: Walk, name, sign, Run, task, title, tag, sort, post"],
  ["sentences that run on", `${PROSE} ${PROSE}`, "none"],
  ["two short sentences", "Walk out. Then rest", "lines: Walk out. Then rest"],
  ["one long sentence", PROSE, `lines: ${PROSE}`],
  ["long lines that do not run on", `${PROSE} / iOS too, with every one of the screens that it has today / ${PROSE}`, `lines: ${PROSE}, iOS too, with every one of the screens that it has today, ${PROSE}`],
  ["stories of two sentences", `As a guest I want air. ${PROSE}`, `lines: As a guest I want air. ${PROSE}`],
  ["code", "function walk() { / step(); / }", "none"],
  ["HTML", "<html> / <p>Walk</p>", "none"],
  ["Markdown", "## US-1 Walk / Slowly / ## US-2 Run / Fast", NUMBERED],
]);

// biome-ignore format: a row on each line
finds("plan.csv", [
  ["one column with no header", "Walk, then rest / Run / Sit", "spreadsheet: Walk, then rest, Run, Sit"],
  ["one column with a header", "Task / Walk / Run", "spreadsheet: Walk, Run"],
  ["a comment", "Title,Size / # not yet / Walk,3", "spreadsheet: Walk"],
  ["names with a state", "Name,Status / Walk,open", "spreadsheet: Walk"],
  ["names in a board's list", "Name,List / Walk,Doing", "spreadsheet: Walk"],
  ["names with a priority", "Name,Priority / Walk,1", "spreadsheet: Walk"],
  ["names with another kind of state", "Name,State / Ann,Texas", "none"],
  ["no text", "Id,Status / 1,open", "none"],
  ["no header, by a state", "Walk out,done / Run home,open", "spreadsheet: Walk out, Run home"],
  ["a row with no title", "Title,Status / ,open / Walk,open", "spreadsheet: Walk"],
  ["a feature as the title", "Feature,Description / Walk,Slowly / Run,Fast", "spreadsheet: Walk, Run"],
  ["titles that look like ids", "Id,Title / 1,S3 / 2,H2", "spreadsheet: S3, H2"],
  ["a labelled parent", "Title,Labels,Parent / Out,epic, / Walk,,Out / Run,epic,", "spreadsheet: Walk, Run"],
  ["a parent that only gathers", "Id,Title,Parent / 1,Out, / 2,Walk,1 / 3,Run,1", "spreadsheet: Walk, Run"],
  ["a parent with a type", "Title,Type,Parent / Out,Story, / Walk,,Out / Run,,Out", "spreadsheet: Out, Walk, Run"],
  ["a parent with criteria", "Title,Criteria,Parent / Out,Ends, / Walk,,Out / Run,,Out", "spreadsheet: Out, Walk, Run"],
  ["nothing but epics", "Title,Type / Out,Epic", "spreadsheet: Out"],
]);

const open = (title) => ({ title, status: "open" });
// biome-ignore format: a row on each line
finds("plan.json", [
  ["stories before tasks", { tasks: [open("Run")], history: [open("Sit")], stories: [open("Walk")] }, "records: Walk"],
  ["features", { features: [{ name: "Walk" }] }, "records: Walk"],
  ["any key with states", { plan: [open("Walk")] }, "records: Walk"],
  ["states as objects", { plan: [{ name: "Walk", status: { name: "Open" } }] }, "records: Walk"],
  ["epics with nothing in them", { epics: [open("Walk")] }, "records: Walk"],
  ["epics with no state", { epics: [{ title: "Walk" }] }, "none"],
  ["a job's steps", { steps: [open("Walk")] }, "none"],
  ["risks", { risks: [open("Fire")], criteria: [open("Safe")] }, "none"],
  ["a bare list of titles", [{ title: "Walk" }], "records: Walk"],
  ["a bare list of names", [{ name: "Ann" }], "none"],
  ["a bare list of words", ["tea", "milk"], "none"],
  ["features as strings", { features: ["Walk out"] }, "records: Walk out"],
  ["tasks as strings", { tasks: ["Walk"] }, "records: Walk"],
  ["one list named as a state", { open: ["Walk out"] }, "none"],
  ["strings with ids", { tasks: ["W-1: Walk", "W-2: Run", "S3 upload", "W-3"] }, "records: Walk, Run, S3 upload, W-3"],
  ["a map of titles", { stories: { Walk: "Slowly", Run: ["Is fast"], Sit: { status: "open" } } }, "records: Walk, Run, Sit"],
  ["a map of ids under any key", { plan: { "W-1": open("Walk") } }, "records: Walk"],
  ["a map of ids to titles", { tasks: { "W-1": "Walk out" } }, "records: Walk out"],
  ["maps of one key", { tasks: [{ Walk: "Slowly" }] }, "records: Walk"],
  ["a map of groups", { backlog: { web: ["Walk"], app: ["Run"] } }, "records: Walk, Run"],
  ["an empty list beside the real one", { stories: [], tasks: [open("Walk")] }, "records: Walk"],
  ["another empty list", { notes: [], items: [{ title: "Walk" }] }, "records: Walk"],
  ["one story by its criteria", { title: "Walk", criteria: ["Ends"], subtasks: [open("a")] }, "records: Walk"],
  ["one story by its id and state", { id: 1, ...open("Walk") }, "records: Walk"],
  ["a document with an id and a state", { id: 1, ...open("Shop"), tasks: ["Walk"] }, "records: Walk"],
  ["a title and a state alone", open("Shop"), "none"],
  ["a title and an id alone", { id: 1, title: "Shop" }, "none"],
  ["criteria alone", { criteria: ["Ends"] }, "none"],
]);
