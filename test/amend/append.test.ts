import fc from "fast-check";
import { expect, test } from "vitest";
import { AMEND, createProject } from "../support/project.ts";
import { ENTER } from "../support/scripted-prompter.ts";

const SEEDED = { seed: 20310203, numRuns: 40 };
const CONTINUE = [/Continue/, "y"];
const story = (title) => [
  [/Title/, title],
  [/Description/, ENTER],
  [/criteria/, ["Works out"]],
];

async function scaffolded(context) {
  const project = createProject(context);
  await project.scaffold();
  return project;
}

test("it appends at the tail, and changes no other file", async (context) => {
  const project = await scaffolded(context);
  project.editPrd((prd) => Object.assign(prd.userStories[0], { id: "US-0099", priority: 40, status: "in_progress" }));
  const { "prd.json": _, ...others } = project.tree();
  const { stdout } = await project.ralph([
    "--amend",
    ...AMEND,
    "--story",
    "Undo",
    "--story-description",
    "Oops",
    "--criterion",
    "Back",
  ]);
  expect(project.prd().userStories.slice(1).map(Object.values)).toEqual([
    ["US-0100", "Delete a task", "Delete a task", ["It is gone"], 41, "todo"],
    ["US-0101", "Undo", "Oops", ["Back"], 42, "todo"],
  ]);
  expect(project.tree()).toEqual({ ...others, "prd.json": expect.anything() });
  expect(stdout).toContain("✅ Appended 2 stories to prd.json (US-0100..US-0101).\n   Existing .ralph/* untouched.");
  expect(stdout).toMatch(/To resume the loop:\n {3}plop-ralph run\n.*\n {3}node .ralph\/ralph.js/);
});

test("the interview insists on a count, a title and a criterion, and the draft can be edited", async (context) => {
  const project = await scaffolded(context);
  const { stdout } = await project.amend(
    [],
    [
      CONTINUE,
      [/How many/, "0"],
      [/How many/, "2"],
      [/Title/, ""],
      ...story("One"),
      [/Title/, "Two"],
      [/Description/, "The second"],
      [/criteria/, []],
      [/at least one criterion/, ["a", "b"]],
      [/Append these 2 stories/, "edit"],
      [/What should change/, "US-002"],
      [/What should change/, "Remove"],
      [/Append this story/, "y"],
    ],
  );
  expect(stdout).toContain("Story 2 of 2\n? Title:");
  expect(project.prd().userStories.slice(1)).toMatchObject([
    { id: "US-002", priority: 2, acceptanceCriteria: ["a", "b"] },
  ]);
  expect(stdout).toContain(
    "plop-ralph amend --story Two --story-description 'The second' --criterion a --criterion b --yes",
  );
});

test.for([
  ["used", [[/as the seed/, "y"]], ENTER, "add login"],
  [
    "edited",
    [
      [/as the seed/, "edit"],
      [/Seed/, "add OAuth"],
    ],
    ENTER,
    "add OAuth",
  ],
  ["discarded", [[/as the seed/, "discard"]], "Other", "Other"],
])("the hint is quoted back and can be %s", async ([fate, answers, typed, title], context) => {
  const project = await scaffolded(context);
  const { stdout } = await project.amend(
    ["add", "login"],
    [CONTINUE, ...answers, [/How many/, ENTER], ...story(typed), [/Append/, "y"]],
  );
  expect(stdout).toContain('You wrote: "add login"');
  expect(stdout.includes("Title: [")).toBe(fate !== "discarded");
  expect(project.prd().userStories[1].title).toBe(title);
});

test("saying no, aborting and a dry run write nothing", async (context) => {
  const project = await scaffolded(context);
  await project.refuses(() => project.amend([], [[/Continue/, "n"]]), /Cancelled.*--rebuild-meta/);
  await project.refuses(() => project.amend(AMEND.slice(1), [CONTINUE, [/Append/, "abort"]]), "Cancelled");
  const before = project.tree();
  const { code, stdout } = await project.amend([...AMEND, "--dry-run"]);
  expect([code, project.tree()]).toEqual([0, before]);
  expect(stdout).toMatch(/"Add a task".*"Delete a task".*update {2}prd.json/s);
});

test("for a long backlog the draft has only the new stories, and warnings only about them", async (context) => {
  const project = await scaffolded(context);
  project.editPrd((prd) => {
    const copy = (_, index) => ({ ...prd.userStories[0], id: `US-${100 + index}`, depends_on: [] });
    prd.userStories = Array.from({ length: 200 }, copy);
  });
  const { stdout, stderr } = await project.amend([...AMEND, "--story", "Add a task", "--criterion", "Again"]);
  expect(stdout.match(/"id": "(.*)"/g)).toEqual(['"id": "US-300"', '"id": "US-301"']);
  expect(stderr.trimEnd().split("\n")).toEqual([
    expect.stringContaining('"depends_on" in story US-100, which is kept but not used. Did you mean "dependsOn"?'),
    expect.stringContaining("Duplicate title: US-301 (as US-100)."),
  ]);
});

test("whatever the backlog holds, an amend only appends, and any text survives", async (context) => {
  const project = await scaffolded(context);
  const base = project.prd();
  const anyText = fc.string({
    unit: fc.oneof(
      fc.constantFrom(...'"\\[]{},:\n\r\t -$&`'),
      fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
    ),
  });
  const text = anyText.map((inner) => `<${inner}>`);
  const line = text.map((inner) => inner.replace(/[\n\r\u2028\u2029]/g, ""));
  const extras = fc.dictionary(
    anyText.map((key) => `x-${key}`),
    fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }),
    { maxKeys: 3 },
  );
  const old = fc.record({
    number: fc.nat(20_000),
    width: fc.integer({ min: 3, max: 6 }),
    priority: fc.integer({ min: 1 }),
    text,
    extras,
  });
  const olds = fc.uniqueArray(old, { minLength: 1, maxLength: 5, selector: ({ number }) => number });
  const added = fc.array(fc.tuple(line, text, text), { minLength: 1, maxLength: 3 });

  const property = fc.asyncProperty(olds, extras, added, fc.boolean(), async (olds, extras, added, fromWindows) => {
    const userStories = olds.map(({ number, width, priority, text, extras }) => ({
      ...base.userStories[0],
      ...{ id: `US-${String(number).padStart(width, "0")}`, priority, notes: text, status: "passed", ...extras },
    }));
    const json = JSON.stringify({ ...base, ...extras, userStories }, null, "\t");
    project.write("prd.json", fromWindows ? `\uFEFF${json.replaceAll("\n", "\r\n")}` : json);
    const flags = added.flatMap(([title, description, criterion]) => [
      "--story",
      title,
      "--story-description",
      description,
      "--criterion",
      criterion,
    ]);
    const { code, output } = await project.amend(["--yes", ...flags]);
    expect(code, output).toBe(0);
    const after = project.prd();
    const fresh = after.userStories.splice(olds.length);
    expect(after).toEqual(JSON.parse(json));
    expect(fresh.map((story) => [story.title, story.description, ...story.acceptanceCriteria])).toEqual(added);
  });
  await fc.assert(property, SEEDED);
});
