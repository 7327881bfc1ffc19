// The importer's three promises, each tried on many generated files.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createFolder, titlesOf } from "./support.ts";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 150) };
const indented = (text) => text.replace(/^(?=.)/gm, "  ");

/** Ways to lay out a list of `{ title, body }`. */
const LAYOUTS = {
  tasks: (stories) => stories.map(({ title, body }, at) => `### Task ${at + 1}: ${title}\n\n${body}\n`).join("\n"),
  ids: (stories) => stories.map(({ title, body }, at) => `## US-${at + 1}: ${title}\n${body}\n`).join("\n"),
  items: (stories) => stories.map(({ title, body }, at) => `- [ ] T${at + 1} ${title}\n\n${indented(body)}\n`).join(""),
};
const layout = fc.constantFrom(...Object.values(LAYOUTS));

describe("nothing vanishes", () => {
  /** Gives each `§§` a word of its own, and gives back the words. */
  function withWords(template, story) {
    const words = [];
    const text = template.replaceAll("§§", () => words[words.push(`zq${"abc"[story]}${words.length}q`) - 1]);
    return { text, words };
  }
  const expectKept = (imported, words) => {
    expect(imported.stories).toHaveLength(words.length);
    for (const [at, own] of words.entries()) {
      const kept = JSON.stringify(imported.stories[at]) + imported.account;
      expect(own.filter((word) => !kept.includes(word))).toEqual([]);
    }
  };

  const PIECES = [
    "Plain §§ text\nthat wraps §§.",
    "Two forms of §§ occur:\n- §§\n- `§§`",
    "Never §§:\n\n1. §§ one\n2. §§ two",
    "**§§:** §§",
    "**Button label:** §§",
    "**Acceptance criteria:**\n- §§ holds\n  - §§ too\n\n  More §§.",
    "**Acceptance criteria (§§):**\n- [x] §§",
    "**Acceptance criteria** (§§):\n- §§",
    "#### Acceptance criteria\n\nWith §§ in mind:\n\n- [§§](https://example.com/§§)\n\n##### §§\n\n| §§ | b |\n|---|---|\n| §§ | §§ |",
    "Done when: §§; §§",
    "- [ ] §§\n  - [x] §§\n    ```\n    §§\n    ```",
    "- [ ] **Step 1: §§**",
    "Given §§\nWhen §§\nThen §§",
    "#### Scenario: §§\n- WHEN §§\n- THEN §§",
    "```js\n§§\n```",
    "> §§",
    "<!-- §§ -->",
    "#### §§\n\n§§",
    "#### Notes\n\n- §§\n  - §§",
    "**Status:** Blocked - §§",
    "**Status** (§§): open",
    "#### Status\n\nOpen\n\n§§",
    "Priority: high, as §§ waits | Owner: §§",
    "**Depends on:** the §§ service",
    "**Depends on:** none (§§ aside)",
    "**Model:** §§ §§",
    "**Title:** §§",
    "**Description:** §§\n§§",
    "**Verify:** `npm test §§`",
    "| Field | Value |\n|---|---|\n| Status | open |\n| Description | §§ |\n| §§ | §§ |",
  ];
  const body = fc.tuple(fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }), fc.constantFrom("\n", "\n\n"));
  const title = fc.constantFrom(
    "Add §§",
    "Add §§ (§§)",
    "**Add §§** — §§",
    "[§§](https://example.com/§§) (skipped: §§)",
  );

  test("from Markdown", async (context) => {
    const folder = createFolder(context);
    const stories = fc.array(fc.tuple(title, body), { minLength: 2, maxLength: 3 });
    const property = fc.asyncProperty(layout, stories, async (layOut, templates) => {
      const filled = templates.map(([line, [pieces, gap]], at) => withWords(`${line}\0${pieces.join(gap)}`, at));
      const file = layOut(filled.map(({ text }) => ({ title: text.split("\0")[0], body: text.split("\0")[1] })));
      const words = filled.map((story) => story.words);
      expectKept(await folder.read("plan.md", `# Plan\n\n${file}`), words);
    });
    await fc.assert(property, RUNS);
  });

  test("from records, whatever their fields are called and however they nest", async (context) => {
    const folder = createFolder(context);
    const names = `description design name criteria checklists checkItems steps verify status done priority dependsOn
      notes model milestone checks skip files owner x`.split(/\s+/);
    const text = fc.constantFrom("§§ must hold in each and every case", "- [ ] §§ must hold in each and every case");
    const { record } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 3 }, text, fc.array(tie("value"), { maxLength: 2 }), tie("record")),
      record: fc.dictionary(fc.constantFrom(...names), tie("value"), { maxKeys: 3 }),
    }));
    const property = fc.asyncProperty(fc.array(record, { minLength: 1, maxLength: 3 }), async (records) => {
      const filled = records.map((fields, at) => withWords(JSON.stringify({ title: "Add §§", ...fields }), at));
      const imported = await folder.read("plan.json", `{"stories":[${filled.map((story) => story.text)}]}`);
      // People are a tracker's own business, so it is enough that the account names the field.
      const named = /Fields left out: .*(?:owner|the details of)/.test(imported.account);
      const words = filled.map((story) => (named ? story.words.slice(0, 1) : story.words));
      expectKept(imported, words);
    });
    await fc.assert(property, RUNS);
  });
});

test("passed is never guessed, and the account gives its reason", async (context) => {
  const folder = createFolder(context);
  const DECOY_TITLES = [
    "List orders (shipped)",
    "Show tasks (done)",
    "Show an order (completed)",
    "Orders - Completed",
  ];
  const MORE_DECOY_TITLES = [
    "Mark it as done",
    "Kanban column - Done",
    "Done button",
    "Hide a ticket [closed]",
    "Add it",
  ];
  const DECOYS = [
    "**Button label:** Done",
    "**Outcome:** completed",
    "Done: the label is printed",
    "The response has:\n- Status: done",
    "#### Example\n\nStatus: Done",
    "Prerequisites:\n- [x] The keys have arrived",
    "- ✅ The form shows",
    "```\n- [x] Status: done\n```",
    "| Browser | Done |\n|---|---|\n| Firefox | ✅ |",
  ];
  const MARKS = [
    { before: "[x] ", reason: "its checkbox is ticked" },
    { after: " [DONE]", reason: 'its title is marked "[DONE]"' },
    { after: " ✅", reason: 'its title is marked "✅"' },
    { line: "**Status:** Shipped", reason: 'it is marked "Status: Shipped"' },
  ];
  const story = fc.record({
    title: fc.constantFrom(...DECOY_TITLES, ...MORE_DECOY_TITLES),
    decoys: fc.subarray(DECOYS),
    mark: fc.option(fc.constantFrom(...MARKS), { freq: 2 }),
  });
  const property = fc.asyncProperty(fc.array(story, { minLength: 2, maxLength: 4 }), async (stories) => {
    const sections = stories.map(({ title, decoys, mark }, at) => {
      const heading = `## ${mark?.before ?? ""}US-${at + 1}: ${title}${mark?.after ?? ""}`;
      return [heading, mark?.line ?? "", ...decoys].join("\n\n");
    });
    const imported = await folder.read("plan.md", sections.join("\n\n"));
    expect(imported.stories.map(({ status }) => status)).toEqual(stories.map(({ mark }) => (mark ? "passed" : "todo")));
    for (const [at, { mark, title }] of stories.entries()) {
      const line = imported.account.split("\n").find((each) => each.startsWith(`Passed, as ${mark?.reason}`));
      if (mark) expect(line).toMatch(new RegExp(`US-00${at + 1}|every story`));
      else expect(imported.stories[at].title).toBe(title);
    }
  });
  await fc.assert(property, RUNS);
});

test("a series of headings wins over a list that sums it up, and every shape that is named can be chosen", async (context) => {
  const folder = createFolder(context);
  const plan = fc.record({
    label: fc.constantFrom("Task #: ", "Step #: ", "US-#: ", "#. "),
    parent: fc.constantFrom("Implementation", "Acceptance criteria", "Notes", "Design", "Tasks", "Success criteria"),
    odd: fc.constantFrom(
      "Verify acceptance criteria",
      "Acceptance criteria",
      "Notes",
      "Overview",
      "Definition of done",
    ),
    body: fc.constantFrom("- [ ] It is saved\n- [ ] It is shown", "- It is saved", "Save it first.", "1. Save it"),
    summary: fc.constantFrom("Success criteria", "Progress", "Final checklist", "Acceptance criteria"),
    repeats: fc.boolean(),
    comesFirst: fc.boolean(),
  });
  const property = fc.asyncProperty(plan, async ({ label, parent, odd, body, summary, repeats, comesFirst }) => {
    const titles = ["Show the basket", odd, "Take a payment"];
    const lines = titles.map((title, at) => label.replace("#", at + 1) + title);
    const series = `## ${parent}\n\n${lines.map((line) => `### ${line}\n\n${body}\n`).join("\n")}`;
    const items = repeats ? lines : ["A customer can buy", "Nothing is lost", "The tests pass", "The docs are right"];
    const list = `## ${summary}\n\n${items.map((item) => `- [ ] ${item}\n`).join("")}`;
    const imported = await folder.read(
      "plan.md",
      `# Shop\n\n${comesFirst ? `${list}\n${series}` : `${series}\n${list}`}`,
    );
    expect(titlesOf(imported)).toEqual(titles);
    expect(imported.account).toContain("in the shape numbered-headings");
    for (const { name, count } of imported.shapes) {
      expect(imported.account).toContain(name);
      const chosen = await folder.from("plan.md", { shape: name });
      expect([chosen.shapes[0].name, chosen.stories.length]).toEqual([name, count]);
    }
  });
  await fc.assert(property, RUNS);
});
