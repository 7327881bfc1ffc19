// What the shapes that read headings ask of the section under one.
import { most } from "../collections.ts";
import { ancestorsOf, type Block, hasCheckbox, isHeading, isItem, walk } from "../read/outline.ts";
import { isScenario } from "../story/criteria.ts";
import type { Passage } from "../story/from-blocks.ts";
import { numberOf } from "../story/label.ts";
import { type Part, partsOf } from "../story/parts.ts";
import { roleOfHeading } from "../words/headings.ts";
import { isStorySentence } from "../words/kinds.ts";
import { statusOf } from "../words/states.ts";

export function passageOf(heading: Block): Passage {
  const { label } = heading;
  return { opener: heading, isLabelled: label?.id !== undefined || label?.kind !== undefined, body: heading.children };
}

/** Criteria under their own name, right in this section. */
export function namesCriteria(block: Block): boolean {
  return partsOf(block.children).some(
    ({ field, value, blocks }) => field === "criteria" && (value !== "" || blocks.length > 0),
  );
}

/** It has what only a story has: criteria, a scenario, a state or a story's sentence. */
export function isFormed(heading: Block): boolean {
  const showsStory = ({ opener, field, value, blocks }: Part): boolean => {
    if (field === "status") return statusOf(value || (blocks[0]?.plain ?? "")) !== undefined;
    if (opener && isHeading(opener) && field !== "description") return isScenario(opener);
    return (
      isStorySentence(value) ||
      blocks.some((block) => isScenario(block) || (!isItem(block) && isStorySentence(block.text)))
    );
  };
  // `As a visitor, I want…` opens the sentences listed under it, and is not one itself.
  const isSentence = isStorySentence(heading.label?.rest ?? heading.plain) && !/(?:\.\.\.|…|:)$/.test(heading.plain);
  return (
    heading.box !== undefined || isSentence || namesCriteria(heading) || partsOf(heading.children).some(showsStory)
  );
}

export const hasCheckboxes = (block: Block): boolean => walk(block.children).some(hasCheckbox);

/** Its items have ids of their own, such as `T004`, or are stories' sentences. Then it is their group. */
export function groupsStories(heading: Block): boolean {
  if (namesCriteria(heading)) return false;
  const isNamed = heading.label?.id !== undefined && heading.label.style !== "number" && heading.label.kind !== "group";
  const items = walk(heading.children).filter((block) => isItem(block) && block.parent && isHeading(block.parent));
  return most(items, ({ label, box, plain }) => {
    if (isStorySentence(label?.id ? label.rest : plain)) return items.length > 1 && heading.label?.kind !== "story";
    if (!label?.id || !label.rest || (label.kind ?? "story") !== "story") return false;
    const isItsStep =
      isNamed && (label.style === "number" || numberOf(label.id).startsWith(`${numberOf(heading.label?.id ?? "")}.`));
    return !isItsStep && (box !== undefined || label.kind === "story");
  });
}

/** Whether a heading over it, other than the document's title, has that role. */
export function isUnder(role: "aside" | "guide", block: Block): boolean {
  return ancestorsOf(block).some(
    ({ depth, plain }) => (depth > 1 || role === "guide") && roleOfHeading(plain) === role,
  );
}
