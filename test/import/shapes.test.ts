import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importBacklog, NoStoriesError } from "../../helpers/import/index.ts";
import { FIXTURES } from "./support.ts";

function read(folder, name) {
  const root = join(FIXTURES, folder);
  return importBacklog([name], { root, cwd: root });
}

/** Everything but what the title stands in for, so that a reading can be checked against its file by eye. */
function outline({ id, title, description, acceptanceCriteria, ...rest }) {
  const criteria = acceptanceCriteria[0] === title ? [] : acceptanceCriteria;
  return [
    `${id} ${title}`,
    `  ${JSON.stringify(rest)}`,
    ...(description === title ? [] : [`  ${JSON.stringify(description)}`]),
    ...criteria.map((criterion) => `  - ${criterion}`),
  ];
}

test.for(readdirSync(join(FIXTURES, "stories")))("reads %s", async (name) => {
  const { stories, prefill, commands, shapes, planText } = await read("stories", name);
  const fitting = shapes.map((shape) => `${shape.name} ${shape.count}`).join(", ");
  const lines = [
    fitting,
    ...[prefill, commands, planText].map((part) => JSON.stringify(part)),
    ...stories.flatMap(outline),
    "",
  ];
  await expect(lines.join("\n")).toMatchFileSnapshot(join(FIXTURES, "readings", `${name}.txt`));
});

test.for(readdirSync(join(FIXTURES, "no-stories")))("finds no stories in %s", async (name) => {
  await expect(read("no-stories", name)).rejects.toThrow(NoStoriesError);
});

test("the account gives the format, the counts, the titles and all that was dropped or filled in", async () => {
  expect((await read("stories", "gates.json")).account).toMatchInlineSnapshot(`
    "Read gates.json as JSON, in the shape records: a story is an entry of a list in JSON or YAML. It fits, as the list is named for stories.
    3 stories (1 todo, 1 in_progress, 1 passed):
      US-001  passed       Ping a site  (was UP-1)
      US-002  in_progress  Send an alert  (was UP-2; after US-001)
      US-003  todo         Draw a chart  (was UP-3; after US-001, US-002)
    Top-level fields left out: version
    The stories are the list under: stories
    No criteria, so the title is the criterion: every story
    No description, so the title is the description: every story
    Passed, as it is marked "status: done": US-001
    Only one story can be in progress, so these are todo: US-003
    Warning: dependencies dropped, as no such story was imported: US-003 on UP-9
    Checks left out, as they read as sentences and not commands: Run the tests that fit the change.
    Commands found, which run only if you adopt them:
      project  npm run lint"
  `);
});

test("the account names the sections of a document that are not stories", async () => {
  const { account } = await read("stories", "headings-with-ids.md");
  expect(account).toContain("stories: Functional Requirements, Definition of Done (1 checkbox)");
});
