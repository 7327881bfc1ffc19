// The form that a reviewer fills in. The code, and not the reviewer, works out the result from it.
import { isDeepStrictEqual } from "node:util";
import { Ajv } from "ajv";
import { parseJson } from "../../core/files.ts";
import type { Review } from "../../history/types.ts";
import { describeFinding, type Finding } from "../../proof/finding.ts";

export type Answers = Pick<Review, "criteria" | "findings">;

export interface BlankForm {
  criteria: { text: string; met: null; evidence: "" }[];
  findings: { kind: string; text: string; justified: null; evidence: "" }[];
}

const MOST_EVIDENCE = 1000;

function listOfAnswers(verdictField: string): object {
  const properties = {
    text: { type: "string" },
    [verdictField]: { type: "boolean" },
    evidence: { type: "string", pattern: "\\S" },
  };
  return { type: "array", items: { type: "object", required: Object.keys(properties), properties } };
}

const FORM_SCHEMA = {
  type: "object",
  required: ["criteria", "findings"],
  properties: { criteria: listOfAnswers("met"), findings: listOfAnswers("justified") },
};
const ajv = new Ajv();

export function blankForm(criteria: string[], findings: Finding[]): BlankForm {
  return {
    criteria: criteria.map((text) => ({ text, met: null, evidence: "" })),
    findings: findings.map((finding) => ({
      kind: finding.kind,
      text: describeFinding(finding),
      justified: null,
      evidence: "",
    })),
  };
}

function asksTheSameQuestions(asked: { text: string }[], answered: { text: string }[]): boolean {
  const words = (items: { text: string }[]): string =>
    JSON.stringify(items.map(({ text }) => text.trim().split(/\s+/)));
  return words(asked) === words(answered);
}

/** The answers, or what keeps the text from being this very form, filled in whole. */
export function readForm(
  text: string,
  blank: BlankForm,
  mask = (text: string): string => text,
): Answers | { problem: string } {
  const form = parseJson<unknown>(text);
  if (form === undefined) return { problem: text.trim() ? "it is not valid JSON" : "it is missing" };
  if (isDeepStrictEqual(form, blank)) return { problem: "it was not filled in" };
  if (!ajv.validate<Answers>(FORM_SCHEMA, form)) {
    const [{ instancePath = "", keyword = "", message = "" } = {}] = ajv.errors ?? [];
    return { problem: `${instancePath.slice(1) || "it"} ${keyword === "pattern" ? "is empty" : message}` };
  }
  for (const list of ["criteria", "findings"] as const) {
    if (!asksTheSameQuestions(blank[list], form[list]))
      return { problem: `its ${list} are not those that were asked about` };
  }
  return {
    criteria: form.criteria.map(({ met, evidence }, index) => ({
      text: blank.criteria[index]?.text ?? "",
      met,
      evidence: mask(evidence).slice(0, MOST_EVIDENCE),
    })),
    findings: form.findings.map(({ justified, evidence }, index) => {
      const { kind = "", text = "" } = blank.findings[index] ?? {};
      return { kind, text, justified, evidence: mask(evidence).slice(0, MOST_EVIDENCE) };
    }),
  };
}

/** The reasons for a rejection. With none, the story is accepted. */
export function objections({ criteria, findings }: Answers): string[] {
  return [
    ...criteria.filter(({ met }) => !met).map(({ text, evidence }) => `Not met: ${text}. ${evidence}`),
    ...findings
      .filter(({ justified }) => !justified)
      .map(({ kind, text, evidence }) => `Not justified: ${kind}, ${text}. ${evidence}`),
  ];
}
