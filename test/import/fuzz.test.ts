import { readdirSync } from "node:fs";
import { extname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { prdProblems } from "../../helpers/backlog/validate.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import { withStoryCommands } from "../../helpers/import/index.ts";
import { createFolder, FIXTURES, fixture } from "./support.ts";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 120) };
const HEADER = { project: "p", branchName: "b", description: "", runner: { command: "a", args: ["b"] } };

const extension = fc.constantFrom(".md", ".json", ".yaml", ".csv", ".txt", "");
const piece = fc.constantFrom(
  ...'\n|\n\n|  |- |- [ ] |- [x] |1. |# |### |US-1: |T2 |Story 1.1: |**|`|```|~~|:|,|;|"|[|]|{|}|<!--|§1|✅|\x1b|title|Status: |Depends: |Acceptance criteria:|Go on'.split(
    "|",
  ),
  "|",
);
const soup = fc.array(piece, { maxLength: 40, size: "max" }).map((pieces) => pieces.join(""));

const damagedFixture = fc
  .tuple(
    fc.constantFrom(...readdirSync(join(FIXTURES, "stories")).sort()),
    fc.array(fc.tuple(fc.nat(2000), fc.nat(30), piece), { maxLength: 4 }),
  )
  .map(([name, edits]) => [
    extname(name),
    edits.reduce((text, [at, length, added]) => {
      const start = at % (text.length + 1);
      return text.slice(0, start) + added + text.slice(start + length);
    }, fixture(name)),
  ]);

const key = fc.constantFrom(
  ..."id title description criteria steps status passes skip priority dependsOn checks model milestone timeoutSeconds notes iWant __proto__ x".split(
    " ",
  ),
);
const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), soup, fc.constantFrom(1, "T-1", "wip", true), fc.array(piece));
const records = fc
  .tuple(fc.constantFrom(".json", ".yaml"), fc.array(fc.dictionary(key, value), { maxLength: 5 }), value)
  .map(([type, stories, setting]) => [
    type,
    JSON.stringify({ name: setting, max_iterations: setting, checks: setting, stories }),
  ]);

test.for([
  ["any bytes", fc.tuple(extension, fc.uint8Array().map(Buffer.from))],
  ["any run of markup", fc.tuple(extension, soup)],
  ["a damaged backlog", damagedFixture],
  ["records of any values", records],
])("%s gives a valid backlog that imports once, or a clear refusal", async ([, files], context) => {
  const folder = createFolder(context);
  const outcomes = new Set();
  const property = fc.asyncProperty(files, async ([type, content]) => {
    const imported = await folder.read(`plan${type}`, content).catch((error) => error);
    outcomes.add(imported instanceof Error ? "refused" : "imported");
    if (imported instanceof Error) {
      if (!(imported instanceof UserError)) throw imported;
      expect(imported.message).toMatch(
        /^(?:Cannot import|Found no stories in) plan\P{Cc}+(?:\n.+)*(?:\.|--from FILE)$/u,
      );
      return;
    }
    const userStories = withStoryCommands(imported);
    expect(prdProblems({ ...HEADER, ...imported.prefill, userStories })).toEqual([]);
    expect(userStories.filter(({ status }) => status === "in_progress").length).toBeLessThan(2);
    expect(imported.account).not.toMatch(/[^\P{Cc}\n]/u);
    expect((await folder.from(`plan${type}`, { existing: userStories })).stories).toEqual([]);
  });
  await fc.assert(property, RUNS);
  expect(outcomes).toEqual(new Set(["refused", "imported"]));
});
