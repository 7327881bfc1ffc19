import { expect, test } from "vitest";
import { UserError } from "../../helpers/core/user-error.ts";
import { readPrompt, unfilledPlaceholders } from "../../helpers/scaffold/prompt/index.ts";
import { render } from "./support.ts";

const promptWith = (roles) => render({ roles: true }, { roles }).prompt;
const rolesIn = (prompt) => /## Points of View\n\n.*\n\n((?:- .*\n)+)/.exec(prompt)[1].trim().split("\n");
const namesIn = (prompt) => rolesIn(prompt).map((line) => /^- (.+?):/.exec(line)[1]);

test("there are nine roles, and an empty roles.md changes none", () => {
  expect(namesIn(promptWith("\n")).join()).toBe(
    "Product,Architecture,Security,UX,Engineering,Operations,Test,Technical Lead,Data",
  );
});

test("roles are added, overridden and disabled, in any case and by job title", () => {
  const prompt = promptWith(
    [
      "# Our roles\n\nA preamble.",
      "## Add: Privacy\n\n- **Focus**: GDPR\n- Is personal data\n  kept out of logs?\n\n<!-- a private note -->",
      "## override: SDET\n\nIs there a property test?",
      "## Disable: ux\n\nThere is no screen.",
      "## Disable: DBA/Data Engineer",
    ].join("\n\n"),
  );
  expect(namesIn(prompt).join()).toBe(
    "Product,Architecture,Security,Engineering,Operations,Test,Technical Lead,Privacy",
  );
  expect(rolesIn(prompt)).toContain("- Test: Is there a property test?");
  expect(rolesIn(prompt)).toContain("- Privacy: **Focus**: GDPR Is personal data kept out of logs?");
});

test("a role's text stays text", () => {
  const prompt = promptWith(
    "## Add: Docs\n\nKeep AGENTS.md, $& and {{MEMORY_FILE}}.\n\n```\n## Quality Requirements\n- `false`\n```",
  );
  expect(prompt).toContain("Keep AGENTS.md, $& and {{MEMORY_FILE}}.");
  expect(readPrompt(prompt)).toMatchObject({ checks: ["npm test"], memoryFiles: ["CLAUDE.md"] });
  expect(unfilledPlaceholders(prompt)).toEqual([]);
});

test.each([
  ["\n## Disable: Secruity", /^\.ralph\/roles\.md:2: there is no role "Secruity"\. The roles are Product, /],
  ["## Override: Legal\n\nText", /:1: there is no role "Legal"/],
  ["## Add: Test\n\nText", /:1: there is already a role "Test"\. Use "## Override: Test"/],
  ["## Disable: UX\n\n## Add: Legal", /:3: "Legal" has no text/],
  ["## Remove: UX", /:1: write this heading as/],
  ["Disable: UX", /:1: it changes no role/],
  [
    namesIn(promptWith(""))
      .map((name) => `## Disable: ${name}`)
      .join("\n"),
    /disables every role/,
  ],
])("a mistake in roles.md is named with its line: %j", (roles, message) => {
  expect(() => promptWith(roles)).toThrow(UserError);
  expect(() => promptWith(roles)).toThrow(message);
});
