import fc from "fast-check";
import * as prettier from "prettier";
import { describe, expect, test } from "vitest";
import { FAILURE_RULES } from "../../helpers/agents/failures.ts";
import { RUNTIMES, VALIDITY_CHECKS } from "../../helpers/runtimes/index.ts";
import { METHODS, promptProblems, readPrompt, unfilledPlaceholders } from "../../helpers/scaffold/prompt/index.ts";
import { createLoop } from "../support/loop.ts";
import { render, SETTINGS } from "./support.ts";

const WAYS = METHODS.flatMap((method) => [false, true].map((roles) => ({ method, roles })));
const PIECES = ["`", "``", " ", "a", "&&", "$&", '"', "<b>", "*", "\\", "é🙂", "{{MEMORY_FILE}}", "GEMINI.md", "## x"];
const commands = fc.array(
  fc
    .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 })
    .map((pieces) => pieces.join("").trim())
    .filter(Boolean),
  { maxLength: 4 },
);

describe.each(WAYS)("a prompt with method $method and roles $roles", (way) => {
  const { prompt } = render(way);

  test("reads back as it was made", () => {
    expect(readPrompt(prompt)).toEqual({ ...way, checks: ["npm test"], memoryFiles: ["CLAUDE.md"], edited: false });
    expect(promptProblems(prompt, SETTINGS)).toEqual([]);
  });

  test("cannot pass for a rate limit or a failed login when an agent echoes it", () => {
    for (const { pattern } of FAILURE_RULES) expect(prompt).not.toMatch(new RegExp(pattern, "i"));
  });

  test("is as Prettier would write it", async () => {
    expect(await prettier.format(prompt, { parser: "markdown" })).toBe(prompt);
  });
});

test("any check survives the round trip, and is taken for no placeholder or memory file", async () => {
  const property = fc.asyncProperty(commands, async (checks) => {
    const { prompt } = render({ checks });
    expect(readPrompt(prompt)).toMatchObject({ checks, memoryFiles: ["CLAUDE.md"] });
    expect(unfilledPlaceholders(prompt)).toEqual([]);
    expect(await prettier.format(prompt, { parser: "markdown" })).toBe(prompt);
  });
  await fc.assert(property, { seed: 8, numRuns: 60 });
});

test.for(RUNTIMES)("the $name driver reads the very checks that were written", async ({ name }, context) => {
  const checks = ["echo ``", "`date`", ...fc.sample(commands, { seed: 8, numRuns: 15 }).flat()];
  const night = createLoop(context, name, { prompt: render({ checks }).prompt });
  const { stdout } = await night.drive("--dry-run");
  expect(stdout).toContain(`Checks:\n${checks.map((command) => `    ${command}\n`).join("")}Limits:`);
});

test.each(VALIDITY_CHECKS)("%s comes first and is no project check", (check) => {
  const { prompt } = render({ validityCheck: check });
  expect(prompt).toContain(`## Quality Requirements\n\n- \`${check}\`\n- \`npm test\`\n`);
  expect(readPrompt(prompt).checks).toEqual(["npm test"]);
});

test("only a whole code span under the heading is a check", () => {
  const prompt = [
    "- `before`",
    "## Quality Requirements",
    "Update GEMINI.md, then run:",
    "- `one`",
    "* `` `two` ``  ",
    "- `a` and `b`",
    "- run `c`",
    "  - `nested`",
    "### Slow",
    "- `three`",
    "## Afterwards",
    "- `after`",
  ].join("\r\n");
  expect(readPrompt(prompt)).toEqual({
    checks: ["one", "`two`", "three"],
    memoryFiles: ["GEMINI.md"],
    method: "plain",
    roles: false,
    edited: true,
  });
});

describe("telling whether a prompt was edited", () => {
  const { prompt } = render({ method: "tdd" });

  test.each([
    ["a changed word", prompt.replace("Never", "Rarely")],
    ["another check", prompt.replace("- `npm test`", "- `npm test`\n- `npm run lint`")],
    ["text after the stamp", `${prompt}\nBe brief.\n`],
  ])("%s is an edit, and the method is still known", (_, text) => {
    expect(readPrompt(text)).toMatchObject({ edited: true, method: "tdd" });
  });

  test("a BOM and CRLF are no edit", () => {
    expect(readPrompt(`\uFEFF${prompt.replaceAll("\n", "\r\n")}`).edited).toBe(false);
  });

  test("a prompt from a release with other wording is no edit", () => {
    const older = "# Old wording for AGENTS.md\n\n<!-- ralph: tdd roles, 98993c7e -->\n";
    expect(readPrompt(older)).toMatchObject({ edited: false, method: "tdd", roles: true });
  });
});

test("placeholders that were left are named", () => {
  const text = "Run {{RUN_COMMAND}}.\n\n## Quality Requirements\n\n{{QUALITY_CHECKS}}\n- `echo {{MEMORY_FILE}}`\n";
  expect(unfilledPlaceholders(text)).toEqual(["{{RUN_COMMAND}}", "{{QUALITY_CHECKS}}"]);
});
