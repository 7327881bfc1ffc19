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
  return partsOf(block.children).some(({ field }) => field === "criteria");
}

/** It has what only a story has: criteria, a scenario, a state or a story's sentence. */
export function isFormed(heading: Block): boolean {
  const showsStory = ({ opener, field, value, blocks }: Part): boolean => {
    if (field === "criteria") return true;
    if (field === "status") return statusOf(value || (blocks[0]?.plain ?? "")) !== undefined;
    if (opener && isHeading(opener) && field !== "description") return isScenario(opener);
    return (
      isStorySentence(value) ||
      blocks.some((block) => isScenario(block) || (!isItem(block) && isStorySentence(block.text)))
    );
  };
  // `As a visitor, I want…` opens the sentences listed under it, and is not one itself.
  const isSentence = isStorySentence(heading.label?.rest ?? heading.plain) && !/(?:\.\.\.|…|:)$/.test(heading.plain);
  return heading.box !== undefined || isSentence || partsOf(heading.children).some(showsStory);
}

export const hasCheckboxes = (block: Block): boolean => walk(block.children).some(hasCheckbox);

/** Its items have ids of their own, such as `T004`, or are stories' sentences. Then it is their group. */
export function groupsStories(heading: Block): boolean {
  const { kind, style, id = "" } = heading.label ?? {};
  const isStory = kind === "story" || style === "code";
  const items = walk(heading.children).filter((block) => isItem(block) && block.parent?.kind === "heading");
  const isOwnStory = ({ label, box, plain }: Block): unknown => {
    // `1.2` and `T1.2` are steps of `Task 1`.
    if (isStory)
      return box && label?.style === "code" && !label.kind && !numberOf(label.id ?? "").startsWith(`${numberOf(id)}.`);
    return (box && label?.id && label.rest && label.kind !== "step") || isStorySentence(label?.rest ?? plain);
  };
  return !namesCriteria(heading) && most(items, isOwnStory);
}

export function isUnder(role: "aside" | "guide", block: Block): boolean {
  return ancestorsOf(block).some(({ plain }) => roleOfHeading(plain) === role);
}
