import { expect, test } from "vitest";
import { UserError } from "../../helpers/core/user-error.ts";
import { promptProblems, readCustomization } from "../../helpers/scaffold/prompt/index.ts";
import { createSandbox } from "../support/sandbox.ts";
import { render, SETTINGS } from "./support.ts";

const withPrompt = (template, settings) => render(settings, { overrides: { "prompt.md.hbs": template } });
const CHECKS = "## Quality Requirements\n\n{{QUALITY_CHECKS}}\n";

test.each([
  ["one\ntwo {{MEMORY}}", '2: there is no variable "MEMORY". Use one of RUN_COMMAND, MEMORY_FILE'],
  ["one\n{{#if TTD}}x{{/if}}", '2: there is no variable "TTD"'],
  ["{{#if TDD}}\n\n{{NOT_REACHED}}\n{{/if}}", '3: there is no variable "NOT_REACHED"'],
  ["{{#if TDD}}\n{{else if ROLE}}\n{{/if}}", '2: there is no variable "ROLE"'],
  ["one\n{{#if TDD}}\n{{/unless}}", "2: {{#if}} is closed by {{/unless}}"],
  ["one\n{{#if TDD}}\nthree", "3: the file ends inside a block"],
  ["one\ntwo\n{{MEMORY_FILE}", "3: a {{tag}} is malformed"],
  ["one\n{{/if}}", "2: a {{tag}} is malformed or out of place"],
  ["one\n{{!-- open", "2: a {{tag}} is malformed"],
  ["one\n{{> partial}}", "2: this tag is not supported"],
  ["one\n{{#if}}{{/if}}", "2: this tag is not supported"],
  ["one\n{{lookup this 'constructor'}}", "2: this tag is not supported"],
])("a template error names the file and the line: %j", (template, message) => {
  expect(() => withPrompt(template)).toThrow(UserError);
  expect(() => withPrompt(template)).toThrow(`.ralph/templates/prompt.md.hbs:${message}`);
});

test("conditions, comments and escaped braces work", () => {
  const template = "{{! note }}{{#unless TDD}}plain{{else}}tdd{{/unless}} \\{{vue}} {{{RUN_COMMAND}}}";
  expect(withPrompt(template).prompt).toMatch(/^plain \{\{vue\}\} node \.ralph\/ralph\.js\n/);
});

test.each([
  ["{{MEMORY_FILE}}", /drops the checks, so the loop would not run npm test/],
  ["{{MEMORY_FILE}}\n## Checks\n{{QUALITY_CHECKS}}", /drops the checks/],
  [`{{MEMORY_FILE}}\n${CHECKS}- \`make lint\``, /a check of its own, make lint\. Give it with --check/],
  [CHECKS, /names no memory file/],
  [`{{MEMORY_FILE}} and AGENTS.md\n${CHECKS}`, /names CLAUDE\.md and AGENTS\.md/],
  [`\n- {{MEMORY_FILE}}\n${CHECKS}`, /starts with "-"/],
])("a template that would break the loop is a problem: %j", (template, problem) => {
  expect(promptProblems(withPrompt(template).prompt, SETTINGS)).toEqual([expect.stringMatching(problem)]);
});

test("a choice or a file that has no effect gets a warning", () => {
  expect(render({ method: "tdd", roles: true }).warnings).toEqual([]);
  expect(withPrompt(CHECKS, { method: "tdd", roles: true }).warnings).toEqual([
    expect.stringContaining("--method tdd has no effect"),
    expect.stringContaining("--roles has no effect"),
  ]);
  expect(render({}, { roles: "## Disable: UX", strays: ["prompt.md"] }).warnings).toEqual([
    expect.stringContaining(".ralph/templates/prompt.md is not used"),
    ".ralph/roles.md is not used without --roles.",
  ]);
});

test("overrides are read with a BOM and CRLF, and a folder in a file's place is refused", (context) => {
  const repo = createSandbox(context, { init: false });
  repo.write(".ralph/templates/RUNBOOK.md.hbs", "\uFEFF# Ours\r\n\r\n{{RUN_COMMAND}}\r\n");
  repo.write(".ralph/templates/.prettierrc", "{}");
  repo.write(".ralph/templates/prompt.hbs", "");
  const customization = readCustomization(repo.root);
  expect(customization.strays).toEqual(["prompt.hbs"]);
  expect(render({}, customization).runbook).toBe("# Ours\n\nnode .ralph/ralph.js\n");

  repo.write(".ralph/roles.md/inside", "");
  expect(() => readCustomization(repo.root)).toThrow(".ralph/roles.md is a folder");
});
