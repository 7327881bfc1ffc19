import fc from "fast-check";
import { expect, test } from "vitest";
import { readAcceptanceForm, withAcceptance } from "../../helpers/plan/acceptance.ts";
import { parsePlanFile } from "../../helpers/plan/parse-plan-file.ts";
import { formatPlanFile, isPlanFile } from "../../helpers/plan/plan-file.ts";
import { readPlanForm } from "../../helpers/plan/plan-form.ts";
import { successorsOf, withCriteria, withSuccessors } from "../../helpers/plan/replace-story.ts";
import { schedule } from "../../helpers/run/schedule.ts";
import { story } from "../support/loop.ts";
import { PLAN, planned } from "./plans.ts";

const read = (changes, given = []) => readPlanForm(JSON.stringify({ ...PLAN, ...changes }), given);

test.for([
  ["leaves a requirement to no story", { stories: [planned(1)] }, "no story covers requirement 2"],
  [
    "has a criterion that is only the title",
    { stories: [planned(1, { acceptanceCriteria: ["Part 1", "Tests pass"] })] },
    "story 1 has no criterion",
  ],
  [
    "depends on nothing",
    { stories: [planned(1, { covers: [1, 2], dependsOn: [4] })] },
    "story 4, which does not exist",
  ],
  ["has a cycle", { stories: [planned(1, { dependsOn: [2] }), planned(2, { dependsOn: [1] })] }, "1 -> 2 -> 1"],
  ["asks too much", { questions: Array(6).fill({ text: "Why?", suggested: "So" }) }, "6 questions"],
  ["suggests nothing", { questions: [{ text: "Why?", suggested: "" }] }, "no suggested answer"],
  ["has hundreds of stories", { stories: Array(300).fill(planned(1)) }, "300 stories, and may have 50"],
  ["has no title", { title: " " }, "title is empty"],
])("a plan that %s is sent back", ([, changes, problem]) => {
  expect(read(changes).problem).toContain(problem);
});

test("a plan that is cut short, or drops a given requirement, is sent back", () => {
  expect(readPlanForm(JSON.stringify(PLAN).slice(0, 99), []).problem).toContain("cut short");
  expect(read({}, ["A third thing"]).problem).toContain('"A third thing" was dropped');
});

test("a planner sets no status or command, and may fence its form", () => {
  const stories = [planned(1, { covers: [1, 2], status: "passed", checks: ["rm -rf ."], model: "dear" })];
  const form = readPlanForm(`\`\`\`json\n${JSON.stringify({ ...PLAN, stories, runner: {} })}\n\`\`\`\n`, []);
  expect(form).toEqual({ ...PLAN, stories: [planned(1, { covers: [1, 2] })] });
});

const fileOf = (changes = {}) => {
  const { title, requirements, nonGoals, notes, stories } = PLAN;
  return {
    title,
    feature: { request: "Do it", requirements, nonGoals, decisions: ["C? D"], assumptions: ["A? B"], notes },
    stories,
    finished: ["Old"],
    ...changes,
  };
};

test("a plan's file is read back whole, whatever its texts hold", () => {
  const pieces = [
    "## Stories",
    "### 9. No",
    "- [ ] item",
    "Covers: 7",
    "> quoted",
    "",
    "```",
    "1. one",
    "ünï",
    "    indented",
  ];
  const text = fc.array(fc.constantFrom(...pieces)).map((lines) => ["First", ...lines, "Last"].join("\n"));
  const property = fc.property(text, text, (request, description) => {
    const { feature, stories } = fileOf();
    const plan = fileOf({
      feature: { ...feature, request, notes: request },
      stories: stories.map((one) => ({ ...one, description })),
    });
    expect(parsePlanFile(formatPlanFile(plan), "plan.md")).toEqual(plan);
  });
  fc.assert(property, { seed: 27 });
});

test("a plan's file may be edited, and saved as any editor does", () => {
  const three = fileOf({
    stories: [planned(1), planned(2, { covers: [1] }), planned(3, { covers: [2], dependsOn: [2] })],
  });
  const edited = formatPlanFile(three)
    .replace(/### 1\..*?(?=### 2)/s, "")
    .replace("- [ ] Part 3 gives 3", "* Part 3\n  gives 3");
  const { stories } = parsePlanFile(`\ufeff${edited.replaceAll("\n", " \r\n")}`, "plan.md");
  expect(stories).toEqual([planned(2, { covers: [1] }), planned(3, { covers: [2], dependsOn: [1] })]);
  expect(() => parsePlanFile(edited.replace("Covers: 2", ""), "plan.md")).toThrow("no story covers requirement 2");
});

test("a plan file that was pasted from a web page, with no-break spaces, reads the same", () => {
  const file = formatPlanFile(fileOf({ stories: [planned(1), planned(2, { dependsOn: [1] })] }));
  const pasted = file.replaceAll(" ", "\u00a0");
  expect(isPlanFile(pasted)).toBe(true);
  expect(formatPlanFile(parsePlanFile(pasted, "plan.md")).replaceAll("\u00a0", " ")).toBe(file);
});

test("what a person adds to a plan's file is kept, or refused by name", () => {
  const file = formatPlanFile(fileOf({ stories: [planned(1), planned(2), planned(3, { covers: [] })] }));
  const edited = file
    .replace("## Request", "Under the title.\n\n## Notes\n\nEarlier notes.\n\n$&")
    .replace("- Reminders", "$&\n\nBeside a list.")
    .replace("## Stories", "$&\n\nOver the stories.")
    .concat("\n### 4. Last\n\n- [ ] It gives 4\n\nDepends on: 1-2\n\nDepends on: US-003\n");
  const { feature, stories } = parsePlanFile(edited, "plan.md");
  expect(feature.notes.split("\n\n")).toEqual([
    "Earlier notes.",
    PLAN.notes,
    "Under the title.",
    "Beside a list.",
    "Over the stories.",
  ]);
  expect(stories[3].dependsOn).toEqual([1, 2, 3]);
  expect(() => parsePlanFile(`${file}\nDepends on: Part 1\n`, "plan.md")).toThrow(
    '"Depends on: Part 1" must give only',
  );
});

test("each criterion of a replaced story goes to the last of the stories that cover it, which waits for the others", () => {
  const stories = [planned(1, { dependsOn: [3] }), planned(2, { covers: [1, 2] }), planned(3, { covers: [1] })];
  const kept = withCriteria(stories, ["Whole", "Part 2 gives 2"], ["Whole", "Part 2 gives 2"]);
  expect(kept).toEqual([
    stories[0],
    { ...stories[1], acceptanceCriteria: ["Part 2 gives 2", "Whole"], dependsOn: [1, 3] },
    stories[2],
  ]);
});

test("a replaced story hands on the user's hints, and not its agent's notes", () => {
  const old = story(1, { notes: "It is too big\nA hint from the user: Use UTC" });
  expect(successorsOf({ userStories: [old] }, old, [planned(1)])[0].notes).toBe("A hint from the user: Use UTC");
});

test("a replaced story hands on its place, its dependencies and its checks", () => {
  const old = story(2, { dependsOn: ["US-001"], checks: ["make e2e"], covers: [3] });
  const prd = { userStories: [story(1), old, story(3, { dependsOn: ["US-002"] })] };
  const { userStories } = withSuccessors(prd, "US-002", successorsOf(prd, old, [planned(1), planned(2)]));
  expect(userStories.slice(2)).toMatchObject([
    { id: "US-004", priority: 2, covers: [3], dependsOn: ["US-001"], checks: undefined },
    { id: "US-005", priority: 2, covers: [3], dependsOn: ["US-001", "US-004"], checks: ["make e2e"] },
    { id: "US-003", dependsOn: ["US-002", "US-004", "US-005"] },
  ]);
});

test("only what was seen to fail becomes a story, and only twice", () => {
  const requirements = [false, null, true].map((met, index) => ({ text: `R${index + 1}`, met, evidence: "Seen" }));
  let prd = { feature: { requirements: ["R1", "R2", "R3"] }, userStories: [story(1)] };
  for (let round = 0; round < 3; round++) ({ prd } = withAcceptance(prd, { seen: "0", agent: "a", requirements }));
  expect(prd.userStories.slice(1).map(({ covers }) => covers)).toEqual([[1], [1]]);
});

test("an acceptance needs evidence for each requirement that was asked about", () => {
  const form = (fields) =>
    JSON.stringify({ requirements: [{ text: "R1", met: null, evidence: "No browser", ...fields }] });
  expect(readAcceptanceForm(form(), ["R1"])).toEqual([{ text: "R1", met: null, evidence: "No browser" }]);
  expect(readAcceptanceForm(form({ evidence: "" }), ["R1"]).problem).toContain("evidence is empty");
  expect(readAcceptanceForm(form(), ["R1", "R2"]).problem).toContain("not those that were asked about");
});

test.for([
  [1, ["US-001"]],
  [2, ["US-001", "US-003"]],
  [3, ["US-001", "US-003", "US-002"]],
])("%i lanes go first to stories that touch other files", ([jobs, ids]) => {
  const open = [story(1, { touches: ["a"] }), story(2, { touches: ["a", "b"] }), story(3, { touches: ["c"] })];
  const { starts } = schedule({ open, states: new Map(), jobs, buildsLeft: 9, obstacle() {}, builderObstacle() {} });
  expect(starts.map((start) => start.story.id)).toEqual(ids);
});
