// Stories that look finished or ready, and are not.
import { expect, test } from "vitest";
import { createFolder } from "./support.ts";

async function read(context, name, content) {
  const text = typeof content === "string" ? content.replaceAll(" / ", "\n").replaceAll("¶", "") : content;
  const { stories, account } = await createFolder(context).read(name, text);
  return { ...stories[0], account };
}
const section = (body) => `## US-1: Show a parcel / ${body} / ¶ / ## US-2: List parcels`;
const table = (...rows) => ["¶", "| Field | Value |", "|-|-|", ...rows.map((row) => `| ${row} |`)].join(" / ");
const closed = (fields) => [{ id: "hive-1", title: "Weigh the hive", status: "closed", ...fields }];

test.for([
  ["a.md", section("Status: Done / - [x] It has a weight / - [ ] It has a label")],
  ["a.md", "## US-1: Show a parcel ✅ / - [ ] It has a label / ## US-2: List parcels"],
  ["a.md", "- [x] Show a parcel /   - [ ] Print its label"],
  ["a.md", "- [x] 1. Show a parcel / - [ ] 1.1 Print its label / - [ ] 2. List parcels"],
  ["a.md", `- [x] US-1: Show a parcel / ${section("- [ ] It has a label")}`],
  ["a.md", "--- / id: T-1 / title: Show a parcel / status: done / --- / ## Criteria / - [ ] It has a label"],
  ["a.txt", "x Show a parcel /   [ ] It has a label / List parcels"],
  ["a.csv", "Title,Status,Criteria / Show a parcel,Done,[x] It has a weight / ,,[ ] It has a label"],
  ["a.json", closed({ body: "- [ ] It shows grams" })],
  ["a.json", closed({ criteria: ["It is level"], body: "- [ ] It shows grams" })],
  ["a.json", closed({ criteria: [{ text: "It shows grams", passes: false }] })],
  ["a.json", closed({ subtasks: [{ title: "Level the scale", status: "pending" }] })],
])("%s: %j is not passed while its boxes are open", async ([name, content], context) => {
  const { status, account } = await read(context, name, content);
  expect(status).toBe("todo");
  expect(account).toContain("Marked done while its own checkboxes are open, so taken as not done: US-001");
});

test.for([
  "Status: Done / - [x] It has a weight / - [ ] ~~It has a label~~",
  "Status: Done / ### Open questions / - [ ] Should it show the sender?",
  table("Status | Done", "Owner | Ines"),
  table("ID | US-1", "Status | Done"),
])("%s is passed", async (body, context) => {
  expect((await read(context, "a.md", section(body))).status).toBe("passed");
});

test.for([
  table("Status | Delivered", "Date | 3 May"),
  table("Order | 88", "Name | Ines", "Status | Shipped"),
  table("ID | PX-88", "Priority | High", "Status | Completed"),
  table("Name | Ines", "Completed | yes"),
])("the state in %s is a sample's", async (body, context) => {
  const { status, description, account } = await read(context, "a.md", section(body));
  expect(status).toBe("todo");
  expect(description).toMatch(/\| (?:Status|Completed) \|/);
  expect(account).toContain("States that look like part of an example");
});

test.for([
  { close_reason: "Reverted, since the scale drifts in the cold" },
  { close_reason: "BLOCKED waiting for a new scale" },
  { close_reason: "Built it, then rolled back the change" },
  { closeReason: "Duplicate of hive-4" },
  { closed_reason: "Won’t fix" },
  { reason: "Obsolete" },
  { resolution: "Cannot Reproduce" },
  { stateReason: "NOT_PLANNED" },
  { labels: [{ name: "wontfix" }] },
  { status: "open", labels: ["honey", "status/on-hold"] },
  { status: "open", labels: { nodes: [{ name: "bot:blocked" }] } },
  { status: "open", tags: "honey; blocked-by-weather" },
])("an issue with %j is set aside, and the account says why", async (fields, context) => {
  const { status, notes, account } = await read(context, "a.json", closed(fields));
  expect(status).toBe("blocked");
  expect(notes).toMatch(/^Set aside in the source: it is (?:marked|labelled) "/);
  expect(account).toMatch(/^Blocked, as it is .*: US-001$/m);
});

test.for([
  [{ close_reason: "Removed the old scale and added the new one" }, "passed"],
  [{ close_reason: "Duplicate readings are merged now" }, "passed"],
  [{ close_reason: "Added a list of blocked entrances" }, "passed"],
  [{ status: "open", close_reason: "Reverted" }, "todo"],
  [{ status: "open", labels: ["done", "ci:skip", "blocked-entrances", "unblocked"] }, "todo"],
])("an issue with %j is %s", async ([fields, status], context) => {
  expect((await read(context, "a.json", closed(fields))).status).toBe(status);
});

test.for([
  "### Idea\n\nShow grams.\n\n### Scales affected\n\n- [x] Wired\n- [ ] Wireless",
  "### Idea\n\nShow grams.\n\n### Acceptance criteria\n\n_No response_\n\n### Terms\n\n- [ ] Mine to build",
  "Show grams.\n\n## Checklist\n- [x] I have searched for similar requests\n- [ ] I'd be willing to build it",
])("a form's boxes are neither criteria nor open work: %j", async (body, context) => {
  expect(await read(context, "a.json", closed({ body }))).toMatchObject({
    status: "passed",
    acceptanceCriteria: ["Weigh the hive"],
    description: body,
  });
});

test("a form's field for criteria gives them", async (context) => {
  const body = "### Terms\n\n- [x] Asked in the forum\n\n### Done when\n\n- [ ] I have read the weight in grams";
  expect((await read(context, "a.json", [{ title: "Weigh the hive", body }])).acceptanceCriteria).toEqual([
    "I have read the weight in grams",
  ]);
});

test("a reporter's ticks do not pass an issue that was saved as Markdown", async (context) => {
  const { status } = await read(context, "a.md", section("Show its weight. / - [x] I agree to the house rules"));
  expect(status).toBe("todo");
});
