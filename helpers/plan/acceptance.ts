// Whether the finished product does what was asked, and what follows if it does not. This is pure.

import { createHash } from "node:crypto";
import { storiesAfter } from "../backlog/numbering.ts";
import { withFormerStories } from "../backlog/removed-ids.ts";
import type { Acceptance, Prd, RequirementVerdict, Story } from "../backlog/types.ts";
import { shorten } from "../core/text.ts";
import type { Problem } from "./json-form.ts";
import { asksTheSameQuestions, listOfItems, parseForm, TEXT } from "./json-form.ts";

export const MOST_ROUNDS = 2;
const MOST_EVIDENCE = 2000;
const LONGEST_TITLE = 60;

const SCHEMA = {
  type: "object",
  required: ["requirements"],
  properties: {
    requirements: listOfItems({
      type: "object",
      required: ["text", "met", "evidence"],
      properties: { text: { type: "string" }, met: { enum: [true, false, null] }, evidence: TEXT },
    }),
  },
};

/** A backlog with no requirements is asked about its stories' criteria. */
export function requirementsOf({ feature, userStories }: Prd): string[] {
  if (feature?.requirements?.length) return feature.requirements;
  return [...new Set(userStories.flatMap(({ acceptanceCriteria }) => acceptanceCriteria))];
}

/** `code` names the files of the product, without the loop's own. */
export function digestOfProduct(code: string, prd: Prd): string {
  return createHash("sha256")
    .update(JSON.stringify([code, requirementsOf(prd)]))
    .digest("hex")
    .slice(0, 16);
}

export function blankAcceptance(requirements: string[]): { requirements: RequirementVerdict[] } {
  return { requirements: requirements.map((text) => ({ text, met: null, evidence: "" })) };
}

export function readAcceptanceForm(text: string, asked: string[]): RequirementVerdict[] | Problem {
  const parsed = parseForm<{ requirements: RequirementVerdict[] }>(text, SCHEMA);
  if ("problem" in parsed) return parsed;
  const answers = parsed.form.requirements;
  if (!asksTheSameQuestions(blankAcceptance(asked).requirements, answers))
    return { problem: "its requirements are not those that were asked about" };
  return answers.map(({ met, evidence }, index) => ({
    text: asked[index] ?? "",
    met,
    evidence: evidence.trim().slice(0, MOST_EVIDENCE),
  }));
}

export function unmetIn({ requirements }: Pick<Acceptance, "requirements">): RequirementVerdict[] {
  return requirements.filter(({ met }) => met === false);
}

/** The gaps often share a cause, so each story waits for the one before, and may then find itself done. */
function storiesForGaps(prd: Prd, gaps: RequirementVerdict[]): Story[] {
  const typed = gaps.map(({ text, evidence }) => {
    const place = (prd.feature?.requirements ?? []).indexOf(text) + 1;
    return {
      title: place
        ? `Meet requirement ${place}: ${shorten(text, LONGEST_TITLE)}`
        : `Meet the criterion "${shorten(text, LONGEST_TITLE)}"`,
      description: `Every story has passed, but an agent that used the finished product found this unmet. It reported:\n\n${evidence}`,
      acceptanceCriteria: [text, "A test shows this through the way in which a user reaches it"],
      ...(place > 0 && { covers: [place] }),
    };
  });
  const stories = storiesAfter(withFormerStories(prd), typed);
  return stories.map((story, index) => (index ? { ...story, dependsOn: [stories[index - 1]?.id ?? ""] } : story));
}

/** The backlog with the acceptance in it, and a story for each unmet requirement while there are rounds left. */
export function withAcceptance(prd: Prd, found: Omit<Acceptance, "rounds">): { prd: Prd; added: Story[] } {
  const { userStories, feature, ...rest } = prd;
  const rounds = feature?.acceptance?.rounds ?? 0;
  const added = rounds < MOST_ROUNDS ? storiesForGaps(prd, unmetIn(found)) : [];
  const { requirements, ...figures } = found;
  const acceptance = { ...figures, rounds: rounds + (added.length ? 1 : 0), requirements };
  return { prd: { ...rest, feature: { ...feature, acceptance }, userStories: [...userStories, ...added] }, added };
}
