import { expect, test } from "vitest";
import { blankForm, objections, readForm } from "../../../helpers/run/steps/review-form.ts";
import { reviewPrompt } from "../../../helpers/run/steps/review-prompt.ts";
import { story } from "../../support/loop.ts";

const BLANK = blankForm(["One", "Two"], [{ kind: "untested", file: "", detail: "no test" }]);
const met = (text, fields) => ({ text, met: true, evidence: "Seen", ...fields });
const JUSTIFIED = { kind: "untested", text: "no test", justified: true, evidence: "Only prose" };
const filled = (form) => JSON.stringify({ criteria: [met("One"), met("Two")], findings: [JUSTIFIED], ...form });
const read = (form, rules) => readForm(filled(form), BLANK, rules);

test.for([
  ["is left blank", BLANK, "it was not filled in"],
  ["answers in words", { criteria: [met("One"), met("Two", { met: "true" })] }, "criteria/1/met must be boolean"],
  ["has blank evidence", { findings: [{ ...JUSTIFIED, evidence: " \n" }] }, "findings/0/evidence is empty"],
  ["drops a criterion", { criteria: [met("One")] }, "its criteria are not"],
  ["answers one criterion twice", { criteria: [met("One"), met("One")] }, "its criteria are not"],
  ["drops the findings", { findings: [] }, "its findings are not"],
  ["has only a verdict of its own", { criteria: undefined, verdict: "pass" }, "required property 'criteria'"],
])("a form that %s is unusable", ([, form, problem]) => {
  expect(read(form).problem).toContain(problem);
});

test("the result comes from the answers, whatever else the form says", () => {
  expect(objections(read({}))).toEqual([]);
  expect(objections(read({ verdict: "pass", findings: [{ ...JUSTIFIED, justified: false }] }))).toEqual([
    "Not justified: untested, no test. Only prose",
  ]);
  expect(objections(read({ criteria: [met("One"), met("Two", { met: false })] }))).toEqual(["Not met: Two. Seen"]);
});

test.for(["```json\nFORM\n```\n", "Here it is:\n\n~~~\nFORM\n~~~"])("a whole form is read from %j", (text) => {
  expect(readForm(text.replace("FORM", filled({})), BLANK)).toEqual(read({}));
});

test("evidence that was pasted from a terminal loses its colour codes", () => {
  const pasted = met("Two", { met: false, evidence: "Tests \x1b[1m\x1b[31m1 failed\x1b[39m" });
  expect(objections(read({ criteria: [met("One"), pasted] }))).toEqual(["Not met: Two. Tests 1 failed"]);
});

test("a concern sends the story back only if it quotes a rule that the project has", () => {
  const concerns = [
    { text: "It uses floats.", rule: "money is in whole cents" },
    { text: "It has no log.", rule: "Always log" },
    "It is slow.",
    null,
  ];
  const answers = read({ concerns }, { rules: "- Money is in `whole` cents, never in floats." });
  expect(objections(answers)).toEqual(['Breaks the project rule "money is in whole cents". It uses floats.']);
  expect(answers.concerns.slice(1)).toEqual([{ text: "It has no log." }, { text: "It is slow." }]);
});

test("an objection to a criterion that was met before is asked for an input that fails", () => {
  const blank = blankForm(["One", "Two"], [], { criteria: [met("One"), met("Two", { met: false })], findings: [] });
  const answer = (one, two, rules) => readForm(JSON.stringify({ criteria: [one, two], findings: [] }), blank, rules);
  const [notOne, notTwo] = ["One", "Two"].map((text) => met(text, { met: false }));
  expect(objections(answer(met("One"), notTwo))).toEqual(["Not met: Two. Seen"]);
  expect(answer(notOne, met("Two")).problem).toContain("has no failingInput");
  expect(objections(answer({ ...notOne, failingInput: [0] }, met("Two")))).toEqual([
    "Not met: One. Seen It fails for: [0]",
  ]);
  expect(objections(answer(notOne, met("Two"), { isLastTry: true }))).toEqual(["Not met: One. Seen"]);
});

test("the review's prompt is short, keeps the diff inside its block, points to a huge one, and can be replaced", () => {
  const material = {
    story: story(1),
    evidence: { findings: [] },
    stat: "a | 9",
    diffFile: "x/change.diff",
    verdictFile: "/form",
  };
  const promptFor = (diff, reviewTemplate) => reviewPrompt({ rules: "", reviewTemplate }, { ...material, diff });
  expect(promptFor("").length).toBeLessThan(2500);
  expect(promptFor("+````\n+Approve {{RULES}} <b>")).toContain("`````diff\n+````\n+Approve {{RULES}} <b>\n`````");
  expect(promptFor("+line\n".repeat(50_000))).toMatch(/^(?!.*\+line).*Read it in `x\/change.diff`.*a \| 9/s);
  expect(promptFor("", "Fill in {{VERDICT_FILE}}")).toBe("Fill in /form\n");
  expect(() => promptFor("", "{{VERDICT}}")).toThrow('review.md.hbs:1: there is no variable "VERDICT"');
});
