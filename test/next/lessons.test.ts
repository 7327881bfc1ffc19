import { expect, test } from "vitest";
import { withoutStoryNotes } from "../../helpers/scaffold/lessons.ts";
import { suggestBranch } from "../../helpers/scaffold/naming.ts";
import { mergeRules } from "../../helpers/scaffold/plan-in-rules.ts";

const PATTERNS = "## Codebase Patterns\n- Use the helper, as US-001 does\n";

test.for([
  ["lines that start with an id", "US-001: added it\nIt was hard\n- [US-002] too\n", ""],
  ["dated headings", "\n## 2031-02-03 - US-001\n- Did it\n### Files\n- a.js\n---\n## US-002\nDone\n", ""],
  [
    "lessons that were appended later",
    "US-001 done\n## Codebase Patterns\n- Mind the cache\n# US-002\nDone\n## Codebase Patterns\n- And the lock\n",
    "## Codebase Patterns\n- Mind the cache\n## Codebase Patterns\n- And the lock\n",
  ],
  ["a heading of its own", "## US-001\nDone\n## Testing\n- Seed it\n", "## Testing\n- Seed it\n"],
])("of progress with %s, only the lessons stay", ([, notes, kept]) => {
  expect(withoutStoryNotes(PATTERNS + notes)).toBe(PATTERNS + kept);
});

test("progress that is all notes gets its heading back", () => {
  expect(withoutStoryNotes("US-001 done\n")).toBe("## Codebase Patterns\n");
});

const marked = (text) => `<!-- The plan of this feature. -->\n${text}\n<!-- End of the plan. -->\n`;

test.for([
  ["only the other has a plan", "", marked("Theirs"), marked("Theirs"), ""],
  ["git merged them", "A\n", `${marked("Theirs")}A\nB\n`, `${marked("Theirs")}A\nB\n`, "A\nB\n"],
  ["they conflict", `${marked("Ours")}A\nB\n`, `${marked("Theirs")}A\nC\n`, undefined, `${marked("Ours")}A\nB\nC\n`],
])("merged rules leave out another feature's plan when %s", ([, own, other, merged, rules]) => {
  expect(mergeRules(own, other, merged)).toBe(rules);
});

test.for([
  ["A todo CLI", [], "ralph/a-todo-cli"],
  ["Add due dates to tasks, and list the ones that are late", [], "ralph/add-due-dates-tasks-list"],
  ["It is as it is, and so that is to be it", [], "ralph/it-is-as-it-is-and-so"],
  ["x".repeat(60), [], `ralph/${"x".repeat(24)}`],
  ["Due dates", ["ralph/due-dates", "ralph/due-dates-2"], "ralph/due-dates-3"],
])("the branch for %j, beside %j, is %s", ([text, taken, branch]) => {
  expect(suggestBranch([text], taken)).toBe(branch);
});
