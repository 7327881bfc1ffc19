// The form that a reviewer fills in. The code, and not the reviewer, works out the result from it.

import { isDeepStrictEqual } from "node:util";
import { parseJson } from "../../core/files.ts";
import { unlessEmpty } from "../../core/journal.ts";
import type { Review } from "../../history/types.ts";
import { asksTheSameQuestions, parseForm, TEXT } from "../../plan/json-form.ts";
import { describeFinding, type Finding } from "../../proof/finding.ts";
import { withoutFullStop } from "../../text/wording.ts";

export type Answers = Pick<Review, "criteria" | "findings" | "concerns">;

export interface BlankForm {
  /** One that an earlier review found met also asks for a `failingInput`. */
  criteria: { text: string; met: null; evidence: ""; failingInput?: "" }[];
  findings: { kind: string; text: string; justified: null; evidence: "" }[];
  concerns: [];
}

/** What a reviewer must fill in is checked by the schema. The rest may be missing, or of any type. */
interface FilledForm {
  criteria: (Answers["criteria"][number] & { failingInput?: unknown })[];
  findings: Answers["findings"];
  concerns?: unknown;
}

export interface FormRules {
  /** The text of rules.md. */
  rules?: string;
  mask?(text: string): string;
  /** It has been asked for a failing input before. An objection then stands without one, since nothing doubted may land. */
  isLastTry?: boolean;
}

const MOST_EVIDENCE = 1000;
const MOST_CONCERNS = 10;

function listOfAnswers(verdictField: string): object {
  const properties = {
    text: { type: "string" },
    [verdictField]: { type: "boolean" },
    evidence: TEXT,
  };
  return { type: "array", items: { type: "object", required: Object.keys(properties), properties } };
}

const FORM_SCHEMA = {
  type: "object",
  required: ["criteria", "findings"],
  properties: { criteria: listOfAnswers("met"), findings: listOfAnswers("justified") },
};

/** `earlier` are the answers of the review that sent the story back. */
export function blankForm(criteria: string[], findings: Finding[], earlier?: Answers): BlankForm {
  const wasMet = (text: string): boolean => earlier?.criteria.some((old) => old.met && old.text === text) ?? false;
  return {
    criteria: criteria.map((text) => ({ text, met: null, evidence: "", ...(wasMet(text) && { failingInput: "" }) })),
    findings: findings.map((finding) => ({
      kind: finding.kind,
      text: describeFinding(finding),
      justified: null,
      evidence: "",
    })),
    concerns: [],
  };
}

function textIn(value: unknown): string {
  if (value === undefined || value === null) return "";
  return (typeof value === "string" ? value : JSON.stringify(value)).trim();
}

/** A reviewer cannot make up a rule: it counts only if the project's rules have those words. */
function isProjectRule(quoted: string, rules: string): boolean {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const words = wordsOf(quoted);
  return words.length > 0 && ` ${wordsOf(rules).join(" ")} `.includes(` ${words.join(" ")} `);
}

function readConcerns(written: unknown, rules: string, clean: (text: string) => string): Answers["concerns"] {
  const concerns = [written ?? []].flat().flatMap((concern: unknown) => {
    const fields: { text?: unknown; rule?: unknown } = typeof concern === "object" ? { ...concern } : { text: concern };
    const [text, rule] = [textIn(fields.text), textIn(fields.rule)];
    if (isProjectRule(rule, rules)) return [{ text: clean(text), rule: clean(rule) }];
    return text ? [{ text: clean(text) }] : [];
  });
  return unlessEmpty(concerns.filter((concern, place) => place < MOST_CONCERNS || "rule" in concern));
}

/** The answers, or what keeps the text from being this very form, filled in whole. */
export function readForm(
  text: string,
  blank: BlankForm,
  { rules = "", mask = String, isLastTry = false }: FormRules = {},
): Answers | { problem: string } {
  if (isDeepStrictEqual(parseJson(text), blank)) return { problem: "it was not filled in" };
  const parsed = parseForm<FilledForm>(text, FORM_SCHEMA);
  if ("problem" in parsed) return parsed;
  const { form } = parsed;
  for (const list of ["criteria", "findings"] as const) {
    if (!asksTheSameQuestions(blank[list], form[list]))
      return { problem: `its ${list} are not those that were asked about` };
  }
  const unsupported = form.criteria.findIndex(
    ({ met, failingInput }, index) =>
      !met && blank.criteria[index]?.failingInput !== undefined && !textIn(failingInput),
  );
  if (unsupported >= 0 && !isLastTry)
    return { problem: `criteria/${unsupported} was met in the earlier review, and has no failingInput` };

  const clean = (words: string): string => mask(words).slice(0, MOST_EVIDENCE);
  return {
    criteria: form.criteria.map(({ met, evidence, failingInput }, index) => {
      const input = met ? "" : textIn(failingInput);
      const whole = input ? `${clean(evidence)} It fails for: ${clean(input)}` : clean(evidence);
      return { text: blank.criteria[index]?.text ?? "", met, evidence: whole };
    }),
    findings: form.findings.map(({ justified, evidence }, index) => {
      const { kind = "", text = "" } = blank.findings[index] ?? {};
      return { kind, text, justified, evidence: clean(evidence) };
    }),
    concerns: readConcerns(form.concerns, rules, clean),
  };
}

/** The reasons for a rejection. With none, the story is accepted. */
export function objections({ criteria, findings, concerns = [] }: Answers): string[] {
  return [
    ...criteria.filter(({ met }) => !met).map(({ text, evidence }) => `Not met: ${withoutFullStop(text)}. ${evidence}`),
    ...findings
      .filter(({ justified }) => !justified)
      .map(({ kind, text, evidence }) => `Not justified: ${kind}, ${withoutFullStop(text)}. ${evidence}`),
    ...concerns.filter(({ rule }) => rule).map(({ text, rule }) => `Breaks the project rule "${rule}". ${text}`),
  ];
}
