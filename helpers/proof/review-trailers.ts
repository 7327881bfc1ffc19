// A reviewer's evidence as trailers of the story's commit, so that it travels with a clone. This is pure.

import { shorten } from "../core/text.ts";

/** What a reviewer accepted. */
export interface Acceptance {
  agent: string;
  criteria: { text: string; met: boolean; evidence: string }[];
  findings: { kind: string; text: string; justified: boolean; evidence: string }[];
  concerns?: { text: string }[];
}

const MOST_CHARACTERS = 300;
/** Between a question and its answer. */
const ANSWER = " => ";

/** A text as a trailer holds it. The journal has the whole. */
function inTrailer(text: string): string {
  return shorten(text.trim().replace(/\s+/g, " ").replaceAll(ANSWER, " -> "), MOST_CHARACTERS);
}

export function reviewTrailers({ agent, criteria, findings, concerns = [] }: Acceptance): string[] {
  const answer = (question: string, evidence: string): string =>
    `${inTrailer(question)}${ANSWER}${shorten(evidence.trim().replace(/\s+/g, " "), MOST_CHARACTERS)}`;
  return [
    ...(agent ? [`Ralph-Reviewer: ${inTrailer(agent)}`] : []),
    ...criteria.map(({ text, evidence }) => `Ralph-Met: ${answer(text, evidence)}`),
    ...findings.map(({ kind, text, evidence }) => `Ralph-Justified: ${kind}: ${answer(text, evidence)}`),
    ...concerns.map(({ text }) => `Ralph-Concern: ${inTrailer(text)}`),
  ];
}

/** `trailers` has each on one line. */
export function parseReviewTrailers(trailers: string): Acceptance | undefined {
  const valuesOf = (key: string): string[] => trailers.match(new RegExp(`(?<=^Ralph-${key}: ).*`, "gm")) ?? [];
  const answered = (value: string): { text: string; evidence: string } => {
    const [text = "", ...evidence] = value.split(ANSWER);
    return { text, evidence: evidence.join(ANSWER) };
  };
  const criteria = valuesOf("Met").map((value) => ({ ...answered(value), met: true }));
  const findings = valuesOf("Justified").map((value) => {
    const [, kind = "", rest = ""] = /^([a-z-]+): (.*)/.exec(value) ?? [];
    return { kind, ...answered(rest), justified: true };
  });
  const concerns = valuesOf("Concern").map((text) => ({ text }));
  return criteria.length ? { agent: valuesOf("Reviewer")[0] ?? "", criteria, findings, concerns } : undefined;
}

/** Whether a question on record, which may have been shortened and folded, is this one. */
export function isSameQuestion(recorded: string, text: string): boolean {
  const letters = (words: string): string => words.replace(/\s/g, "");
  return recorded === text || letters(recorded) === letters(inTrailer(text));
}
