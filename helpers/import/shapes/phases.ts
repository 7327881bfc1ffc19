// `## Phase 1: Add the cache`, where the phase is the piece of work and not a group of them.
import { most } from "../collections.ts";
import type { Markdown } from "../read/document.ts";
import { type Block, isHeading, isItem, outermost, walk } from "../read/outline.ts";
import { hasCheckboxes, isUnder, namesCriteria, passageOf } from "./sections.ts";
import { likely, loose, markdownShape, marked, possible, type Verdict } from "./shape.ts";

export const phases = markdownShape("phases", "a phase or an epic, with all that is under it", (markdown) => {
  const members = phasesIn(markdown);
  return { ...fitOf(members), passages: members.map(passageOf) };
});

export function phasesIn({ headings }: Markdown): Block[] {
  const groups = headings.filter(({ label }) => label?.kind === "group" && label.id);
  return outermost(groups.filter((heading) => !isUnder("aside", heading)));
}

function fitOf(members: Block[]): Verdict {
  if (most(members, namesCriteria)) return marked("the phases have criteria");
  if (members.length < 2 || !most(members, ({ children }) => walk(children).some(isItem)))
    return possible("there is no series of phases with lists");
  // Where they hold checkboxes or plain lists, the items may be the stories.
  const hasSections = members.some(({ children }) => children.some(isHeading));
  return hasSections && !members.some(hasCheckboxes)
    ? likely("the phases have sections and no checkboxes")
    : loose("the phases hold lists");
}
