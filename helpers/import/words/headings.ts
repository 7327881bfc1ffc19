// What a heading says about the text under it.
import { wordCount } from "../strings.ts";
import { kindOf } from "./kinds.ts";
import { statusOfCaption } from "./states.ts";
import { wordTable } from "./table.ts";

const lookUp = wordTable({
  /** About the work, and not the work itself. */
  aside: `non-goals out-of-scope not-in-scope goals objectives success-metrics metrics kpis success-criteria
    measurable-outcomes open-questions questions risks assumptions constraints definition-of-done definition-of-ready
    functional-requirements non-functional-requirements notes references glossary contents table-of-contents legend
    prerequisites preconditions review-checklist review-acceptance-checklist execution-status changelog attendees agenda
    your-task post-completion hors-périmètre objectifs risques questions-ouvertes nicht-ziele ziele risiken offene-fragen
    fuera-de-alcance objetivos riesgos fora-do-escopo riscos цели риски 非目标 目标 风险 対象外 目的`,
  /** Its numbered headings tell a reader what to do, or list what was weighed. */
  guide: `getting-started quick-start quickstart installation install usage tutorial guide troubleshooting faq examples
    decisions key-decisions design-decisions technical-decisions key-technical-decisions options alternatives alternatives-considered findings`,
  chapter: `introduction overview summary executive-summary background context purpose problem problem-statement motivation
    scope requirements architecture design testing conclusion appendix timeline dependencies`,
});

export function roleOfHeading(heading: string): "aside" | "guide" | "chapter" | undefined {
  const name = heading.slice(0, 80).replace(/^\P{L}+|[(（].*/gu, "");
  // `Open questions / decisions` goes by its start. `Notes and tags` may be a part of the product.
  const start = /^(\S+ \S+|risks?)(?: (?:and|for|by|[&/]) |:)/i.exec(name)?.[1] ?? "";
  return (
    (lookUp(name) ?? lookUp(start))?.meaning ?? (/\b(?:guide|tutorial|how to)\b/i.test(name) ? "guide" : undefined)
  );
}

export function isAside(heading: string): boolean {
  return roleOfHeading(heading) === "aside";
}

/** `Tasks`, `3. User stories` or `Task list`. `Task 2` is one story, and a README's `Issues` says where to report them. */
export function namesBacklog(heading: string): boolean {
  const name = heading.slice(0, 80).replace(/[:：(（].*| (?:list|breakdown)$/i, "");
  const isStories =
    kindOf(/\p{L}{4,}$/u.exec(name.trim())?.[0] ?? "") === "story" ||
    kindOf(name.replace(/\P{L}/gu, "").toLowerCase()) === "story";
  return isStories && wordCount(name) <= 3 && !/issue|bug|\d$/i.test(name);
}

/** `Phase 2: Sync`, `High priority`, `Must have` or `In progress`. */
export function namesGroup(heading: string): boolean {
  const name = heading.slice(0, 80).replace(/[:：(（].*| [—–-] .*/, "");
  const isCounted = kindOf(name) === "group" && /\d|priori| [A-Z]$/i.test(name);
  return isCounted || /^(?:must|should|could)[ -]haves?$/i.test(name) || statusOfCaption(heading) !== undefined;
}

export function namesPlan(heading: string): boolean {
  return /(?<!test )\b(?:plan|plano|piano|roadmap)\b|план|计划|計画/i.test(heading.slice(0, 100));
}
